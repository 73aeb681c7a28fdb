// The keys. This one table drives the keyboard, the buttons and the help.

import { hintLine, html, kbd } from "../dom.js";
import * as act from "./actions.js";
import { options } from "./choices.js";
import { dialogIsOpen, showDialog } from "./dialogs.js";
import { respell } from "./fix-choices.js";
import { fix, toggleClass, waive } from "./flags.js";
import { passOver, skip, submit } from "./handing-in.js";
import { MARKING_COMMANDS } from "./marking.js";
import { ANALYSIS, cycleDisplay } from "./morphology.js";
import { complain, currentWord, editor, update } from "./store.js";
import { directionOf } from "./text.js";
import { NEXT_PAGE, wordOf } from "./word-keys.js";
import { zoomBy } from "./zoom.js";

const forwardsIn = (forms) => (directionOf(forms) === "rtl" ? -1 : 1);
const forwards = () => forwardsIn(editor.tree.words.map((word) => word.form));
const cancel = () => update({ armed: false, page: 0, mode: null, message: null, dispute: null });

// `place` says where a command has a button: "main" or "zoom" in the heading, "word" under the choices, or "list".
export const COMMANDS = [
  { key: "a…z", help: "Select a word by the key under it; then a second word key makes that word its head" },
  { key: "1…9", help: "Take a listed choice: head, relation, tag, lemma and features at once" },
  {
    key: "0",
    label: "Root",
    place: "word",
    help: "Make the word a root (its own key twice does too)",
    run: () => act.attach(editor.cursor, 0),
  },
  {
    key: "/",
    label: "Relation",
    place: "word",
    help: "Pick its relation: type, or press a number",
    run: () => act.openPicker("deprel"),
  },
  { key: ".", label: "Tag", place: "word", help: "Pick its tag", run: () => act.openPicker("upos") },
  {
    key: "\\",
    label: "Analysis",
    place: "word",
    help: "Pick its lemma, tag and features together by a number, or type to set or remove one feature",
    run: () => act.openPicker(ANALYSIS),
  },
  { key: "|", help: "Draw lemmas and features: the doubtful and changed ones, all, or none", run: cycleDisplay },
  {
    key: ",",
    help: "Edit its lemma and other cells in the table",
    run: () => act.openPanel("table", "tr.current [name=lemma]"),
  },
  ...MARKING_COMMANDS,
  { key: "Space", help: "Go to the next doubtful, flagged or disputed word", run: act.nextDoubt },
  { key: "→", help: "Go to the word on the right", run: () => act.step(forwards()) },
  { key: "←", help: "Go to the word on the left", run: () => act.step(-forwards()) },
  { key: "Esc", help: "Let go of the word, or leave a picker or a field", run: cancel },
  {
    key: "-",
    label: "Split",
    place: "word",
    help: "Split the word: a number cuts there; arrows and Space choose several cuts",
    run: act.startSplit,
  },
  { key: "+", label: "Merge", place: "word", help: "Merge it with the next word", run: () => act.editWord("merge") },
  {
    key: "=",
    label: "Multiword",
    place: "word",
    help: "Make one multiword token of it and the next",
    run: () => act.editWord("multiword"),
  },
  {
    key: "_",
    label: "Dissolve",
    place: "word",
    help: "Dissolve its multiword token",
    run: () => act.editWord("dissolve"),
  },
  {
    key: "[",
    label: "New sentence",
    place: "word",
    help: "Start a sentence at this word",
    run: () => act.editWord("start_sentence"),
  },
  {
    key: "]",
    label: "Join",
    place: "word",
    help: "Join its sentence to the one before",
    run: () => act.editWord("join_sentence"),
  },
  {
    key: "~",
    label: "Class",
    place: "word",
    help: "Switch the word between syntactic and non-syntactic",
    run: toggleClass,
  },
  { key: "&", label: "Typo", place: "word", help: "Give the word's correct form", run: respell },
  { key: "'", help: "Apply the fix of the word's flag, or of the tweet's first", run: fix },
  { key: '"', help: "Waive that flag, with a reason", run: waive },
  {
    key: "*",
    label: "Fill gaps",
    place: "word",
    help: "Let the model fill in the blank heads and tags",
    run: () => act.editTree("fill"),
  },
  { key: "%", help: "Turn on or off the model's decoding again after a correction", run: act.toggleDecoding },
  { key: "#", help: "Write a comment, or ask for a ruling", run: () => act.openPanel("comments", "textarea") },
  { key: "@", help: "Show the history", run: () => act.openPanel("history", "button") },
  { key: "$", help: "Edit the CoNLL-U as text", run: () => act.openPanel("conllu", "textarea") },
  {
    key: "Backspace",
    shown: "⌫",
    label: "Undo",
    place: "main",
    help: "Undo (also Ctrl+Z)",
    run: () => act.editTree("undo"),
  },
  {
    key: "Shift+Backspace",
    shown: "⇧⌫",
    label: "Redo",
    place: "main",
    help: "Redo (also Ctrl+Y)",
    run: () => act.editTree("redo"),
  },
  { key: "<", label: "Previous", place: "list", help: "In a work list, go back", run: () => passOver("previous") },
  {
    key: ">",
    label: "Next",
    place: "list",
    help: "In a work list, go on and leave this tree for later",
    run: () => passOver("next"),
  },
  { key: "{", label: "A−", place: "zoom", help: "Draw the tree smaller", run: () => zoomBy(-1) },
  { key: "}", label: "A+", place: "zoom", help: "Draw the tree larger", run: () => zoomBy(1) },
  { key: "!", label: "Skip", place: "main", help: "Skip the tweet, with a reason", run: skip },
  { key: "?", label: "Keys", place: "main", help: "Show these keys", run: showKeys },
  {
    key: "Enter",
    shown: "↵",
    label: "Submit",
    place: "main",
    help: "Submit, and go to the next tweet",
    run: submit,
  },
];

function showKeys() {
  const rows = COMMANDS.map(({ key, help }) => html("p", {}, kbd(key), help));
  const legend =
    "Dashed, with “?”: the model has doubts. Thick: changed since the start. " +
    "↻: changed by the model after your correction. Italic and dotted: outside the syntax. ⚑: flagged. " +
    "Each sentence has its own band. With the mouse, drag from a head " +
    "to its dependent, or click a word and then its head; click a relation or a tag to change it.";
  showDialog(html("h2", {}, "Keys"), html("div", { class: "keys" }, rows), hintLine(legend));
}

const REPEATING = ["→", "←", "ArrowUp", "ArrowDown", "Space", "Backspace", "Shift+Backspace"];
const NAMES = { " ": "Space", Escape: "Esc", ArrowRight: "→", ArrowLeft: "←" };

function nameOf(event) {
  if ((event.ctrlKey && !event.altKey) || event.metaKey) {
    const letter = event.key.toLowerCase();
    if (letter === "z") return event.shiftKey ? "Shift+Backspace" : "Backspace";
    return letter === "y" ? "Shift+Backspace" : null;
  }
  return event.key === "Backspace" && event.shiftKey ? "Shift+Backspace" : (NAMES[event.key] ?? event.key);
}

// On some layouts these three keys are dead: they type their character only with a Space after them. Some browsers then
// report the character, and others just the Space. For those, the dead key's place tells what it is on US International.
const DEAD_KEYS = { Quote: "'", "Shift+Quote": '"', "Shift+Backquote": "~" };
const MODIFIERS = ["Shift", "Control", "Alt", "AltGraph", "Meta"];
let deadKey = null;

function composedName(event) {
  const name = nameOf(event);
  if (MODIFIERS.includes(event.key)) return null;
  const before = deadKey;
  deadKey = name === "Dead" ? DEAD_KEYS[`${event.shiftKey ? "Shift+" : ""}${event.code}`] : null;
  return name === "Space" && before ? before : name;
}

function inSplit(key) {
  const gaps = currentWord().pieces.length - 1;
  const move = (by) => update({ mode: { ...editor.mode, at: Math.min(gaps, Math.max(1, editor.mode.at + by)) } });
  const ahead = forwardsIn([currentWord().form]);
  if (/^[1-9]$/.test(key) && key <= gaps) return () => act.split([...editor.mode.chosen, Number(key)]);
  return {
    "→": () => move(ahead),
    "←": () => move(-ahead),
    Space: () => act.toggleCut(editor.mode.at),
    Enter: () => act.finishSplit(false),
    "=": () => act.finishSplit(true),
    Esc: cancel,
  }[key];
}

function inPicker(key) {
  const { mode } = editor;
  const labels = mode.kind === ANALYSIS ? [] : act.pickerOptions();
  // Where no analysis is right, the keys for the tag and the lemma need no Esc before them.
  if (mode.kind === ANALYSIS && !mode.typed && [".", ","].includes(key)) {
    return () => {
      update({ mode: null });
      COMMANDS.find((command) => command.key === key).run();
    };
  }
  // In a label such as k1, a digit is typed and does not choose.
  const typesDigit = mode.typed && labels.some((label) => label.startsWith(mode.typed + key));
  const set = (changes) => () => update({ mode: { ...mode, at: 0, ...changes } });
  if (/^[1-9]$/.test(key) && !typesDigit) return options()[key - 1]?.run;
  if (key.length === 1) return set({ typed: mode.typed + key });
  return {
    Enter: options()[mode.at]?.run ?? (() => complain(`No label fits “${mode.typed}”. Esc leaves the list.`)),
    ArrowDown: set({ at: Math.min(options().length - 1, mode.at + 1) }),
    ArrowUp: set({ at: Math.max(0, mode.at - 1) }),
    Backspace: set({ typed: mode.typed.slice(0, -1) }),
    Esc: cancel,
  }[key];
}

function commandFor(event, key) {
  if (!editor.tree) return key === "Enter" && submit;
  // A mode may bring its own keys and list.
  if (editor.mode?.controller) return editor.mode.controller.command(key, event);
  if (editor.mode) return editor.mode.kind === "split" ? inSplit(key) : inPicker(key);
  if (key === "Dead") return () => complain("That is a dead key on your keyboard. Press Space to finish it.");
  if (key === NEXT_PAGE) return () => update({ page: editor.page + 1 });
  if (/^[1-9]$/.test(key)) return options()[key - 1]?.run;
  const number = !event.ctrlKey && !event.metaKey && wordOf(event, editor.page);
  if (number) return number <= editor.tree.words.length ? () => act.select(number) : () => update({ page: 0 });
  return COMMANDS.find((command) => command.key === key)?.run;
}

export function onKey(event) {
  const key = composedName(event);
  if (!key || dialogIsOpen() || event.isComposing) return;
  if (event.target.closest("input:not([type=checkbox]), textarea, select")) {
    deadKey = null;
    if (key === "Esc") event.target.blur();
    return;
  }
  // A control reached with Tab keeps its own keys.
  if ((key === "Enter" || key === "Space") && event.target.matches(":is(a, button, input):focus-visible")) return;
  const run = commandFor(event, key);
  if (!run) return;
  event.preventDefault();
  // A held key must not take corrections or submit tweets that nobody has seen.
  if (!event.repeat || REPEATING.includes(key)) run();
}
