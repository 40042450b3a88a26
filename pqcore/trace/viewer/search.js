// The rows that mention some text, in any letter case. It is plain text, and no pattern.
function rowsMatching(shown, query) {
  const wanted = query.trim().toLowerCase();
  if (!wanted) return [];
  const has = text => !!text && text.toLowerCase().includes(wanted);
  const instructions = new Set(data.instructions.filter(each => {
    const source = sourceOf(each);
    return [each.text, `0x${hex(each.pc)}`, each.label, source?.place, source?.lines[source.line]].some(has);
  }));
  const noted = new Set(courses.filter(course => has(course.note)));
  return shown.filter(row => instructions.has(row.instruction) || noted.has(row.course) || has(row.effects));
}
