"""The NTT coprocessor's circuit. Start at `unit`, which joins the other modules."""
