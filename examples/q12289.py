"""The five modular instructions for Falcon's modulus, and an n = 512 NTT that uses them."""

from pqcore import modular_extension, ntt_kernels
from pqcore.reference import Ring

FALCON = Ring(q=12289, n=512)

extension = modular_extension(
    "q12289",
    {"falcon": FALCON.q},  # pq.mod_add_falcon, pq.ct_btrfly_falcon and so on
    opcode=0x7B,
    funct7=0,
    sources=[lambda config: ntt_kernels(config, FALCON, name="falcon")],
)
