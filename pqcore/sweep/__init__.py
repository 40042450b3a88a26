"""Measures many configs, on several benchmarks, boards and seeds."""
