// Turns the mouse, the keys and the address into one state, and has everything drawn from it.
const FIELDS = ["function", "from", "to", "search", "cycle", "base", "theme"];
let state = {}, now = {};

// A state may name a row or a cycle that is not shown, or none. The nearest shown one is taken.
function show(wanted) {
  const differs = key => wanted[key] !== state[key], refilter = ["function", "from", "to"].some(differs);
  if (refilter) {
    const shown = rowsPassing(wanted);
    now = {shown, retired: shown.filter(row => !row.course.flush), stretches: stretchesOf(shown)};
    byId("summary").textContent = summaryOf(shown);
  }
  if (refilter || differs("search")) now.matches = rowsMatching(now.shown, wanted.search);
  const {shown, stretches} = now;
  let row, cycle = null;
  if (shown.length) {
    if (wanted.cycle !== null) cycle = clamp(wanted.cycle, stretches[0].first, stretches.at(-1).last);
    if (wanted.row !== null) row = shown[Math.min(positionOf(shown, {index: wanted.row + data.first}), shown.length - 1)];
    else row = cycle === null ? shown[0] : executingIn(cycle);
    cycle ??= momentOf(row);
  }
  state = {...wanted, cycle, row: row ? row.index - data.first : null};
  Object.assign(now, {row, cycle, base: state.base});

  document.documentElement.dataset.theme = state.theme;
  for (const key of FIELDS) if (byId(key).value !== String(state[key] ?? "")) byId(key).value = state[key] ?? "";
  byId("matches").textContent = state.search.trim() && matchesText();
  for (const draw of [drawDetails, drawSource, drawDatapath, drawRegisters]) draw(now);
  if (refilter) layOut(now);
  reveal(now);
  drawDiagram(now);
}

function change(changes, kind = null) {
  show({...state, ...changes});
  remember(state, kind);
}

function matchesText() {
  const {matches, row} = now, position = row ? positionOf(matches, row) : 0;
  if (!matches.length) return "no match";
  return `${matches[position] === row ? `${grouped(position + 1)} of ` : ""}${grouped(matches.length)}`;
}

// The latest row to have reached execute; of a pair, the older.
function executingIn(cycle) {
  const {retired} = now, n = Math.max(countWhile(retired, row => spanIn(row, "X").first <= cycle) - 1, 0);
  return n && rowAt(retired[n], retired[n].course.beside) === retired[n - 1] ? retired[n - 1] : retired[n];
}

function select(row, kind = null, cycle = null) {
  if (row) change({row: row.index - data.first, cycle}, kind);
}

function stepRows(some, by) {
  if (!now.row) return;
  const position = positionOf(some, now.row), isAmong = some[position] === now.row;
  select(some[clamp(position + by - (by > 0 && !isAmong), 0, some.length - 1)], "step");
}

// It leaps over the cycles in which no shown row is in the pipeline.
function stepCycle(by) {
  if (!now.row) return;
  const cycle = now.cycle + by, n = countWhile(now.stretches, each => each.last < cycle);
  const [before, ahead] = [now.stretches[n - 1], now.stretches[n]];
  const isGap = before && ahead && cycle < ahead.first;
  change({row: null, cycle: !isGap ? cycle : by > 0 ? ahead.first : before.last}, "step");
}

// `by` is 0 to stay on the selected row if that matches. The search wraps round at either end.
function findMatch(by) {
  const {matches, row} = now;
  if (!matches.length) return;
  const position = positionOf(matches, row), next = position + by - (by > 0 && matches[position] !== row);
  select(matches.at(next % matches.length), "search");
}

const screenful = () => Math.max(Math.floor(view.clientHeight / layout.height) - 2, 1);
const KEYS = new Map(Object.entries({
  ArrowLeft: () => stepCycle(-1),
  ArrowRight: () => stepCycle(1),
  ArrowUp: () => stepRows(now.shown, -1),
  ArrowDown: () => stepRows(now.shown, 1),
  PageUp: () => stepRows(now.shown, -screenful()),
  PageDown: () => stepRows(now.shown, screenful()),
  Home: () => select(now.shown[0]),
  End: () => select(now.shown.at(-1)),
  "/": () => byId("search").select(),
}));

// Outside the diagram and its buttons, the keys that scroll still do, if there is anything to scroll.
function scrollsFrom(target) {
  const areas = [target.closest("aside, #selected, #listing"), document.documentElement];
  return !target.closest("#view, nav") && areas.some(area => area && area.scrollHeight > area.clientHeight + 1);
}

addEventListener("keydown", event => {
  const {target, key} = event;
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (target.matches("input, select")) {
    if (target.id === "search" && key === "Enter") findMatch(event.shiftKey ? -1 : 1);
    if (key !== "Escape") return;
    view.focus();
  } else if (KEYS.has(key) && !(/Up|Down|Home|End/.test(key) && scrollsFrom(target))) KEYS.get(key)();
  else return;
  event.preventDefault();
});

addEventListener("click", ({target}) => {
  const row = rows[target.closest("[data-row]")?.dataset.row], cycle = wholeNumber(target.dataset.cycle);
  const inDatapath = !!target.closest("#datapath");
  if (row) view.focus({preventScroll: true});  // what was clicked is about to be drawn again
  if (!row) {
    if (cycle !== null) change({row: null, cycle});
  } else if (now.shown[positionOf(now.shown, row)] === row) select(row, null, inDatapath ? now.cycle : cycle);
  else if (isTraced(row)) change({function: "", from: null, to: null, row: row.index - data.first, cycle: null});
});

for (const name of functions) add(byId("function"), "option", "", name, {value: name});
const on = (id, type, action) => byId(id).addEventListener(type, ({target}) => action(target.value));
on("function", "change", name => change({function: name, row: null, cycle: null}));
for (const key of ["from", "to"]) on(key, "input", text => change({[key]: wholeNumber(text), row: null, cycle: null}, key));
for (const key of ["base", "theme"]) on(key, "change", value => change({[key]: value}));
on("cycle", "change", text => change({row: null, cycle: wholeNumber(text) ?? now.cycle}, "step"));
on("search", "input", search => { change({search}, "search"); findMatch(0); });
on("reset", "click", () => change({...stateIn(""), base: state.base, theme: state.theme}));
on("cycle-back", "click", () => stepCycle(-1));
on("cycle-on", "click", () => stepCycle(1));
on("row-back", "click", () => stepRows(now.retired, -1));
on("row-on", "click", () => stepRows(now.retired, 1));
on("view", "scroll", () => drawDiagram(now));

history.scrollRestoration = "manual";
onNavigation(show);
show(stateIn(location.hash));
new ResizeObserver(() => { layOut(now); reveal(now); drawDiagram(now); }).observe(view);
