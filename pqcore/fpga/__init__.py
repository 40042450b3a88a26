"""From a config and a program to a bitstream."""
