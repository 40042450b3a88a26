"""What paired issue adds to the pipeline. Start at `core.py`."""
