"""Other people's systems, simulated by Verilator with what `generate` and `export` write.

The tables of the docs and the tests of the integrations both use these.
"""
