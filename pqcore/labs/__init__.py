"""Hands out the labs, and marks them."""
