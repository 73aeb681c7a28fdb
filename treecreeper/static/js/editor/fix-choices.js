// The fixes that need an answer: one of a flag's choices, or a typo's correct form.

import { button, byId, html, kbd } from "../dom.js";
import { ask, showDialog } from "./dialogs.js";
import { complain, currentWord, edit, editor, nameOfTree, READ_ONLY, wordAt } from "./store.js";
import { isolated } from "./text.js";

const NUMBERED = 9;

export function chooseFix({ word, rule, message, choices }) {
  const { anchor, form } = wordAt(word);
  const take = (choice) => {
    byId("dialog").close();
    edit({ type: "fix", word: anchor, rule, choice }, `${form}: ${choice}`);
  };
  const onkeydown = (event) => {
    if (!/^[1-9]$/.test(event.key) || event.key > choices.length) return;
    // Once the dialog is closed, the editor would take the number too.
    event.stopPropagation();
    take(choices[event.key - 1]);
  };
  const rows = choices.map((choice, index) =>
    button([index < NUMBERED && kbd(index + 1), " ", isolated(choice)], () => take(choice)),
  );
  showDialog(html("p", {}, isolated(message)), html("p", { class: "row", onkeydown }, rows));
}

export async function respell() {
  if (!editor.tree.editable) return complain(READ_ONLY);
  const { anchor, form, misc } = currentWord();
  const from = nameOfTree(editor.tree);
  const present = misc.match(/(?:^|\|)CorrectForm=([^|]*)/)?.[1] ?? form;
  const answer = ask(`How is “${form}” spelled correctly?`, "Correct", present);
  byId("dialog").querySelector("input").select();
  const correct = await answer;
  if (!correct || correct === present || nameOfTree(editor.tree) !== from) return;
  edit({ type: "respell", word: anchor, form: correct }, `${form}: ${correct}`);
}
