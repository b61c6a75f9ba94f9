// The search for groups ends after the page shows. Those that got worse belong under the opening sentence.
document.addEventListener("part", ({target}) => {
  for (const found of target.querySelectorAll("template[data-run]")) {
    document.querySelector(`.losing[data-run="${CSS.escape(found.dataset.run)}"]`)?.replaceChildren(found.content);
  }
});
