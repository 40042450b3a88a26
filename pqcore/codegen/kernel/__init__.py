"""Schedules straight-line loops for a core. docs/ntt.md follows a kernel through the modules."""
