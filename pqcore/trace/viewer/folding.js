// Keeps every cell on the screen. The middle of a long wait is folded into one column, and the rows
// are cut into blocks that each start again at the left. All widths are in characters.
const CELL = 2.3, LONGEST_WAIT = 4, FEWEST_ROWS = 4;

// The cycles in which a row's cell differs from the one before.
function forEachChange(row, visit) {
  for (const [, first] of row.course.stages) visit(row.start + first);
  for (const {start, cycles} of row.course.stalls) {
    visit(row.start + start);
    visit(row.start + start + cycles);
  }
  visit(row.end);
}

// The columns for some rows, each with its first cycle and how many cycles it stands for.
function columnsOf(some, longest) {
  const found = new Set(), columns = [];
  for (const row of some) forEachChange(row, cycle => found.add(cycle));
  const changes = [...found].sort((a, b) => a - b);
  changes.slice(1).forEach((next, n) => {
    const first = changes[n], cycles = next - first;
    if (cycles <= longest) for (let at = first; at < next; at++) columns.push({first: at, cycles: 1});
    else if (longest === 1) columns.push({first, cycles});
    else columns.push({first, cycles: 1}, {first: first + 1, cycles: cycles - 1});
  });
  return columns;
}
const columnsBefore = (columns, cycle) => countWhile(columns, each => each.first < cycle);

// For each cycle, the columns before it if the whole trace were one block. No block needs more.
const columnOf = (() => {
  const origin = traced[0].start, end = traced.reduce((most, row) => Math.max(most, row.end), 0);
  const changes = new Uint8Array(end - origin + 1), before = new Uint32Array(changes.length);
  for (const row of traced) forEachChange(row, cycle => { changes[cycle - origin] = 1; });
  for (let n = 1, last = 0; n < changes.length; n++) {
    if (!changes[n]) continue;
    before[n] = before[last] + (n - last > LONGEST_WAIT ? 2 : n - last);
    last = n;
  }
  return cycle => before[cycle - origin];
})();

// A note that would crowd the cells goes on a line of its own, below its row.
const hasNoteBelow = (row, room) => row.course.note.length > room * 0.5;
const noteWidth = (row, room) => row.course.note && !hasNoteBelow(row, room) ? row.course.note.length + 1.5 : 0;
const linesOf = (some, room) => some.reduce((sum, row) => sum + 1 + hasNoteBelow(row, room), 0);

// A row stays with its partner and with the rows that it flushed. `line` counts rulers too.
function blocksOf(shown, room) {
  const blocks = [], follows = row => row.course.flush || row.course.beside === -1;
  let lines = 0;
  for (let first = 0, end; first < shown.length; first = end) {
    const origin = blocks.length ? columnOf(shown[blocks.at(-1).first].start) : 0;
    let fits = true;
    for (end = first; end === first || (end < shown.length && follows(shown[end])); end++)
      fits &&= (columnOf(shown[end].end) - origin) * CELL + noteWidth(shown[end], room) <= room;
    const afterGap = first > 0 && shown[first - 1].index + 1 < shown[first].index;
    if (!blocks.length || afterGap || (!fits && first - blocks.at(-1).first >= FEWEST_ROWS))
      blocks.push({first, afterGap, line: lines++});
    lines += linesOf(shown.slice(first, end), room);
    blocks.at(-1).end = end;
  }
  return {blocks, lines};
}

// If a block is too wide, shorter waits are folded too, and at last its cells get narrower.
function fitted(some, room) {
  let columns, cell;
  for (const longest of [LONGEST_WAIT, 2, 1]) {
    columns = columnsOf(some, longest);
    cell = Math.min(CELL, ...some.map(row => (room - noteWidth(row, room)) / columnsBefore(columns, row.end)));
    if (cell === CELL) break;
  }
  return {columns, cell};
}
