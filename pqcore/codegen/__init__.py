"""Text made from a Config."""
