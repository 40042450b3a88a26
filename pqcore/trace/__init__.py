"""The pipeline, cycle by cycle: what the RTL did, and three ways to show it."""
