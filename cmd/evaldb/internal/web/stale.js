// After a restart, a page of the new viewer leaves its address for the tabs of the old one. Storage is per port, so no other site reads it.
// Going there takes a press, so that another site cannot have a page opened without the token.
{
  const form = document.getElementById("resume"), [, token, ...path] = location.pathname.split("/");
  if (form) {
    const fill = () => { form.elements.address.value = localStorage.getItem("address") ?? "" };
    if (localStorage.getItem("address") !== `${location.origin}/${token}/`) fill();
    addEventListener("storage", fill);
    form.addEventListener("submit", event => {
      event.preventDefault();
      const current = URL.parse(form.elements.address.value.trim(), location)?.pathname.split("/")[1];
      if (current) location.assign(`/${current}/${path.join("/")}${location.search}`);
    });
  } else {
    localStorage.setItem("address", `${location.origin}/${token}/`);
  }
}
