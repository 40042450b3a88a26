// The three panels of text: the selected instruction, its source, and the registers.
function drawDetails({row}) {
  const panel = emptied("details");
  if (!row) return;
  const {course, instruction} = row;
  const say = (text, other, joint = "") => {
    const line = add(panel, "p", "", other ? `${text}${joint} ` : text);
    if (other && isTraced(other)) add(line, "button", "code", other.instruction.text, {"data-row": other.index});
    else if (other) add(line, "span", "code", other.instruction.text);
  };
  add(panel, "p", "code", `${hex(instruction.pc)} ${instruction.text}`);
  add(panel, "p", "code", row.effects);
  for (const {reason, cycles, cause} of course.stalls) say(`Waited ${count(cycles, "cycle")}: ${reason}`, rowAt(row, cause), " of");
  for (const [reason, cycles] of course.bubbles) say(`Cost ${count(cycles, "cycle")} more: ${reason}`);
  if (course.flush) say(`Fetched in vain, and flushed: ${course.flush.reason}`, rowAt(row, course.flush.cause), " at");
  const operands = operandsOf(row, momentOf(row)), filed = operands.filter(each => each.slot === FILE);
  for (const each of operands) if (each.slot < FILE) say(`${data.registerNames[each.register]} is forwarded`, each.maker, " from");
  if (filed.length) say(`From the register file: ${filed.map(each => data.registerNames[each.register]).join(", ")}`);
  if (course.beside !== null) say("Paired with", rowAt(row, course.beside));
  if (!course.flush) say(`Commits in cycle ${grouped(row.start + course.commit)}, in ${row.path.join(" \u203a ")}`);
}

function drawSource({row}) {
  const panel = emptied("source"), source = row && sourceOf(row.instruction);
  byId("place").textContent = [source?.place, row?.instruction.label].filter(Boolean).join(", ");
  if (!row) return;
  if (!source?.line) add(panel, "p", "", "The program names no source line for this instruction.");
  else if (!(source.line in source.lines)) add(panel, "p", "", "The file could not be read when this page was written.");
  else for (let n = source.line - 3; n <= source.line + 3; n++)
    if (n in source.lines) add(panel, "div", n === source.line ? "current" : "", `${String(n).padStart(4)} ${squeezed(source.lines[n])}`);
}

// A comment that is aligned far to the right would be out of sight.
const squeezed = line => line.replace(/(\S) {9,}/g, "$1  ");

function drawRegisters({row, cycle, base}) {
  const panel = emptied("registers");
  panel.className = base;
  if (!row) return;
  registersAt(cycle).forEach(({value, written, stale}, n) => {
    const entry = add(panel, "div", written ? "written" : "", "", {title: `x${n}`});
    add(entry, "b", "", data.registerNames[n]);
    add(entry, "span", stale ? "stale" : "", value === null ? "\u2013" : base ? numeral(value, base) : hex(value));
  });
}
