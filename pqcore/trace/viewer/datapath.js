// The drawing of the datapath: a box for each stage, top to bottom, and a wire from each later stage
// back to the multiplexer that feeds execute. Lengths are in the drawing's own units.
const WIDTH = 420, BOX = 322, NAME = 86, LINE = 14, GAP = 8, CHARACTERS = 29, MUX = 338;

const BOXES = [
  ...[...data.paired ? "FQPDX" : "FDX"].map(stage => ({place: stage, stage})),
  ...Array.from({length: LAST_SLOT}, (_, slot) => ({place: slot, stage: slot === 0 ? "C" : slot < LAST_SLOT - 1 ? "-" : "W"})),
  {place: LAST_SLOT, name: "just written"},
  {place: FILE, name: "register file"},
];
let drawnHeight = 1;
for (const box of BOXES) {
  box.name ??= box.stage === "-" ? `slot ${box.place}` : data.stages[box.stage];
  box.height = box.place === FILE ? 22 : data.paired ? 2 * LINE + 4 : 2 * LINE + 2;
  box.top = drawnHeight;
  box.middle = box.top + box.height / 2;
  drawnHeight += box.height + GAP;
}
const boxAt = place => BOXES.find(box => box.place === place);
const shortened = (text, most) => text.length > most ? `${text.slice(0, most - 1)}\u2026` : text;
const numeral = (value, base) => base === "decimal" ? String(value | 0) : `0x${value.toString(16)}`;

function originOf({register, slot, missing}) {
  const name = data.registerNames[register];
  if (slot === FILE) return `${name} comes from the register file`;
  return `${name} ${missing ? "is not yet ready in" : "is forwarded from"} \u201c${boxAt(slot).name}\u201d`;
}

function drawDatapath(now) {
  const svg = emptied("datapath"), places = now.row ? occupants(now.cycle) : new Map();
  const operands = (places.get("X") ?? []).flatMap(row => operandsOf(row, now.cycle));
  const held = (places.get("X") ?? []).some(row => spanIn(row, "X").last > now.cycle);
  const condition = isFrozen(now.cycle) ? ": frozen" : held ? ": stalled" : "";
  byId("moment").textContent = now.row ? `in cycle ${grouped(now.cycle)}${condition}` : "";
  svg.setAttribute("viewBox", `0 0 ${WIDTH} ${drawnHeight}`);
  svg.setAttribute("aria-label", ["The stages of the pipeline", ...operands.map(originOf)].join(". "));
  for (const box of BOXES) drawBox(svg, box, places.get(box.place) ?? [], now);
  drawWires(svg, operands);
}

function drawBox(svg, box, inside, now) {
  const group = add(svg, "g", "", "", {"data-place": box.place, "data-stage": box.stage ?? ""});
  const write = (className, text, x, line, lines) =>
    add(group, "text", className, text, {x, y: box.middle + 4.5 + (line - (lines - 1) / 2) * LINE});
  add(group, "rect", "box", "", {x: 1, y: box.top, width: BOX, height: box.height, rx: 3});
  write("name", box.stage && box.stage !== "-" ? `${box.stage} ${box.name}` : box.name, 5, 0, 1);
  if (box.place === FILE) return;
  add(group, "path", "box", "", {d: `M${BOX / 2 - 6} ${box.top + box.height + 1}h12l-6 ${GAP - 2}z`});
  if (!inside.length) write("empty", {F: "nothing new", Q: "empty"}[box.place] ?? "bubble", NAME + 4, 0, 1);

  const lines = inside.slice(0, 2).map(row => ({row, text: row.instruction.text, more: ""}));
  if (inside.length > 2) lines[1].more = ` +${inside.length - 2}`;
  if (inside.length === 1 && typeof box.place === "number") lines.push({text: resultsOf(inside[0], box.place, now), more: ""});
  lines.filter(each => each.text).forEach(({row, text, more}, n, all) => {
    const kind = [row?.course.flush && "doomed", row === now.row && "chosen"].filter(Boolean).join(" ");
    const element = write(kind, shortened(text, CHARACTERS - more.length) + more, NAME + 4, n, all.length);
    add(element, "title", "", more ? inside.slice(1).map(each => each.instruction.text).join("\n") : text);
    if (row) element.dataset.row = row.index;
  });
}

function resultsOf(row, slot, now) {
  const value = n => isPending(row, slot) ? " not ready" : `=${numeral(row.results[n], now.base)}`;
  return row.results.map((_, n) => data.registerNames[row.instruction.writes[n]] + value(n)).join(" ");
}

function drawWires(svg, operands) {
  const execute = boxAt("X"), bottom = execute.top + execute.height;
  const kindOf = some => some.some(each => each.missing) ? "wire waiting" : some.length ? "wire lit" : "wire";
  for (let slot = FILE; slot >= 0; slot--) {
    const carried = operands.filter(each => each.slot === slot), y = boxAt(slot).middle;
    const x = WIDTH - 8 - (FILE - slot) * Math.min(7, 30 / FILE);
    const wire = add(svg, "g", kindOf(carried), "", {"data-slot": slot});
    add(wire, "path", "", "", {d: `M${BOX + 1} ${y}H${x}V${bottom + 5}`});
    add(wire, "polygon", "", "", {points: `${x - 4},${bottom + 6} ${x + 4},${bottom + 6} ${x},${bottom}`});
    const names = [...new Set(carried.map(each => data.registerNames[each.register]))];
    for (let n = 0; n < names.length; n += 2)  // two names fit on a line
      add(wire, "text", "", names.slice(n, n + 2).join(" "), {x: BOX + 6, y: y + [-5, 13, -17][n / 2]});
  }
  const feed = add(svg, "g", kindOf(operands));
  add(feed, "path", "", "", {d: `M${MUX + 6} ${execute.middle}H${BOX + 8}`});
  add(feed, "polygon", "", "", {points: `${BOX + 9},${execute.middle - 5} ${BOX + 9},${execute.middle + 5} ${BOX + 1},${execute.middle}`});
  add(svg, "polygon", "box", "", {points: `${MUX},${bottom} ${MUX + 9},${execute.top} ${WIDTH - 10},${execute.top} ${WIDTH - 1},${bottom}`});
  add(svg, "text", "name", "operands", {x: (MUX + WIDTH) / 2, y: execute.middle + 4, "text-anchor": "middle"});
}
