// Names and source text come from the user's program, so they are only ever set as text.
const byId = id => document.getElementById(id);
const hex = value => value.toString(16).padStart(8, "0");
const grouped = n => n.toLocaleString("en");
const count = (n, noun) => `${grouped(n)} ${noun}${n === 1 ? "" : "s"}`;
const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

// The new element is of its parent's kind: HTML or SVG.
function add(parent, tag, className = "", text = "", attributes = {}) {
  const element = parent.appendChild(document.createElementNS(parent.namespaceURI, tag));
  if (className) element.setAttribute("class", className);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return element;
}

function emptied(id) {
  byId(id).replaceChildren();
  return byId(id);
}

// How many items pass a test, in a list where all that pass come first.
function countWhile(items, test) {
  let low = 0, high = items.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(items[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}
