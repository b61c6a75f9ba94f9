// Sends each save so that leaving the page cannot cancel it, guards against a double tap, and times a review.
if (document.getElementById("saves")) {
// Time in another tab is not time spent reviewing.
const seconds = document.querySelector("[name=seconds]");
if (seconds) {
  let spent = 0, since = document.hidden ? null : performance.now();
  const lap = () => {
    if (since !== null) spent += performance.now() - since;
    since = document.hidden ? null : performance.now();
  };
  document.addEventListener("visibilitychange", lap);
  const {form} = seconds, {wording} = form.elements;
  form.addEventListener("submit", event => {
    lap();
    seconds.value = (spent / 1000).toFixed(2);
    if (event.submitter?.value === "changed" && wording.value === wording.dataset.proposed) { // there is nothing to change to yet
      event.preventDefault();
      wording.focus();
    }
  });
  wording.addEventListener("input", () => form.classList.toggle("reworded", wording.value !== wording.dataset.proposed));
}

const saves = document.getElementById("saves");
// Each save names the one before it in this tab, so that the viewer can keep their order.
const latestKey = "latest save " + location.pathname.split("/")[1];
const latest = () => sessionStorage.getItem(latestKey) ?? "";
const typed = form => [...form.querySelectorAll(".typed")].filter(field => field.value.trim());
const labelForms = () => document.querySelectorAll("form.labelling");

function tell(message, tone) {
  saves.replaceChildren(Object.assign(document.createElement("p"), {className: "card " + tone, textContent: message}));
}

// refresh shows a form's labels as the file has them, and leaves alone its fields and what has the focus.
async function refresh(form) {
  const asked = form.asked = {}, response = await fetch(form.dataset.refresh);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("form.labelling");
  if (!fresh || asked !== form.asked) return;
  for (const part of [".given", ".last"]) {
    if (form.querySelector(part).innerHTML !== fresh.querySelector(part).innerHTML) form.querySelector(part).innerHTML = fresh.querySelector(part).innerHTML;
  }
  const pressed = fresh.querySelectorAll("[aria-pressed]");
  if (!fresh.querySelector(".pending")) form.querySelectorAll("[aria-pressed]").forEach((button, i) => { button.ariaPressed = pressed[i]?.ariaPressed ?? "false" });
}

let timer, shown;
async function showSaves(hasSaved) {
  clearTimeout(timer);
  try {
    const response = await fetch("saves?after=" + latest());
    if (!response.ok) throw new Error(response.statusText);
    const html = await response.text(), waited = saves.querySelector(".waiting");
    // A label carries over to an equal output, so each form may have changed.
    if (hasSaved || html !== (shown ?? html) || waited && !html) await Promise.all([...labelForms()].filter(form => form.dataset.refresh).map(refresh));
    if (html !== shown || !html) saves.innerHTML = shown = html;
    if (waited && !html && !labelForms().length) tell("Saved. Reload the page to see it.", "plain");
    if (saves.querySelector(".waiting")) timer = setTimeout(showSaves, 500);
  } catch {
    shown = null;
    tell("evaldb view has stopped. Its terminal says what became of the saves that were waiting.", "bad");
  }
}

// send empties the fields that it has sent, and fills them again if they were not saved.
async function send(form, button) {
  const body = new URLSearchParams(new FormData(form, button)), words = typed(form).map(field => [field, field.value]);
  body.set("after", latest());
  body.set("save", crypto.randomUUID());
  sessionStorage.setItem(latestKey, body.get("save"));
  for (const [field] of words) field.value = "";
  const {wording} = form.elements;
  if (wording) wording.defaultValue = wording.value;
  // A browser lets only 64 KiB outlive a page.
  const response = await fetch(form.getAttribute("action"), {method: "POST", body, keepalive: body.toString().length < 60000}).catch(() => null);
  if (!response?.ok) for (const [field, value] of words) field.value ||= value;
  if (response?.status === 202 || response?.status === 422) return response;
  if (!leaving) tell(["Not saved: evaldb view has stopped, or cannot write to the file.", ...words.map(([, value]) => `“${value}”`)].join(" "), "bad");
}

// A button that has only just come under a finger is not pressed on purpose.
const doubleTap = 400;
function pause(form) {
  clearTimeout(form.pause);
  form.ariaBusy = "true";
  form.pause = setTimeout(() => { form.ariaBusy = null }, doubleTap);
}

let leaving = false;
addEventListener("beforeunload", () => { leaving = true });

document.addEventListener("submit", async event => {
  const form = event.target, button = event.submitter;
  if (form.method !== "post" || event.defaultPrevented) return;
  if (saves.contains(form)) {
    form.elements.back.value = location.href.slice(new URL(".", location).href.length);
    return;
  }
  event.preventDefault();
  const isLabel = form.matches(".labelling"), takesBack = /^(undo|withdraw)/.test(button?.name ?? "");
  const moves = !isLabel || form.matches(".advances") && (!form.dataset.refresh || /^(pass|rating|undo)$/.test(button?.name) || form.querySelector("input[name=rating]")?.value);
  // While another item is on its way, a key could be meant for either.
  if (isLabel && button?.name && (form.parentNode.closest("[aria-busy=true]") || form.ariaBusy && (moves || takesBack))) return;
  if (isLabel && (moves || takesBack)) pause(form);
  if (isLabel && moves) clearTimeout(form.pause);
  const sent = send(form, button), mine = latest();
  if (isLabel) {
    form.asked = null;
    form.querySelector(".last").textContent = "Saving…";
    if (button?.ariaPressed) for (const other of button.parentNode.children) other.ariaPressed = other === button;
    if (document.activeElement.matches(".typed")) document.activeElement.blur();
  }
  shown = null;
  const slow = isLabel ? null : setTimeout(tell, 200, "Saving…", "plain");
  const response = await sent;
  clearTimeout(slow);
  if (leaving) return;
  if (response?.ok && moves && mine === latest() && ![...document.forms].some(other => typed(other).length)) {
    location.assign(response.headers.get("Location"));
    return;
  }
  if (isLabel && moves) pause(form);
  if (isLabel && !response?.ok) form.querySelector(".last").textContent = "Not saved";
  if (response) showSaves(true);
});

// What was typed is given, whether or not Enter was pressed: when the focus leaves its form, and when its item or its page goes.
function sendTyped(form) {
  const {wording} = form.elements;
  if (typed(form).length || wording && wording.value !== wording.defaultValue) send(form).then(response => response && !leaving && showSaves(true));
}

document.addEventListener("focusout", ({target, relatedTarget}) => {
  if (target.matches(".labelling .typed:not([type=number])") && document.hasFocus() && !target.form.contains(relatedTarget)) sendTyped(target.form);
});
new MutationObserver(changes => {
  for (const gone of changes.flatMap(change => [...change.removedNodes])) {
    if (gone.matches?.("form.labelling")) sendTyped(gone);
    gone.querySelectorAll?.("form.labelling").forEach(sendTyped);
  }
}).observe(document.getElementById("main"), {childList: true, subtree: true});
addEventListener("pagehide", () => labelForms().forEach(sendTyped));

addEventListener("pageshow", () => {
  leaving = false;
  document.querySelectorAll("form.advances").forEach(pause);
  if (latest() || saves.querySelector(".waiting")) showSaves();
});
}
