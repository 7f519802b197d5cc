"""People's work on a run: reading a patient's report, settling what is in doubt, and trying a better prompt."""
