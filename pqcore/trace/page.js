// Only the rows in view exist as elements, so a long trace scrolls as a short one does.
// Names come from the user's program: they are only ever set as text.
"use strict";
const ROW = 20, CYCLE = 18, LABEL = 420, TICK = 5;  // pixels, and cycles between ticks
const byId = id => document.getElementById(id);
const view = byId("view"), tip = byId("tip");

const data = JSON.parse(byId("data").textContent);
const trace = data.rows.map(row => Object.fromEntries(data.keys.map((key, n) => [key, row[n]])));
const startOf = entry => entry.stages[0][1];
const endOf = entry => entry.stages.at(-1)[1] + entry.stages.at(-1)[2];
const hex = pc => pc.toString(16).padStart(8, "0");
const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

let shown = [], origin = 0, topRow = -1;
const xOf = cycle => LABEL + (cycle - origin) * CYCLE;

function add(parent, tag, className, text) {
  const element = parent.appendChild(document.createElement(tag));
  element.className = className;
  element.textContent = text;
  return element;
}

function costs(entry) {
  return [...entry.stalls.map(each => [each.reason, each.cycles]), ...Object.entries(entry.bubbles)];
}

// A flushed instruction goes with the last one that retired.
function filter() {
  const name = byId("function").value, first = byId("first").value, last = byId("last").value;
  let inside = false;
  shown = [...trace.keys()].filter(n => {
    const entry = trace[n];
    if (!entry.flushed)
      inside = (!name || entry.function === name) && (first === "" || entry.cycle >= +first) && (last === "" || entry.cycle <= +last);
    return inside;
  });
  origin = shown.length ? startOf(trace[shown[0]]) : 0;
  const end = shown.reduce((most, n) => Math.max(most, endOf(trace[n])), origin);
  byId("sheet").style.width = `${xOf(end) + view.clientWidth}px`;
  byId("sheet").style.height = `${(shown.length + 1) * ROW}px`;
  view.scrollTo(0, 0);
  topRow = 0;
  summarise();
  draw();
}

function summarise() {
  const lost = new Map();
  let retired = 0, issues = 0;
  for (const n of shown) {
    const entry = trace[n];
    retired += !entry.flushed;
    issues += !entry.flushed && entry.beside !== n - 1;
    for (const [reason, cycles] of costs(entry)) lost.set(reason, (lost.get(reason) ?? 0) + cycles);
  }
  const reasons = [...lost].sort((a, b) => b[1] - a[1]);
  const cycles = reasons.reduce((sum, [, n]) => sum + n, issues);
  const losses = reasons.map(([reason, n]) => `${reason} ${n.toLocaleString("en")}`).join(", ");
  byId("summary").textContent = !shown.length ? "No instruction matches. Widen the cycles, or choose another function."
    : `${count(retired, "instruction")} in ${count(cycles, "cycle")}. ${losses && `Lost to: ${losses}. `}Hover over a row for its operands and for what held it up.`;
}

function drawRow(parent, position) {
  const n = shown[position], entry = trace[n], row = add(parent, "div", "row", "");
  row.dataset.index = n;
  row.style.top = `${(position + 1) * ROW}px`;
  row.classList.toggle("flushed", !!entry.flushed);
  const bracket = entry.beside === null ? " " : entry.beside > n ? "\u250c" : "\u2514";
  add(row, "div", "label", `${String(entry.cycle ?? "").padStart(9)}  ${hex(entry.pc)} ${bracket}${entry.instruction}`);
  const cell = (className, text, start, cycles) => {
    const element = add(row, "span", className, text);
    element.style.left = `${xOf(start)}px`;
    if (cycles) element.style.width = `${cycles * CYCLE}px`;
    return element;
  };
  for (const [name, start, cycles] of entry.stages) cell("cell", name, start, cycles).dataset.stage = name;
  // A stage's first cycle keeps its letter, so a stall is drawn as the cycles that it adds.
  for (const stall of entry.stalls) cell("cell stall", "", stall.start + 1, stall.cycles);
  const notes = entry.flushed ? [`flushed: ${entry.flushed.reason}`] : costs(entry).map(([reason, cycles]) => `+${cycles} ${reason}`);
  cell("note", notes.join(", "), endOf(entry));
}

function draw() {
  const top = Math.min(Math.floor(view.scrollTop / ROW), shown.length - 1);
  if (top !== topRow && top >= 0) view.scrollLeft = xOf(startOf(trace[shown[top]])) - LABEL;  // follow the diagonal
  topRow = top;
  const rows = byId("rows"), ruler = byId("ruler");
  rows.replaceChildren();
  for (let n = Math.max(top, 0); n < Math.min(shown.length, top + view.clientHeight / ROW + 1); n++) drawRow(rows, n);
  ruler.replaceChildren();
  add(ruler, "span", "label", "   commit  address   instruction");
  const first = origin + view.scrollLeft / CYCLE;
  for (let cycle = Math.ceil(first / TICK) * TICK; cycle < first + (view.clientWidth - LABEL) / CYCLE; cycle += TICK)
    add(ruler, "span", "", cycle).style.left = `${xOf(cycle)}px`;
}

function explain(event) {
  const row = event.target.closest(".row");
  for (const each of view.querySelectorAll(".cause")) each.classList.remove("cause");
  tip.hidden = !row;
  if (!row) return;
  const entry = trace[row.dataset.index];
  const named = n => `${hex(trace[n].pc)} ${trace[n].instruction}`;
  const blame = (words, n) => {
    view.querySelector(`.row[data-index="${n}"]`)?.classList.add("cause");
    return n === null ? "" : ` ${words} ${named(n)}`;
  };
  const lines = [named(row.dataset.index), [entry.function, entry.line].filter(Boolean).join(", "), entry.effects];
  if (entry.beside !== null) lines.push(`Paired with ${named(entry.beside)}`);
  for (const stall of entry.stalls) lines.push(`Waited ${count(stall.cycles, "cycle")}: ${stall.reason}${blame("of", stall.cause)}`);
  for (const [reason, cycles] of Object.entries(entry.bubbles)) lines.push(`Cost ${count(cycles, "cycle")} more: ${reason}`);
  if (entry.flushed) lines.push(`Flushed: ${entry.flushed.reason}${blame("at", entry.flushed.cause)}`);
  tip.textContent = lines.filter(Boolean).join("\n");
  tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 4))}px`;
  tip.style.top = `${event.clientY + (event.clientY + tip.offsetHeight + 20 > innerHeight ? -tip.offsetHeight - 8 : 16)}px`;
}

for (const [name, pixels] of Object.entries({row: ROW, label: LABEL}))
  view.style.setProperty(`--${name}`, `${pixels}px`);
const retired = trace.filter(entry => !entry.flushed);
for (const name of [...new Set(retired.map(entry => entry.function))].filter(Boolean).sort())
  add(byId("function"), "option", "", name).value = name;
byId("first").placeholder = retired[0].cycle;
byId("last").placeholder = retired.at(-1).cycle;
for (const [name, meaning] of Object.entries(data.stages))
  if (trace.some(entry => entry.stages.some(stage => stage[0] === name)))
    add(byId("legend"), "span", "", `${name} ${meaning}`).dataset.stage = name;
add(byId("legend"), "span", "stall", "stall");
if (trace.some(entry => entry.beside !== null)) add(byId("legend"), "span", "", "\u250c\u2514 issued together");

byId("filter").addEventListener("input", filter);
byId("filter").addEventListener("submit", event => event.preventDefault());
view.addEventListener("scroll", () => { tip.hidden = true; draw(); });
view.addEventListener("mousemove", explain);
view.addEventListener("mouseleave", () => { tip.hidden = true; });
addEventListener("resize", draw);
filter();
