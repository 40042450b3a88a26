"""How the RTL engines talk to a Run."""

import struct
from collections.abc import Iterable

from pqcore.isa.fields import WORD_MASK
from pqcore.pipeline.watch.probe import PROBE
from pqcore.pipeline.watch.retire import RETIRED
from pqcore.sim.harness import (
    CONTROLS,
    EVENTS,
    FREE_RANGES,
    RECORD_BYTES,
    RECORDS_AT,
    REGISTERS_AT,
    REPORT_BYTES,
)
from pqcore.sim.record import Probed, Retired
from pqcore.sim.run import HungError, Run

_NEVER = 1 << 63  # a cycle
_CODES = {8: "B", 16: "H", 32: "I", 64: "Q"}
_RETIRED_FORMAT, _EVENTS_FORMAT, _PROBE_FORMAT = (
    struct.Struct("<" + "".join(_CODES[field.width] for _, field in layout))
    for layout in (RETIRED, EVENTS, PROBE)
)


class Driver:
    """Turns a Run into `controls`, and reports into calls on that Run."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self.cycle = 0  # of the latest report. An engine adds the cycles that have none.
        run.cycle_now = lambda: self.cycle
        self._report: bytes | memoryview = bytes(REPORT_BYTES)
        run.registers = self._registers
        free = sorted(run.free_to_store, key=lambda each: each.start - each.stop)[:FREE_RANGES]
        self._fixed = _pack(
            max_cycles=min(run.max_cycles, _NEVER),
            probe_from=run.trace_from if run.tracer else _NEVER,
            entry=run.image.entry,
            tohost=run.tohost,
            free_starts=_array(each.start for each in free),
            free_sizes=_array((each.stop - each.start) & ~3 for each in free),  # whole words only
            patience=run.patience,
            trace=run.observer is not None and not run.sparse,
            sparse_trace=run.sparse,
            batches=run.on_batch is not None,
            marks=run.on_mark is not None,
            **vars(run.disturbance),
        )
        self.controls = self._controls()

    def attend(self, report: bytes | memoryview) -> bool:
        """Whether the run is over. `controls` may have changed."""
        run, console = self._run, self._run.console
        cycle, last_pc, next_pc, exit_code, *flags = _EVENTS_FORMAT.unpack_from(report)
        finished, send, send_data, take, polled, expired, hung, edge, bus_refused = flags
        self.cycle, self._report = cycle, report
        if edge:
            run.external_edges.append(cycle)
        if bus_refused:
            run.bus_errors.add(cycle)
        if hung and not run.on_idle:
            raise HungError(f"nothing retired for {run.patience:,} cycles")
        if hung and run.on_idle and run.on_idle():
            return True
        if run.exit_code is None:  # or else a younger instruction would get its byte out
            if send:
                console.send(send_data)
            if take:
                console.take()
            if polled:
                console.poll()
            if take or polled:
                self.controls = self._controls()
        if finished:
            run.finish(exit_code)
        if expired and run.exit_code is None:
            raise run.out_of_cycles(next_pc if last_pc else run.image.entry)
        records = _records(report)
        if run.tracer and cycle >= run.trace_from:
            if run.tracer(cycle, _probed(report), records):
                return True
        owned = run.buffers.owned
        for record in records:
            if run.retired(record, last_pc):
                return True
            last_pc = record.pc
        if run.buffers.owned != owned:
            self.controls = self._controls()
        if run.on_mark and (probed := _probed(report)).mark_pc:
            return run.on_mark(cycle, probed)
        return False

    def _registers(self) -> list[int]:
        registers = list(struct.unpack_from("<32I", self._report, REGISTERS_AT))
        *older, last = _records(self._report) or [None]
        for record in filter(None, older if last and last.trap else ()):
            registers[record.destination0] = record.result0
            registers[record.destination1] = record.result1
        return registers

    def _controls(self) -> int:
        byte, ended = self._run.console.next_byte, self._run.console.ended
        owned = self._run.buffers.owned
        start = min((each.start for each in owned), default=0)
        return self._fixed | _pack(
            received=byte is not None,
            received_data=byte or 0,
            ended=ended,
            owned_start=start,
            owned_size=min(max((each.stop for each in owned), default=0) - start, WORD_MASK),
        )


def _probed(report: bytes | memoryview) -> Probed:
    return Probed(*_PROBE_FORMAT.unpack_from(report, _EVENTS_FORMAT.size))


def _records(report: bytes | memoryview) -> list[Retired]:
    """Those that are valid, the older first."""
    records: list[Retired] = []
    for start in (RECORDS_AT, RECORDS_AT + RECORD_BYTES):
        if report[start + RECORD_BYTES - 1]:
            *fields, is_younger, _ = _RETIRED_FORMAT.unpack_from(report, start)
            records.insert(is_younger, Retired(*fields))
    return records


def _array(words: Iterable[int]) -> int:
    return sum(word << 32 * n for n, word in enumerate(words))


def _pack(**fields: int) -> int:
    masks = {name: (1 << CONTROLS[name].width) - 1 for name in fields}
    return sum((value & masks[name]) << CONTROLS[name].offset for name, value in fields.items())
