// What an adjudicator can do with one person's submitted tree.

import { button, html } from "../dom.js";
import { ask, confirm, listOf } from "./dialogs.js";
import { editor, open, requestAndShow, setup } from "./store.js";

export function isReviewable({ layer, state }) {
  return setup.may.adjudicate && layer.startsWith("user:") && state === "submitted";
}

async function accept() {
  const { revision, replacedGold } = editor.tree;
  if (replacedGold) {
    const question = html("p", {}, "Replace the gold tree? It would change like this:");
    if (!(await confirm("Replace the gold tree", question, listOf(replacedGold.changes)))) return;
  }
  requestAndShow("review", { verdict: "accept", seen: revision, replaces: replacedGold?.revision ?? 0 });
}

async function sendBack() {
  const { revision } = editor.tree;
  const note = await ask("What should the annotator look at again?", "Return");
  if (note) requestAndShow("review", { verdict: "return", seen: revision, note });
}

export function reviewButtons() {
  if (!isReviewable(editor.tree)) return [];
  return [
    button("Accept as gold", accept),
    button("Correct as gold", () => open(editor.tree.tweet.id, "gold")),
    button("Return…", sendBack),
  ];
}
