// The modal dialog: questions, and the list of keys.

import { button, byId, html, put } from "../dom.js";

const dialog = byId("dialog");
export const dialogIsOpen = () => dialog.open;

export function showDialog(...content) {
  put(dialog, content);
  dialog.showModal();
}

/** Resolves to the answer, or to null if the user backs out. */
export function ask(question, action, value = "") {
  return new Promise((resolve) => {
    const input = html("input", {
      value,
      required: true,
      maxlength: 5000,
      dir: "auto",
      class: "wide",
      pattern: ".*\\S.*",
    });
    const cancel = button("Cancel", () => dialog.close());
    const buttons = html("p", { class: "row" }, html("button", { class: "primary" }, action), cancel);
    const onsubmit = () => resolve(input.value);
    dialog.addEventListener("close", () => resolve(null), { once: true });
    showDialog(
      html("form", { method: "dialog", class: "stack", onsubmit }, html("label", {}, question, input), buttons),
    );
  });
}

dialog.addEventListener("click", (event) => {
  if (event.target === dialog && !dialog.querySelector("form")) dialog.close();
});
