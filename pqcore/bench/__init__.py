"""Benchmark suites, the published figures, and their tables."""
