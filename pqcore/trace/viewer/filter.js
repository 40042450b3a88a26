// Which rows are shown, and what they add up to.
const functions = [...new Set([...new Set(traced.map(row => row.path))].flat())].sort();

// A row is in every function on its call path, as for --function. A flushed row goes with the
// last one that retired.
function rowsPassing({function: name, from, to}) {
  let inside = false;
  return traced.filter(row => {
    if (row.course.flush) return inside;
    const commit = row.start + row.course.commit;
    return inside = (!name || row.path.includes(name)) && commit >= (from ?? 0) && commit <= (to ?? Infinity);
  });
}

// The runs of cycles in which some shown row is in the pipeline.
function stretchesOf(shown) {
  const stretches = [];
  for (const row of shown) {
    const latest = stretches.at(-1);
    if (latest && row.start <= latest.last + 1) latest.last = Math.max(latest.last, row.end - 1);
    else stretches.push({first: row.start, last: row.end - 1});
  }
  return stretches;
}

function summaryOf(shown) {
  if (!shown.length) return "No instruction matches. Widen the cycles, choose another function, or press Reset.";
  const lost = new Map();
  let retired = 0, issues = 0, previous;
  for (const row of shown) {
    if (row.course.flush) continue;
    retired += 1;
    issues += !previous || rowAt(row, row.course.beside) !== previous;
    previous = row;
    for (const [reason, cycles] of row.course.costs) lost.set(reason, (lost.get(reason) ?? 0) + cycles);
  }
  const reasons = [...lost].sort((a, b) => b[1] - a[1]);
  const cycles = reasons.reduce((sum, [, n]) => sum + n, issues);
  const losses = reasons.map(([reason, n]) => `${reason} ${grouped(n)}`).join(", ");
  return `${count(retired, "instruction")} in ${count(cycles, "cycle")}.${losses && ` Lost to: ${losses}.`}`;
}
