"""The methods that a rubric's `builtin` tables name."""
