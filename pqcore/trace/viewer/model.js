// The recorded run, unpacked from what scene.py wrote.
const data = JSON.parse(byId("data").textContent);

// A course is a way through the pipeline. Its cycles count from the row's first, and it names
// another row by the distance to it.
const courses = data.courses.map(([stages, stalls, bubbles, flush, beside, commit, trapped]) => {
  const costs = [...stalls.map(([reason, , cycles]) => [reason, cycles]), ...bubbles];
  return {
    stages, bubbles, beside, commit, trapped, costs,
    stalls: stalls.map(([reason, start, cycles, cause]) => ({reason, start, cycles, cause})),
    flush: flush && {reason: flush[0], cause: flush[1]},
    completes: !flush && !trapped,
    length: stages.length ? stages.at(-1)[1] + stages.at(-1)[2] : 0,
    note: flush ? `flushed: ${flush[0]}` : costs.map(([reason, n]) => `+${n} ${reason}`).join(", "),
  };
});

// `rows` also has what shared the pipeline with the trace's first and last instructions.
let fetched = 0;
const rows = data.columns.delay.map((delay, index) => {
  const course = courses[data.columns.course[index]];
  fetched += delay;
  return {
    index, course, start: fetched, end: fetched + course.length,
    instruction: data.instructions[data.columns.instruction[index]],
    path: data.paths[data.columns.path[index]],
    results: data.columns.results[index],
    effects: data.columns.effects[index],
  };
});
const traced = rows.slice(data.first, data.first + data.count);
const isTraced = row => traced[row.index - data.first] === row;
const rowAt = (row, distance) => distance === null ? undefined : rows[row.index + distance];

// The first and last cycle that a row spends in a stage, if it gets there.
function spanIn(row, stage) {
  const found = row.course.stages.find(([name]) => name === stage);
  return found && {first: row.start + found[1], last: row.start + found[1] + found[2] - 1};
}

// The cycle that says most about a row: the one in which it leaves execute, or is flushed.
const momentOf = row => spanIn(row, "X")?.last ?? row.end - 1;

function sourceOf(instruction) {
  if (!instruction.source) return null;
  const [number, line] = instruction.source, {name, lines} = data.files[number];
  return {place: `${name}:${line}`, line, lines};
}
