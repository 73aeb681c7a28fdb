// Text that is typed and not yet sent. It is kept in the session's storage, so that it survives a redraw or a reload.

import { html } from "../dom.js";
import { DRAFTS, editor, nameOfTree, pending } from "./store.js";

const keyOf = (name) => `${DRAFTS}${nameOfTree(editor.tree)}:${name}`;
export const typed = (name) => sessionStorage.getItem(keyOf(name));
export const keep = (name, text) => sessionStorage.setItem(keyOf(name), text);
export const forget = (...names) => names.forEach((name) => sessionStorage.removeItem(keyOf(name)));

export function keptArea(name, attributes) {
  const oninput = ({ target }) => keep(name, target.value);
  return html("textarea", { name, oninput, ...attributes }, typed(name));
}

export function keptBox(name) {
  const onchange = ({ target }) => (target.checked ? keep(name, "on") : forget(name));
  return html("input", { type: "checkbox", checked: Boolean(typed(name)), onchange });
}

/** The first such text on the open tree, with the panel that holds it, or null. */
export function unsentText() {
  const text = typed("conllu");
  if (text !== null && !pending().some((entry) => entry.body?.change?.conllu === text)) {
    return { what: "the CoNLL-U text", panel: "conllu", advice: "First apply the text that you typed, or revert it." };
  }
  const comments = ["comment", ...editor.tree.threads.map((thread) => `reply-${thread.id}`)];
  if (comments.some((name) => typed(name)?.trim())) {
    return { what: "a comment", panel: "comments", advice: "First send the comment that you typed, or delete it." };
  }
  return null;
}
