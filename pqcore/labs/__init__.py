"""Hands out the labs, and marks them. Only `Work` is public: see docs/labs.md."""

from pqcore.labs.work import Work

__all__ = ["Work"]
