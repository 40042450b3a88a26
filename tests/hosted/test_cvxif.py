"""CV-X-IF, against a host that does at random whatever the specification allows."""

import random
from collections import Counter
from dataclasses import dataclass
from functools import cache

import pytest
from amaranth.lib import wiring
from hosted.instructions import THREE_SOURCES, Model

from pqcore.hosted.interfaces import INTERFACES, coprocessor
from pqcore.sim.translate import translate

IDS = 16


@cache
def simulator(name):
    component = coprocessor(THREE_SOURCES, INTERFACES[name])
    members = component.signature.members
    inputs = {x: member.shape for x, member in members.items() if member.flow == wiring.In}
    outputs = [x for x in members if x not in inputs]
    return translate(component, [*inputs], outputs), inputs, outputs


@dataclass(eq=False)
class Transaction:
    id: int
    gap: int  # the ids before its own, which other coprocessors have had
    hartid: int
    word: int
    record: object
    operands: list
    valid: int = 0  # a bit for each operand
    is_issued: bool = False
    is_accepted: bool = False
    has_registers: bool = False
    verdict: str | None = None


class Host:
    def __init__(self, name, split, seed):
        make, self.inputs, self.outputs = simulator(name)
        self.cycles, self.model, self.rng = make(), Model(THREE_SOURCES), random.Random(seed)
        next(self.cycles)
        self.is_ratified, self.split = name == "cvxif", split
        self.flight, self.expected, self.seen = [], [], Counter()
        self.offered = self.unanswered = None
        self.last_id = self.silence = 0

    def chance(self, p):
        return self.rng.random() < p

    def step(self, pace):
        """Every input that is not valid is noise."""
        ports = {name: self.rng.getrandbits(width) for name, width in self.inputs.items()}
        ports |= {x: 0 for x in ("issue_valid", "register_valid", "commit_valid") if x in ports}
        ports["result_ready"] = int(self.chance(pace))
        self.offer(ports, pace)
        self.give_registers(ports, pace)
        if self.chance(pace):
            self.decide(ports)
        out = dict(zip(self.outputs, self.cycles.send([*ports.values()]), strict=True))
        self.silence += 1
        self.check_result(out, ports["result_ready"])
        self.check_issue(out, ports)
        self.run_model()
        assert self.silence < 300, "it hangs"

    def offer(self, ports, pace):
        if self.offered and self.offered.verdict != "commit" and self.chance(0.05):
            self.flight.remove(self.offered)
            self.offered = None
            self.seen["retracted"] += 1
        if not self.offered and self.chance(pace):
            # In flight are at most the one in the unit, the one in the slot, and this one.
            used = {each.id for each in (*self.flight, *(x for x, _ in self.expected))}
            gap = self.rng.randrange(3)
            if (number := (self.last_id + 1 + gap) % IDS) not in used and self.fits(number):
                self.last_id = number
                hartid = self.rng.getrandbits(self.is_ratified)
                self.offered = Transaction(number, gap, hartid, *self.model.draw(self.rng))
                self.flight.append(self.offered)
        if each := self.offered:
            each.valid |= sum(self.chance(pace) << n for n in range(3))
            ports |= {"issue_valid": 1, "issue_req_instr": each.word, "issue_req_id": each.id}
            if self.is_ratified:
                ports["issue_req_hartid"] = each.hartid

    def fits(self, number):
        """An id may not overtake the oldest in flight. Retracted offers use ids up."""
        oldest = self.flight[0].id if self.flight else self.last_id
        return (number - oldest) % IDS > (self.last_id - oldest) % IDS

    def give_registers(self, ports, pace):
        each = self.offered
        if self.split:
            waiting = [x for x in self.flight if x.is_accepted and not x.has_registers]
            if not (each := waiting[0] if waiting and self.chance(pace) else None):
                return
            each.valid, each.has_registers = self.model.needs(each.record), True
        if each:
            words = (x if each.valid >> n & 1 else 0xBAD for n, x in enumerate(each.operands))
            prefix = "register" if self.is_ratified else "issue_req"
            ports[f"{prefix}_rs"] = sum(word << 32 * n for n, word in enumerate(words))
            ports[f"{prefix}_rs_valid"] = each.valid
            if self.is_ratified:
                ports |= {"register_valid": 1, "register_id": each.id}

    def decide(self, ports):
        if not (undecided := [each for each in self.flight if not each.verdict]):
            return
        kills, index = self.chance(0.25), self.rng.randrange(len(undecided)) * self.is_ratified
        named, covered = undecided[index].id, undecided[:1]
        if self.is_ratified:
            covered = undecided[index:] if kills else undecided[: index + 1]
            is_close = (undecided[-1].id - self.flight[0].id) % IDS < IDS // 2 - 1
            if is_close and undecided[index].gap and self.chance(0.3):
                named, covered = (named - 1) % IDS, covered if kills else covered[:-1]
                self.seen["verdict for another's id"] += 1
        for each in covered:
            each.verdict = "kill" if kills else "commit"
            self.seen[f"{each.verdict} {'after' if each.is_issued else 'during'} issue"] += 1
        self.seen["verdict for several"] += len(covered) > 1
        ports |= {"commit_valid": 1, "commit_id": named, "commit_kill": int(kills)}

    def check_issue(self, out, ports):
        if self.is_ratified and ports["register_valid"]:
            assert out["register_ready"] == (1 if self.split else out["issue_ready"])
        if not ((each := self.offered) and out["issue_ready"]):
            return
        self.offered, self.silence, each.is_issued = None, 0, True
        record, needs = each.record, self.model.needs(each.record)
        each.is_accepted, each.has_registers = bool(record), not self.split or not needs
        assert self.split or each.valid & needs == needs
        if record and record.legal:
            assert self.split or self.flight == [each]  # or the model's state would be behind
            is_legal = not self.split and self.model.accepts(record, each.word, each.operands)
            each.is_accepted = is_legal
            self.seen["refused by its unit"] += not is_legal
        assert out["issue_resp_accept"] == each.is_accepted
        assert out["issue_resp_writeback"] == bool(each.is_accepted and record.writes)
        if self.is_ratified:
            assert out["issue_resp_register_read"] == needs * each.is_accepted

    def run_model(self):
        """Only what is committed changes the model, so a killed one's effect would show later."""
        while self.flight and (each := self.flight[0]).is_issued and each.verdict:
            if each.is_accepted and each.verdict == "commit":
                if not each.has_registers:
                    return
                self.expected.append((each, self.model.run(each.record, each.word, each.operands)))
            self.flight.pop(0)

    def check_result(self, out, is_ready):
        result = {name: value for name, value in out.items() if name.startswith("result_")}
        assert self.unanswered in (None, result)
        self.unanswered = result if result["result_valid"] and not is_ready else None
        self.seen["back-pressure"] += bool(self.unanswered)
        if not result["result_valid"]:
            assert result["result_data"] == 0
            return
        each, value = self.expected[0]
        assert (result["result_id"], result.get("result_hartid", 0)) == (each.id, each.hartid)
        assert (result["result_we"], result["result_data"]) == (len(each.record.writes), value)
        assert result["result_rd"] == each.word >> 7 & 31
        if is_ready:
            self.expected.pop(0)
            self.seen[each.record.mnemonic] += 1


@pytest.mark.parametrize(
    ("name", "split"), [("cvxif", False), ("cvxif", True), ("cvxif-0.2", False)]
)
def test_a_random_host(name, split):
    host = Host(name, split, seed=1)
    for pace in (1, 0.8, 0.5, 0.2):
        for _ in range(5000):
            host.step(pace)

    wanted = {"retracted", "back-pressure", "refused by its unit"}
    wanted |= {f"{x} {when} issue" for x in ("commit", "kill") for when in ("during", "after")}
    if name == "cvxif":
        wanted |= {"verdict for several", "verdict for another's id"}
    wanted |= {x.mnemonic for x in host.model.known.instructions if not (split and x.legal)}
    assert wanted <= {*+host.seen}


def test_an_instruction_of_latency_one_can_finish_in_every_cycle():
    make, inputs, outputs = simulator("cvxif")
    cycles, word = make(), THREE_SOURCES.usable["bcop32"].encode()
    next(cycles)
    results = 0
    for n in range(20):
        ports = dict.fromkeys(inputs, 1) | {"issue_req_instr": word, "register_rs_valid": 0b111}
        ports |= {"issue_req_id": n % IDS, "register_id": n % IDS, "commit_id": (n - 1) % IDS}
        out = cycles.send([*(ports | {"commit_kill": 0}).values()])
        results += out[outputs.index("result_valid")]
    assert results == 18
