// Checks the training data without leaving the page, so that Train then sends the same choices and files.

import { html, problem } from "./dom.js";

async function check(button) {
  try {
    const request = { method: "POST", body: new FormData(button.form), headers: { Accept: "application/json" } };
    const { notes, error } = await (await fetch(button.dataset.check, request)).json();
    if (error) return problem(error);
    const list = html("ul", {}, ...notes.map((note) => html("li", {}, note)));
    return html("section", { class: "notice" }, html("b", {}, "Data check"), list);
  } catch {
    return problem("The server cannot be reached.");
  }
}

for (const button of document.querySelectorAll("[data-check]")) {
  const result = button.form.querySelector(".data-check");
  let latest;

  button.addEventListener("click", async () => {
    if (!button.form.reportValidity()) return;
    result.replaceChildren("Checking…");
    const own = (latest = check(button));
    const outcome = await own;
    if (own === latest) result.replaceChildren(outcome);
  });

  // A result, shown or on its way, says nothing about other choices.
  button.form.addEventListener("input", () => {
    latest = null;
    result.replaceChildren();
  });
}
