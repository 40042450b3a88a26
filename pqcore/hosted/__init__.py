"""A config's extensions as a coprocessor for another core, which is called the host.

    host --> cvxif.py or pcpi.py --> executor.py --> the extensions' units

The executor gets only instructions that the host can no longer cancel. So a unit is the same one
that our own pipeline has, and never has anything to undo.
"""
