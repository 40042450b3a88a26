// The diagram: instructions down, cycles across. Only the blocks in view exist as elements, so a
// long trace scrolls as a short one does. `now` is what controls.js has chosen to show.
const view = byId("view"), sheet = byId("sheet");
const LONGEST_TEXT = data.instructions.reduce((most, each) => Math.max(most, each.text.length), 0);
let layout;

function layOut(now) {
  const character = byId("gauge").getBoundingClientRect().width / byId("gauge").textContent.length;
  const width = view.clientWidth / character, label = Math.min(Math.max(LONGEST_TEXT + 11, 34), width * 0.42);
  const height = Math.round(character * 2.4), room = width - label - 0.5;
  layout = {character, label, room, height, ...blocksOf(now.shown, room)};
  view.style.setProperty("--row", `${height}px`);
  view.style.setProperty("--label", `${label * character}px`);
  sheet.style.height = `${layout.lines * height}px`;
}

// Scrolls the selected row into view, with a few of its neighbours.
function reveal(now) {
  if (!now.row) return;
  const position = positionOf(now.shown, now.row), {blocks, height} = layout;
  const {first, line} = blocks[countWhile(blocks, block => block.first <= position) - 1];
  const top = (line + 1 + linesOf(now.shown.slice(first, position), layout.room)) * height;
  const margin = Math.min(3 * height, (view.clientHeight - height) / 2);
  const nearest = clamp(view.scrollTop, top + height + margin - view.clientHeight, top - margin);
  const isFar = Math.abs(nearest - view.scrollTop) > view.clientHeight;
  view.scrollTop = isFar ? top - view.clientHeight / 2 : nearest;
}
const positionOf = (some, row) => countWhile(some, each => each.index < row.index);

function drawDiagram(now) {
  const {blocks, height} = layout, top = view.scrollTop / height, bottom = top + view.clientHeight / height;
  const first = Math.max(countWhile(blocks, block => block.line <= top) - 1, 0);
  sheet.replaceChildren();
  for (const block of blocks.slice(first, countWhile(blocks, each => each.line < bottom))) drawBlock(block, now);
  view.setAttribute("aria-activedescendant", now.row ? `row-${now.row.index}` : "");
}

function drawBlock(block, now) {
  const some = now.shown.slice(block.first, block.end), {columns, cell} = fitted(some, layout.room);
  const element = add(sheet, "div", block.afterGap ? "block after-gap" : "block");
  element.style.top = `${block.line * layout.height}px`;
  const put = (child, column, width = cell) => {
    child.style.left = `${(layout.label + column * cell) * layout.character}px`;
    child.style.width = `${width * layout.character}px`;
    return child;
  };
  const holdsNow = ({first, cycles}) => first <= now.cycle && now.cycle < first + cycles;

  const ruler = add(element, "div", "ruler", "", {"aria-hidden": true}), heading = headingOf(block, now.shown);
  add(ruler, "span", "label", heading, {title: heading});
  columns.forEach((column, n) => {
    const {first, cycles} = column, text = cycles > 1 ? "\u22ef" : String(first).slice(-2);
    const title = cycles > 1 ? `${count(cycles, "cycle")} from ${grouped(first)}` : `cycle ${grouped(first)}`;
    put(add(ruler, "span", holdsNow(column) ? "tick now" : "tick", text, {title, "data-cycle": first}), n);
    if (holdsNow(column)) put(add(element, "div", "cursor"), n);
  });

  for (const row of some) {
    const line = addRow(element, row, now), end = columnsBefore(columns, row.end), {note} = row.course;
    for (let n = columnsBefore(columns, row.start); n < end; n++) put(addCell(line, row, columns[n]), n);
    if (hasNoteBelow(row, layout.room)) add(line, "span", "note below", note, {title: note});
    else if (note) put(add(line, "span", "note", note), end, layout.room - end * cell);
  }
}

function headingOf(block, shown) {
  const row = shown[block.first], from = `cycle ${grouped(row.start)}`;
  if (!block.afterGap) return `${from}, in ${row.path.at(-1)}`;
  let left = block.first - 1;
  while (shown[left].course.flush) left--;
  const commitOf = each => each.start + each.course.commit;
  const lost = shown[left].course.bubbles.reduce((sum, [, cycles]) => sum + cycles, 0);
  return `${from}, after ${grouped(Math.max(commitOf(row) - commitOf(shown[left]) - lost - 1, 0))} left out`;
}

function addRow(parent, row, now) {
  const {course, instruction} = row, chosen = now.row.course;
  const attributes = {id: `row-${row.index}`, role: "option", "aria-selected": row === now.row, "data-row": row.index};
  const line = add(parent, "div", "row", "", attributes);
  line.classList.toggle("flushed", !!course.flush);
  line.classList.toggle("match", now.matches[positionOf(now.matches, row)] === row);
  line.classList.toggle("cause", [...chosen.stalls, chosen.flush].some(each => each && rowAt(now.row, each.cause) === row));
  const bracket = course.beside === null ? " " : course.beside > 0 ? "\u250c" : "\u2514";
  const address = layout.label < 34 ? hex(instruction.pc).slice(-4) : hex(instruction.pc);
  add(line, "span", "label", address + bracket + instruction.text, {title: instruction.text});
  return line;
}

// A stage has its letter in its first cycle, and again in the cycle in which a stall is over.
function addCell(line, row, column) {
  const since = column.first - row.start, [stage, entered] = row.course.stages.findLast(([, first]) => first <= since);
  const waits = row.course.stalls.some(({start, cycles}) => start <= since && since < start + cycles);
  const hasLetter = since === entered || row.course.stalls.some(({start, cycles}) => since === start + cycles);
  const kind = waits ? "cell stall" : hasLetter ? "cell" : "cell held";
  const text = hasLetter ? stage : column.cycles > 1 ? "\u22ef" : "";
  return add(line, "span", kind, text, {"data-stage": stage, "data-cycle": column.first, title: data.stages[stage]});
}
