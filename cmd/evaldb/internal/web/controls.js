// Keys, menus, and the parts of a page that come later. The other scripts follow this one, each in a block of its own.

// An element's data-key presses or focuses it.
document.addEventListener("keydown", event => {
  const field = event.target.closest("input:not([type=checkbox], [type=radio]), textarea, select"), menu = event.target.closest(".menu[open]");
  if (menu && event.key === "Escape") {
    menu.open = false;
    menu.querySelector("summary").focus();
  } else if (menu && !event.target.matches("select") && ["ArrowDown", "ArrowUp"].includes(event.key)) {
    const stops = [...menu.querySelectorAll("summary, a, .narrows")].filter(stop => stop.checkVisibility());
    stops[stops.indexOf(event.target) + (event.key === "ArrowDown" ? 1 : -1)]?.focus();
    event.preventDefault();
  } else if (field) {
    if (event.key === "Escape") field.blur();
    if (event.key === "Enter" && field.matches(".narrows")) field.parentNode.querySelector(":scope > a:not([hidden])")?.click();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) field.form?.querySelector("button")?.click();
  } else if (!(menu || event.ctrlKey || event.metaKey || event.altKey || event.repeat)) {
    const target = document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
    if (target) {
      event.preventDefault();
      target.matches("a, button, summary") ? target.click() : target.focus();
    }
  }
});

document.addEventListener("click", event => {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(event.target);
});

document.addEventListener("input", ({target}) => {
  if (!target.matches(".narrows")) return;
  for (const option of target.parentNode.querySelectorAll(":scope > a")) option.hidden = !option.textContent.toLowerCase().includes(target.value.toLowerCase());
});

document.addEventListener("toggle", ({target}) => {
  if (!target.open) return;
  loadParts(target);
  const options = target.querySelector(":scope > .options");
  options?.classList.toggle("leftward", target.getBoundingClientRect().left + 380 > innerWidth);
  options?.querySelector(":scope > .narrows")?.focus();
}, true);

// fetchPart puts what an address gives into an element, and announces it with the event "part". An error comes as HTML too.
// Of several requests for one element, the last one counts. ahead is a request for that address that is already on its way.
async function fetchPart(element, address, ahead) {
  element.request?.abort();
  const {signal} = element.request = new AbortController();
  element.ariaBusy = "true";
  try {
    const response = await (ahead ?? fetch(address, {signal}));
    if (response.status === 403) throw new Error("it is another viewer now");
    const html = await response.text();
    signal.throwIfAborted();
    element.innerHTML = html;
  } catch {
    if (signal.aborted) return;
    element.textContent = "evaldb view has stopped. Start it again, and reload this page.";
  }
  element.ariaBusy = null;
  loadParts(element);
  element.dispatchEvent(new Event("part", {bubbles: true}));
}

function loadParts(within) {
  for (const field of within.querySelectorAll(".narrows")) field.hidden = false;
  for (const part of within.querySelectorAll("[data-load]")) {
    if (part.closest("details:not([open])")) continue;
    fetchPart(part, part.dataset.load);
    delete part.dataset.load;
  }
}

loadParts(document);
