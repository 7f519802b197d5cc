"""The work behind each kind of background job. `cli/worker.py` lists the kinds."""
