// Opens an item beside its list, which stays as it is, and keeps the address in step.
if (document.getElementById("pane")) {
const pane = document.getElementById("pane"), screen = pane.closest(".items"), list = document.getElementById("list");
const rows = [...list?.tBodies[0].rows ?? []], current = () => rows.find(row => row.ariaCurrent), first = current();

// Scrolls the pane no further than it must to show the first match.
function showMatch() {
  pane.scrollTop = 0;
  [...pane.querySelectorAll("mark")].find(mark => mark.checkVisibility())?.scrollIntoView({block: "nearest"});
  if (pane.scrollTop) pane.scrollTop += pane.clientHeight / 3;
}

// The item that comes next is fetched while this one is read. Nothing given here can change it.
let ahead = {};
function fetchAhead(row) {
  ahead = {row, request: row && fetch(row.dataset.pane)};
  ahead.request?.catch(() => { ahead = {} });
}

// A key that comes while an item is on its way is meant for that item, and waits for it. So do all after it, steps too.
const waiting = [], unused = document.getElementById("unused");
addEventListener("keydown", event => {
  if (!event.isTrusted || event.key.length > 1 || event.ctrlKey || event.metaKey || event.altKey || event.repeat || event.target.closest("input, textarea, select, .menu[open]")) return;
  if (!pane.ariaBusy || !waiting.length && "jk/".includes(event.key)) return;
  event.preventDefault();
  event.stopPropagation();
  waiting.push(event.key);
}, true);

function pressWaiting() {
  while (waiting.length && !pane.ariaBusy) {
    const field = document.activeElement.closest("input");
    if (field) field.value += waiting.splice(0).join("");
    else if (!document.querySelector(`[data-key="${CSS.escape(waiting[0])}"]`)) refuse(waiting.splice(0).join(" "));
    else document.activeElement.dispatchEvent(new KeyboardEvent("keydown", {key: waiting.shift(), bubbles: true}));
  }
}

function refuse(keys) {
  if (!keys) return;
  unused.textContent = `Not used, since the item had not opened yet: ${keys}`;
  unused.hidden = false;
}

// The keys of a step to another page are refused there.
addEventListener("pagehide", () => {
  sessionStorage.setItem("unused keys", waiting.splice(0).join(" "));
  pane.ariaBusy = null;
});
addEventListener("pageshow", () => {
  refuse(sessionStorage.getItem("unused keys"));
  sessionStorage.removeItem("unused keys");
});
// A button of the item that is going saves nothing.
pane.addEventListener("submit", ({submitter}) => pane.ariaBusy && submitter?.name && refuse(submitter.textContent));

async function open(row, step = 0) {
  if (!step) refuse(waiting.splice(0).join(" ")); // their item will not open now
  pane.dispatchEvent(new Event("leave", {bubbles: true}));
  const hadFocus = list.contains(document.activeElement);
  for (const other of rows) other.ariaCurrent = other === row ? "true" : null;
  if (hadFocus) row.querySelector("a").focus();
  row.scrollIntoView({block: "nearest"});
  const request = ahead.row === row ? ahead.request : null;
  ahead = {};
  await fetchPart(pane, pane.dataset.address = row.dataset.pane, request);
  if (row !== current() || pane.ariaBusy) return;
  showMatch();
  if (step) fetchAhead(rows[rows.indexOf(row) + step]);
  pressWaiting();
}

// A click adds to the history, so that Back returns to the list on a phone. A step does not.
function choose(row, step) {
  history[step ? "replaceState" : "pushState"](null, "", row.querySelector("a").href);
  screen.classList.add("reading");
  if (!list.checkVisibility()) scrollTo(0, 0);
  open(row, step);
}

list?.tBodies[0].addEventListener("click", event => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  choose(event.target.closest("tr"));
});

for (const button of screen.querySelectorAll("[data-step]")) {
  button.hidden = !list;
  button.addEventListener("click", () => {
    const step = Number(button.dataset.step), row = rows[rows.indexOf(current()) + step], beyond = list?.dataset[step > 0 ? "after" : "before"];
    if (row) choose(row, step);
    else if (beyond) {
      pane.request?.abort();
      pane.ariaBusy = "true";
      location.assign(beyond);
    }
  });
}

const start = location.href;
addEventListener("popstate", () => {
  const row = location.href === start ? first : rows.find(row => row.querySelector("a").href === location.href);
  screen.classList.toggle("reading", new URLSearchParams(location.search).has("key"));
  row ? open(row) : location.reload();
});

fetchAhead(rows[rows.indexOf(first) + 1]);
first?.scrollIntoView({block: "nearest"});
showMatch();
}
