"use strict";

const all = (parent, selector) => [...parent.querySelectorAll(selector)];
const onSearch = (parent, show) => parent.querySelector("input")?.addEventListener("input", ({ target }) =>
  show(text => text.toLowerCase().includes(target.value.trim().toLowerCase())));

for (const box of all(document, ".table")) {
  const body = box.querySelector("tbody");
  const headers = all(box, "th");
  const collator = new Intl.Collator("en", { numeric: true });
  headers.forEach((header, column) => header.addEventListener("click", () => {
    const holdsFigures = header.classList.contains("figure");
    const descending = header.ariaSort ? header.ariaSort === "ascending" : holdsFigures;
    const compare = holdsFigures
      ? (one, other) => (one.dataset.value ?? -1) - (other.dataset.value ?? -1)
      : (one, other) => collator.compare(one.textContent, other.textContent);
    headers.forEach(other => other.removeAttribute("aria-sort"));
    header.ariaSort = descending ? "descending" : "ascending";
    const sign = descending ? -1 : 1;
    body.append(...[...body.rows].sort((one, other) => sign * compare(one.cells[column], other.cells[column])));
  }));
  onSearch(box, matches => all(body, "tr").forEach(row => row.hidden = !matches(row.textContent)));
}

for (const box of all(document, ".flames")) {
  const tabs = all(box, ".tab");
  tabs.forEach(chosen => chosen.addEventListener("click", () => all(box, ".graph").forEach((graph, position) => {
    graph.hidden = tabs[position] !== chosen;
    tabs[position].ariaPressed = String(!graph.hidden);
  })));
  const onFrame = (event, act) => box.addEventListener(event, ({ target }) => target.matches(".frame") && act(target));
  onFrame("click", ({ style, parentElement }) => {
    parentElement.style.setProperty("--from", style.getPropertyValue("--start"));
    parentElement.style.setProperty("--span", style.getPropertyValue("--width"));
  });
  for (const event of ["click", "focusin", "mouseover"]) {
    onFrame(event, frame => box.querySelector(".detail").textContent = frame.title);
  }
  onSearch(box, matches => all(box, ".frame").forEach(frame => frame.classList.toggle("dimmed", !matches(frame.title))));
}
