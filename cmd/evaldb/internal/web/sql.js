// The SQL tab. Rows are fetched apart from the page, so that dropping the request stops the query.
if (document.querySelector(".workbench")) {
  const [form, answer, progress, stop] = ["ask", "answer", "progress", "stop"].map(id => document.getElementById(id));
  const editor = form.querySelector("textarea"), catalog = document.querySelector(".catalog");
  const longestAddress = 1_000_000; // the server reads no more than a megabyte of one
  const tell = message => answer.replaceChildren(Object.assign(document.createElement("p"), {className: "card stopped", textContent: message}));
  const typed = () => "?" + new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  const inAddress = name => new URLSearchParams(location.search).get(name)?.replaceAll("\r\n", "\n") ?? "";
  let clock, asked = location.search;

  function settle() {
    clearInterval(clock);
    if (document.activeElement === stop) (editor ?? document.querySelector("[form=ask]")).focus();
    progress.hidden = true;
    answer.ariaBusy = null;
  }

  function run() {
    const started = Date.now();
    clearInterval(clock);
    clock = setInterval(() => {
      answer.replaceChildren();
      progress.hidden = false;
      progress.children[1].textContent = ((Date.now() - started) / 1000).toFixed(1) + " s";
    }, 200);
    fetchPart(answer, "rows" + (asked = location.search));
  }

  function halt() {
    if (!answer.ariaBusy) return;
    answer.request.abort();
    settle();
    tell("Stopped. Press Run to start it again.");
  }

  stop.addEventListener("click", halt);
  addEventListener("pagehide", halt);
  answer.addEventListener("part", () => {
    settle();
    const place = answer.querySelector("[data-from]")?.dataset;
    if (place && editor?.value === inAddress("sql")) editor.setSelectionRange(place.from, place.to);
  });
  if (document.getElementById("rows")) run();

  // Staying on the page keeps the editor's cursor and its undo. Parameters need their form drawn again.
  form.addEventListener("submit", event => {
    const query = typed();
    event.preventDefault();
    if (query.length > longestAddress) {
      halt();
      tell("This SQL is too long for an address. Shorten it, or put it in a file and run: evaldb query FILE.sql");
    } else if (!editor || form.querySelector(".parameters")) {
      location.assign(form.getAttribute("action") + query);
    } else {
      if (query !== location.search) history.pushState(null, "", "sql" + query);
      for (const fold of form.parentNode.querySelectorAll("[data-called]")) fold.hidden = !editor.value.includes(fold.dataset.called);
      run();
    }
  });
  addEventListener("popstate", () => {
    if (!editor || location.search === asked) return;
    if (!inAddress("sql") || inAddress("-form")) return location.reload();
    editor.value = inAddress("sql");
    run();
  });
  // Back returns to SQL that was typed and not yet run.
  document.addEventListener("click", ({target}) => {
    if (target.closest("a:not(.skip, [href^='./csv'])") && editor?.value.trim() && editor.value !== inAddress("sql") && typed().length < longestAddress) {
      history.pushState(null, "", `sql${typed()}&-form=1`);
    }
  });

  form.addEventListener("change", ({target}) => {
    const menu = target.closest(".menu"), summary = menu?.querySelector("summary");
    if (menu) summary.textContent = [...menu.querySelectorAll("input:checked, input:not([type])")].map(input => input.value).filter(Boolean).join(", ") || summary.dataset.unset;
  });
  document.getElementById("save")?.addEventListener("submit", event => {
    event.target.elements.sql.value = editor.value;
    event.stopPropagation(); // it is posted as a form, unlike a label
  });

  catalog.addEventListener("click", ({target}) => {
    const text = target.closest("[data-insert]")?.dataset.insert;
    if (!text) return;
    if (!editor) return location.assign(`${document.querySelector("nav [aria-current]").href}&${new URLSearchParams({sql: text, "-form": 1})}`);
    editor.focus();
    // Unlike setRangeText, this can be undone.
    document.execCommand("insertText", false, (/[\w"')]$/.test(editor.value.slice(0, editor.selectionStart)) ? " " : "") + text);
    if (text.endsWith("()")) editor.selectionEnd = --editor.selectionStart;
  });

  const finder = catalog.querySelector("input");
  finder.hidden = false;
  finder.addEventListener("input", () => {
    const sought = finder.value.trim().toLowerCase();
    for (const group of catalog.querySelectorAll(":scope > details")) {
      for (const entry of group.querySelectorAll(".entry")) entry.hidden = !entry.textContent.toLowerCase().includes(sought);
      group.hidden = !group.querySelector(".entry:not([hidden])");
      group.open = sought !== "" || group.matches(".relations");
    }
  });
  catalog.scrollTop = (catalog.querySelector("[aria-current]")?.offsetTop ?? 0) - catalog.clientHeight / 2;
  editor?.setSelectionRange(editor.value.length, editor.value.length);
}
