"""The core with paired issue: the single-issue `Core`, and the parts that are added to it.

    fetch -> predictor.py -> queue.py -> pairing.py -+-> main pipe -+-> merge.py -> commit
      ^          |                                   +-> side pipe -+
      +----------+

The side pipe runs loads and stores, and with general pairing it has an ALU too. The main pipe runs
everything but loads and stores. The two move together: a pair waits as a whole.
"""

from amaranth.hdl import Assert, Cat, Module, Signal, Value

from pqcore.isa.rv32i import is_access
from pqcore.pipeline.core import Core
from pqcore.pipeline.execute import Execute
from pqcore.pipeline.paired.early_forwarding import EarlyForwarding
from pqcore.pipeline.paired.merge import Merge
from pqcore.pipeline.paired.pairing import Pairing
from pqcore.pipeline.paired.predictor import Predictor
from pqcore.pipeline.paired.queue import Queue
from pqcore.pipeline.stages import Repertoire
from pqcore.pipeline.watch.retire import Standing
from pqcore.units.mapper import all_at_once


class PairedCore(Core):
    forwarding_class = EarlyForwarding

    def _repertoires(self) -> list[Repertoire]:
        config, timing = self._config, self._config.timing
        has_alu = timing.may_pair("add", "add")
        main = [each for each in config.instructions if not is_access(each)]
        side = [
            each
            for each in config.instructions
            if is_access(each) or (has_alu and "alu" in timing.groups[each.mnemonic])
        ]
        return [Repertoire(main, config.all_extensions), Repertoire(side)]

    def elaborate(self, platform: object) -> Module:
        self._predictor = Predictor(self._config.instructions)
        self._queue = Queue()
        self._pairing = Pairing(self._config, self._repertoires()[1])
        self._merge = Merge()

        m = super().elaborate(platform)
        m.submodules.predictor = self._unless_frozen(self._predictor)
        m.submodules.queue = self._unless_frozen(self._queue)
        m.submodules.pairing = self._unless_frozen(self._pairing)
        m.submodules.merge = self._unless_frozen(self._merge)
        return m

    def _connect_fetch_to_decode(self, m: Module) -> None:
        fetch, predictor, queue, pairing = self._fetch, self._predictor, self._queue, self._pairing
        (main, side), flow = self._pipes, self._flow
        for word in range(2):
            m.d.comb += [
                predictor.fetched[word].eq(fetch.fetched[word]),
                queue.incoming[word].eq(predictor.marked[word]),
                pairing.oldest[word].eq(queue.oldest[word]),
            ]
        m.d.comb += [
            fetch.prediction.eq(predictor.prediction),
            fetch.hold.eq(~queue.has_room | ~flow.advance),
            predictor.accepted.eq(queue.has_room),
            predictor.discard.eq(flow.discard),
            queue.popping.eq(pairing.popping),
            queue.discard.eq(flow.discard),
            pairing.stall.eq(flow.stall),
            pairing.discard.eq(flow.discard),
            main.decode.fetched.eq(pairing.main),
            side.decode.fetched.eq(pairing.side),
            main.execute.following_pc.eq(main.execute.instruction.pc + 4),
        ]

    def _lacks_an_operand(self, m: Module, missing: dict[Execute, list[Value]]) -> Value:
        """In either pipe. The answer steers fetch, and its parts lie far apart on the chip."""
        by_pipe = (Cat(execute.running, Cat(own).any()) for execute, own in missing.items())
        return Cat(all_at_once(m, each) for each in by_pipe).any()

    def _connect_execute_to_commit(self, m: Module) -> None:
        (main, side), merge, flow = self._pipes, self._merge, self._flow
        side_is_older = Signal(reset_less=True)
        with m.If(flow.advance & ~flow.stall):
            m.d.sync += side_is_older.eq(self._pairing.side_is_older)

        main_is_blocked = main.execute.present & self._units.blocked
        m.d.comb += [
            side.execute.may_start.eq(main.execute.may_start & ~main_is_blocked),
            side.execute.wrong_path.eq(main.execute.jump.taken & ~side_is_older),
            self._stack_guard.other_leaving.eq(side.execute.running & ~flow.stall & flow.advance),
            self._units.bus_stalls_partner.eq(~flow.advance),
        ]
        kind, trapping = side.execute.instruction.kind, self._commit.trapping
        m.d.comb += [
            merge.main.eq(main.execute.executed),
            merge.side.eq(side.execute.executed),
            merge.side_is_older.eq(side_is_older),
            merge.side_is_present.eq(side.execute.present),
            merge.side_is_running.eq(side.execute.running),
            merge.side_is_access.eq(kind.load | kind.store),
            merge.trapping.eq(trapping),
            self._commit.executed.eq(merge.leader),
            self._commit.partner_retires.eq(merge.partner_survives & flow.advance),
            # Only a load or store can trap beside a partner, so a partner that survives is main's.
            main.writeback.cancelled.eq(trapping & ~merge.partner_survives),
            side.writeback.cancelled.eq(trapping),
        ]

        (own,) = side.execute.instruction.destinations
        others = main.execute.instruction.destinations
        same = Cat(each.as_value() == own.as_value() for each in others).any()
        both_write = main.execute.issuing & side.execute.issuing & own.used & same
        m.d.sync += Assert(~both_write, "both of a pair write one register")

    # The rest is for simulators.

    def _standings(self) -> list[Standing]:
        merge = self._merge
        side_leads, survives, side_first = (
            merge.side_leads,
            merge.partner_survives,
            merge.side_was_older,
        )
        return [
            Standing(leads=~side_leads, accompanies=side_leads & survives, is_younger=side_first),
            Standing(leads=side_leads, accompanies=~side_leads & survives, is_younger=~side_first),
        ]

    def _connect_watchers(self, m: Module) -> None:
        super()._connect_watchers(m)
        m.d.comb += [
            self.probe.queued.eq(self._queue.count),
            self.probe.pushed.eq(sum(self._queue.pushing)),
            self.probe.popped.eq(sum(self._queue.popping)),
        ]
