"""Tells the user what a long step is doing. Silent unless a command turns it on."""

import logging

log = logging.getLogger("pqcore")
