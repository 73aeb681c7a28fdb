// The modal dialog: questions, and the list of keys.

import { button, byId, html, put } from "../dom.js";
import { isolated } from "./text.js";

const dialog = byId("dialog");
export const dialogIsOpen = () => dialog.open;

export const listOf = (lines) =>
  html(
    "ul",
    {},
    lines.map((line) => html("li", {}, isolated(line))),
  );

export function showDialog(...content) {
  put(dialog, content);
  dialog.showModal();
}

/** Resolves to true if the user goes ahead, and to false if they back out. */
export function confirm(action, ...content) {
  return new Promise((resolve) => {
    const cancel = button("Cancel", () => dialog.close());
    const buttons = html("p", { class: "row" }, html("button", { class: "primary" }, action), cancel);
    // The closing of the dialog before this one may be reported only now.
    dialog.onclose = () => dialog.open || resolve(false);
    const onsubmit = (event) => {
      // Closed first, as the caller goes on before the browser would close it.
      event.preventDefault();
      dialog.close();
      resolve(true);
    };
    showDialog(html("form", { class: "stack", onsubmit }, content, buttons));
  });
}

/** Resolves to the answer, or to null if the user backs out. */
export async function ask(question, action, value = "") {
  const limits = { required: true, maxlength: 5000, pattern: ".*\\S.*" };
  const input = html("input", { value, dir: "auto", class: "wide", ...limits });
  return (await confirm(action, html("label", {}, question, input))) ? input.value : null;
}

/** Like `ask`, for a post's text. Enter answers, and Shift+Enter starts a new line. */
export async function askForPost(question, action, text) {
  const onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    event.target.form.requestSubmit();
  };
  const area = html("textarea", { dir: "auto", class: "wide", rows: 5, required: true, onkeydown }, text);
  const hint = html("p", { class: "hint" }, "Shift+Enter starts a new line.");
  return (await confirm(action, html("label", {}, question, area), hint)) ? area.value : null;
}

dialog.addEventListener("click", (event) => {
  // The rest of the double click that opened the dialog must not answer it.
  if (event.detail > 1) event.preventDefault();
  else if (event.target === dialog && !dialog.querySelector("form")) dialog.close();
});
