"use strict";
const all = (selector) => [...document.querySelectorAll(selector)];

document.getElementById("show-wording").addEventListener("change", (event) => {
  for (const fold of all("details.wording")) fold.open = event.target.checked;
});

document.getElementById("print-aid").addEventListener("click", () => {
  document.body.classList.add("aid-only");
  window.print();
});
window.addEventListener("afterprint", () => document.body.classList.remove("aid-only"));

function showMap(chosen) {
  all(".maps figure").forEach((figure, n) => figure.classList.toggle("other", n !== chosen));
  all("[data-map]").forEach((button, n) => button.setAttribute("aria-pressed", n === chosen));
}
all("[data-map]").forEach((button, n) => button.addEventListener("click", () => showMap(n)));
showMap(all(".maps figure").length - 1);
