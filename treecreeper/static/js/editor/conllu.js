// The tree as CoNLL-U text. Applying it changes only what was typed, however the tree has moved since typing began.

import { button, html } from "../dom.js";
import * as outbox from "../outbox.js";
import { complain, edit, editor, isOpen, update } from "./store.js";
import { forget, keep, typed } from "./typed.js";

// What was typed, and the text that it was typed over.
const [TEXT, BASE] = ["conllu", "conllu-base"];
const area = html("textarea", { class: "code", rows: 13, spellcheck: "false", "aria-label": "CoNLL-U" });
let untouched = "";

area.addEventListener("input", () => {
  const base = typed(BASE) ?? untouched;
  if (area.value === base) {
    forget(TEXT, BASE);
    return followText();
  }
  keep(BASE, base);
  keep(TEXT, area.value);
});

// Tabs part the columns. Esc and Shift+Tab leave the box.
area.addEventListener("keydown", (event) => {
  if (event.key !== "Tab" || event.shiftKey || area.readOnly) return;
  event.preventDefault();
  // Unlike setting the value, this keeps the box's own undo.
  document.execCommand("insertText", false, "\t");
});

function apply() {
  if (typed(TEXT) === null) return complain("The text is as the tree is, so there is nothing to apply.");
  edit({ type: "replace", conllu: typed(TEXT), base: typed(BASE) }, "CoNLL-U text");
}

function revert() {
  forget(TEXT, BASE);
  update({ message: null });
}

export function followText() {
  untouched = editor.tree.conllu;
  const text = typed(TEXT) ?? untouched;
  if (area.value === text) return;
  const { selectionStart } = area;
  area.value = text;
  area.setSelectionRange(selectionStart, selectionStart);
}

export function conlluView() {
  const { editable } = editor.tree;
  area.readOnly = !editable;
  const buttons = [button("Apply", apply), button("Revert", revert, { class: "quiet" })];
  return [area, editable && html("div", { class: "row" }, buttons)];
}

outbox.events.addEventListener("confirmed", ({ detail: { entry } }) => {
  if (outbox.typeOf(entry) !== "replace" || !isOpen(entry) || typed(BASE) !== entry.body.change.base) return;
  const applied = entry.body.change.conllu;
  if (typed(TEXT) === applied) forget(TEXT, BASE);
  // What has been typed since is typed over the applied text.
  else keep(BASE, applied);
  update();
});
