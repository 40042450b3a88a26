"""The Montgomery butterflies for ML-DSA's modulus."""

from amaranth.hdl import Module

from pqcore.isa.extension import Extension
from pqcore.isa.montgomery import MontgomeryInstruction, montgomery_instructions
from pqcore.reference import MLDSA
from pqcore.units.interface import PureUnit
from pqcore.units.montgomery import MontgomeryButterfly


class MontgomeryUnit(PureUnit):
    def elaborate(self, platform: object) -> Module:
        m = Module()
        records = [
            each for each in self.extension.instructions if isinstance(each, MontgomeryInstruction)
        ]
        unit = MontgomeryButterfly(q=records[0].q, latency=self.extension.latency)
        m.submodules.butterfly = unit

        with m.Switch(self.op):
            for index, record in enumerate(records):
                with m.Case(index):
                    m.d.comb += unit.op.eq(MontgomeryButterfly.Op[record.operation.upper()])
        for port, source in zip((unit.a, unit.b, unit.z), self.sources, strict=True):
            m.d.comb += port.eq(source)
        for result, port in zip(self.results, (unit.a_out, unit.b_out), strict=True):
            m.d.comb += result.eq(port)
        return m


def btf(latency: int) -> Extension:
    records = montgomery_instructions(MLDSA.q, opcode=0x77)
    return Extension("btf", records, unit=MontgomeryUnit, latency=latency)
