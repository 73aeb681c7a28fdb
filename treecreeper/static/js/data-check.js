// Checks the training data without leaving the page, so that Train then sends the same choices and files.

import { byId, html, problem } from "./dom.js";

const button = byId("check-data");
const result = byId("data-check");
let latest;

async function check() {
  try {
    const request = { method: "POST", body: new FormData(button.form), headers: { Accept: "application/json" } };
    const { notes, error } = await (await fetch(button.dataset.address, request)).json();
    if (error) return problem(error);
    const list = html("ul", {}, ...notes.map((note) => html("li", {}, note)));
    return html("section", { class: "notice" }, html("b", {}, "Data check"), list);
  } catch {
    return problem("The server cannot be reached.");
  }
}

button.addEventListener("click", async () => {
  if (!button.form.reportValidity()) return;
  result.replaceChildren("Checking…");
  const own = (latest = check());
  const outcome = await own;
  if (own === latest) result.replaceChildren(outcome);
});

// A result, shown or on its way, says nothing about other choices.
button.form.addEventListener("input", () => {
  latest = null;
  result.replaceChildren();
});
