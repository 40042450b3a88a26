// The core in any one cycle: its stages, its registers, and where each operand comes from.
// The rules are those of pipeline/writeback.py and pipeline/forwarding.py.
const writers = data.registerNames.map(() => []);
for (const row of rows)
  if (row.course.completes) for (const register of row.instruction.writes) writers[register].push(row);

let frozenSoFar = 0;
const freezes = data.frozen.map(([first, cycles]) => ({first, cycles, before: (frozenSoFar += cycles) - cycles}));
const freezeBy = cycle => freezes[countWhile(freezes, each => each.first <= cycle) - 1];

// A clock that stands still while the pipeline is frozen.
function movesBy(cycle) {
  const freeze = freezeBy(cycle);
  return freeze ? cycle - freeze.before - Math.min(freeze.cycles, cycle - freeze.first) : cycle;
}
const isFrozen = cycle => movesBy(cycle + 1) === movesBy(cycle);

// Commit is slot 0, and a result goes on by one slot a move. It is written as it enters the last.
const LAST_SLOT = data.slots - 1, FILE = data.slots;
function slotOf(row, cycle) {
  const commit = spanIn(row, "C");
  return commit && commit.first <= cycle ? Math.min(movesBy(cycle) - movesBy(commit.first), FILE) : null;
}
const isPending = (row, slot) => row.instruction.latency > slot + 1;
const resultOf = (row, register) => row.results[row.instruction.writes.lastIndexOf(register)];

// A stage's letter up to execute, and a slot's number from commit on.
function placeOf(row, cycle) {
  const slot = slotOf(row, cycle), since = cycle - row.start;
  if (cycle >= row.end) return row.course.completes && slot === LAST_SLOT ? slot : null;
  return slot ?? row.course.stages.find(([, first, cycles]) => first <= since && since < first + cycles)?.[0];
}

// The rows in each place, the oldest first.
function occupants(cycle) {
  const places = new Map();
  for (let n = countWhile(rows, row => row.start <= cycle) - 1; n >= 0; n--) {
    if (rows[n].course.completes && slotOf(rows[n], cycle) === FILE) break;
    const place = placeOf(rows[n], cycle);
    places.set(place, [rows[n], ...places.get(place) ?? []]);
  }
  return places;
}

// For a row in execute. An operand is the result of the youngest older row that writes it.
function operandsOf(row, cycle) {
  if (!row.course.completes) return [];
  return [...new Set(row.instruction.reads)].map(register => {
    const maker = writers[register][countWhile(writers[register], each => each.index < row.index) - 1];
    const slot = maker ? slotOf(maker, cycle) : FILE;
    return {register, maker, slot, missing: slot < FILE && isPending(maker, slot)};
  });
}

function registersAt(cycle) {
  return writers.map((all, register) => {
    const done = countWhile(all, row => row.end <= cycle && row.course.commit !== null);
    const [last, next] = [all[done - 1], all[done]];
    return {
      value: last ? resultOf(last, register) : data.registers[register],
      written: !!last && slotOf(last, cycle) === LAST_SLOT,
      stale: !!next && slotOf(next, cycle) !== null,
    };
  });
}
