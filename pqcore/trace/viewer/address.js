// The page's state lives in the address, after "#", so a link, a reload and Back all restore it.
const OPENING_FUNCTION = functions.includes(data.opensAt) ? data.opensAt : "";
const wholeNumber = text => /^\d{1,15}$/.test(text ?? "") ? +text : null;

// Whatever makes no sense for this trace is left out.
function stateIn(fragment) {
  const given = new URLSearchParams(fragment.replace(/^#/, ""));
  const among = (key, choices, otherwise) => choices.includes(given.get(key)) ? given.get(key) : otherwise;
  return {
    function: among("function", ["", ...functions], OPENING_FUNCTION),
    ...Object.fromEntries(["from", "to", "row", "cycle"].map(key => [key, wholeNumber(given.get(key))])),
    search: given.get("search") ?? "",
    base: among("base", ["decimal"], ""),
    theme: among("theme", ["light", "dark"], ""),
  };
}

function fragmentOf(state) {
  const kept = Object.entries(state).filter(([key, value]) => key === "function" || (value ?? "") !== "");
  return `#${new URLSearchParams(kept)}`;
}

// A run of changes of one kind, such as steps, makes one entry for Back. Browsers refuse a flood of
// changes to the address, so with a key held down it is only rewritten now and then.
const BURST = 20, PAUSE = 400;  // changes, and milliseconds
let latestKind = null, inBurst = 0, unwritten = null, timer;

function remember(state, kind) {
  const fragment = fragmentOf(state), continues = kind !== null && kind === latestKind;
  if (fragment === (unwritten ?? location.hash)) return;
  latestKind = kind;
  if (continues) {
    unwritten = fragment;
    if (++inBurst <= BURST) catchUp();
  } else {
    catchUp();
    history.pushState(null, "", fragment);
  }
  clearTimeout(timer);
  timer = setTimeout(() => { inBurst = 0; catchUp(); }, PAUSE);
}

function catchUp() {
  if (unwritten) history.replaceState(null, "", unwritten);
  unwritten = null;
}

function onNavigation(restore) {
  addEventListener("popstate", () => {
    latestKind = unwritten = null;
    restore(stateIn(location.hash));
  });
}
