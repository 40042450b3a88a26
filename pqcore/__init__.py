"""A small pipelined RV32IM core with post-quantum instructions."""
