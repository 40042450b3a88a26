"""Datapaths. They take parameters, never a Config."""
