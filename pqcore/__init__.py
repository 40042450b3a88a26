"""A small pipelined RV32IM core with post-quantum instructions. Only `__all__` is public."""

from pqcore import reference
from pqcore.config import Config
from pqcore.errors import PqcoreError
from pqcore.sim.machine import Machine
from pqcore.units.butterfly import Butterfly

__all__ = ["Butterfly", "Config", "Machine", "PqcoreError", "reference"]
