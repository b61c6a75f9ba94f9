// Times a review, and sends each save so that leaving the page cannot cancel it.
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
  seconds.form.addEventListener("submit", () => {
    lap();
    seconds.value = (spent / 1000).toFixed(2);
  });
}

const saves = document.getElementById("saves");
// Each save names the one before it in this tab, so that the viewer can keep their order.
const latestKey = "latest save " + location.pathname.split("/")[1];
const latest = () => sessionStorage.getItem(latestKey) ?? "";
const typed = form => ["note", "tags"].map(name => form.elements[name]).filter(field => field?.value.trim());

function tell(message, tone) {
  saves.replaceChildren(Object.assign(document.createElement("p"), {className: "card " + tone, textContent: message}));
}

let timer, shown;
async function showSaves() {
  clearTimeout(timer);
  try {
    const response = await fetch("saves?after=" + latest());
    if (!response.ok) throw new Error(response.statusText);
    const html = await response.text(), waited = saves.querySelector(".waiting");
    if (html !== shown || !html) saves.innerHTML = shown = html;
    if (waited && !html) tell("Saved. Reload the page to see it.", "plain");
    if (saves.querySelector(".waiting")) timer = setTimeout(showSaves, 500);
  } catch {
    shown = null;
    tell("evaldb view has stopped. Its terminal says what became of the saves that were waiting.", "bad");
  }
}

function send(form, button) {
  const body = new URLSearchParams(new FormData(form, button));
  body.set("after", latest());
  body.set("save", crypto.randomUUID());
  sessionStorage.setItem(latestKey, body.get("save"));
  // A browser lets only 64 KiB outlive a page.
  return fetch(form.getAttribute("action"), {method: "POST", body, keepalive: body.toString().length < 60000});
}

let leaving = false;
addEventListener("beforeunload", () => { leaving = true });

document.addEventListener("submit", async event => {
  const form = event.target;
  if (form.method !== "post") return;
  if (saves.contains(form)) {
    form.elements.back.value = location.href.slice(new URL(".", location).href.length);
    return;
  }
  event.preventDefault();
  const sent = send(form, event.submitter), mine = latest(), words = typed(form).map(field => [field, field.value]);
  for (const [field] of words) field.value = "";
  shown = null;
  const slow = setTimeout(tell, 200, "Saving…", "plain");
  const response = await sent.catch(() => null);
  clearTimeout(slow);
  if (leaving) return;
  if (!response?.ok) for (const [field, value] of words) field.value ||= value;
  if (response?.status !== 202 && response?.status !== 422) {
    tell("Not saved: evaldb view has stopped, or cannot write to the file.", "bad");
  } else if (response.ok && mine === latest() && ![...document.forms].some(other => typed(other).length)) {
    location.assign(response.headers.get("Location"));
  } else {
    showSaves();
  }
});

// A note or tag that was typed is given, whether or not Save was pressed.
addEventListener("pagehide", () => {
  for (const form of [...document.forms].filter(form => form.method === "post" && typed(form).length)) {
    send(form).catch(() => {});
    for (const field of typed(form)) field.value = "";
  }
});

addEventListener("pageshow", () => {
  leaving = false;
  if (latest() || saves.querySelector(".waiting")) showSaves();
});
}
