"""A small pipelined RV32IM core with post-quantum instructions. Only `__all__` is public."""

from pqcore import reference
from pqcore.codegen.ntt import ntt_kernels
from pqcore.config import Config
from pqcore.errors import PqcoreError
from pqcore.extensions.modular import modular_extension
from pqcore.isa.extension import Extension
from pqcore.isa.instruction import Instruction
from pqcore.sim.machine import Machine
from pqcore.units.butterfly import Butterfly
from pqcore.units.interface import PureUnit, StatefulUnit

__all__ = [
    "Butterfly",
    "Config",
    "Extension",
    "Instruction",
    "Machine",
    "PqcoreError",
    "PureUnit",
    "StatefulUnit",
    "modular_extension",
    "ntt_kernels",
    "reference",
]
