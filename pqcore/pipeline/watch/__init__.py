"""Ports through which simulators watch the pipeline. Board builds leave them out."""
