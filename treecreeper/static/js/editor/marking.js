// Sets a scheme's MISC attributes on a word or a run of words: the list of values, its keys, and disputes over them.

import { button, hint, html, kbd } from "../dom.js";
import { currentDispute } from "./actions.js";
import { attributeRow, runsOf } from "./attribute-rows.js";
import { ask } from "./dialogs.js";
import { numberOf } from "./preview.js";
import { addRows } from "./rows.js";
import { complain, currentWord, edit, editor, nameOfTree, READ_ONLY, setup, update, wordAt } from "./store.js";
import { directionOf, isolated } from "./text.js";
import { NEXT_PAGE, wordOf } from "./word-keys.js";

const NUMBERED = 9;
const declared = setup.scheme.attributes;
const anchorOf = (number) => wordAt(number).anchor;
const shownOf = (name) => editor.tree.attributes.find((each) => each.name === name) ?? { spans: [] };
const formsOf = (first, last) => editor.tree.words.slice(first - 1, last).map((word) => word.form);
const textOf = (first, last) => formsOf(first, last).join(" ");

function markChange(attribute, first, last, spans) {
  const anchored = spans.map(([from, to, label]) => [anchorOf(from), anchorOf(to), label]);
  return { type: "mark", attribute, word: anchorOf(first), last: anchorOf(last), spans: anchored };
}

function mark(attribute, first, last, spans) {
  const labels = [...new Set(spans.map((span) => span[2]))].join(", ");
  edit(markChange(attribute, first, last, spans), `${textOf(first, last)}: ${attribute} ${labels || "none"}`);
}

/** The words in work. A word that was not widened to a run stands for the whole span that it is in. */
function runFor(attribute) {
  const { cursor, mode, tree } = editor;
  const end = mode.end && numberOf(tree, mode.end);
  if (end) return [Math.min(cursor, end), Math.max(cursor, end)];
  const around = attribute && shownOf(attribute.name).spans.find(([first, last]) => first <= cursor && cursor <= last);
  return around ? around.slice(0, 2) : [cursor, cursor];
}

async function typeText({ name }, number, present) {
  const [{ anchor, form }, tree] = [wordAt(number), nameOfTree(editor.tree)];
  update({ mode: null });
  const answer = ask(`${name} of “${form}”`, "Set", present ?? form);
  document.querySelector("#dialog input").select();
  const text = (await answer)?.trim();
  if (!text || tree !== nameOfTree(editor.tree)) return;
  const now = numberOf(editor.tree, anchor);
  if (now) mark(name, now, now, [[now, now, text]]);
  else complain(`“${form}” has been split or merged meanwhile, so “${text}” was not set.`);
}

/** A label keeps its number whatever the words have, so that the hand can learn it. Taken again, it is removed. */
function entriesOf(attribute) {
  const { name, kind, values } = attribute;
  const [first, last] = runFor(attribute);
  const there = runsOf(shownOf(name)).filter(([from, to]) => from <= last && first <= to);
  const remove = (label) => ({ name, label, removes: true, run: () => mark(name, first, last, []) });
  const removal = there.length ? [remove("none")] : [];
  if (kind === "text") {
    const typing = { name, label: "…", run: () => typeText(attribute, first, there[0]?.[2]) };
    return { entries: first === last ? [typing] : [], removal };
  }
  const covers = ([from, to]) => (kind === "spans" ? from === first && to === last : from <= first && last <= to);
  const present = there.find(covers)?.[2];
  const set = (label) => ({ name, label, run: () => mark(name, first, last, [[first, last, label]]) });
  return { entries: values.map((label) => (label === present ? remove(label) : set(label))), removal };
}

function entries() {
  const { only, typed } = editor.mode;
  // Free text comes last, as a run has no entry for it, and the labels must keep their numbers.
  const offered = declared.filter(({ name }) => !only || name === only);
  const groups = offered.sort((one, other) => (one.kind === "text") - (other.kind === "text")).map(entriesOf);
  const all = [...groups.flatMap((group) => group.entries), ...groups.flatMap((group) => group.removal)];
  const wanted = typed.toLowerCase();
  const tests = [
    ({ label }) => label.toLowerCase() === wanted,
    ({ label }) => label.toLowerCase().startsWith(wanted),
    ({ name, label }) => `${name} ${label}`.toLowerCase().includes(wanted),
  ];
  return [...new Set(tests.flatMap((test) => all.filter(test)))];
}

const change = (changes) => () => update({ mode: { ...editor.mode, at: 0, ...changes }, page: 0 });
const leave = () => update({ mode: null, page: 0, message: null });

function widen(by) {
  const { words } = editor.tree;
  const forwards = directionOf(formsOf(1, words.length)) === "rtl" ? -by : by;
  const end = (editor.mode.end && numberOf(editor.tree, editor.mode.end)) || editor.cursor;
  return change({ end: words[end - 1 + forwards]?.anchor ?? anchorOf(end), wantsEnd: false });
}

function whileWantingEnd(key, event) {
  if (key === NEXT_PAGE) return () => update({ page: editor.page + 1 });
  const end = !event.ctrlKey && !event.metaKey && wordAt(wordOf(event, editor.page));
  return end && change({ end: end.anchor, wantsEnd: false });
}

function command(key, event) {
  const { typed, at, wantsEnd } = editor.mode;
  const always = { Esc: leave, "→": widen(1), "←": widen(-1) }[key];
  if (always || wantsEnd) return always ?? whileWantingEnd(key, event);
  const listed = entries();
  // In a label such as L2, a digit is typed and does not choose.
  const typesDigit = typed && listed.some(({ label }) => label.toLowerCase().startsWith(typed.toLowerCase() + key));
  if (/^[1-9]$/.test(key) && !typesDigit) return listed[key - 1]?.run;
  if (key.length === 1 || key === "Space") return change({ typed: typed + (key === "Space" ? " " : key) });
  return {
    Enter: listed[at]?.run ?? (() => complain(`No value fits “${typed}”. Esc leaves the list.`)),
    ArrowDown: change({ at: Math.min(listed.length - 1, at + 1) }),
    ArrowUp: change({ at: Math.max(0, at - 1) }),
    Backspace: change({ typed: typed.slice(0, -1) }),
  }[key];
}

function view() {
  const { typed, at, wantsEnd } = editor.mode;
  const words = isolated(textOf(...runFor(null)));
  if (wantsEnd) return html("h2", {}, "Mark from ", words, hint("press the key of the run's other end, or click it"));
  const rows = entries().map(({ name, label, removes, run }, index) => {
    const content = [hint(name), html("b", {}, isolated(label)), removes && label !== "none" && hint("remove")];
    return button([kbd(index < NUMBERED ? index + 1 : "·"), content], run, {
      class: "option",
      "aria-current": index === at,
    });
  });
  return [
    html("h2", {}, "Mark ", words, kbd(`${typed}▏`), hint("type, or press a number; ← → take in more words")),
    html("div", { class: "options" }, rows),
  ];
}

const controller = { command, view, clickWord: (number) => change({ end: anchorOf(number), wantsEnd: false })() };

function open(details) {
  if (!editor.tree.editable) return complain(READ_ONLY);
  update({ mode: { kind: "attribute", controller, typed: "", at: 0, ...details }, page: 0, message: null });
}

const COMMANDS = [
  { key: ":", label: "Mark", place: "word", help: "Set a MISC attribute of the word", run: () => open({}) },
  {
    key: "(",
    label: "Mark run",
    place: "word",
    help: "Set a MISC attribute from this word to the one whose key comes next",
    run: () => open({ wantsEnd: true, end: currentWord().anchor }),
  },
];
export const MARKING_COMMANDS = declared.length ? COMMANDS : [];

export function decideAttribute({ attribute, first, last }, { spans }) {
  editor.dispute = null;
  mark(attribute, first, last, spans);
}

export const disputedWords = ({ attribute, first, last }) => [attribute, " of ", isolated(textOf(first, last))];

/** One option of a dispute, such as “New York” LOC. */
export function markingView({ attribute }, { spans }) {
  const runs = runsOf({ ...shownOf(attribute), spans });
  const parts = runs.map(([first, last, label]) => [isolated(textOf(first, last)), html("b", {}, isolated(label))]);
  return parts.length ? parts : html("b", {}, "none");
}

function editableRow(attribute) {
  const click = (word) => {
    const [, last] = runsOf(attribute).find(([first]) => first === word);
    editor.cursor = word;
    open({ only: attribute.name, end: anchorOf(last) });
  };
  return { ...attributeRow(attribute), click };
}

/** Each option of the dispute in work is drawn under the words, with its number. */
function optionRows({ attribute, first, last, options }) {
  return options.map(({ spans }, index) => {
    const runs = spans.length ? runsOf({ ...shownOf(attribute), spans }) : [[first, last, "none"]];
    const cells = runs.map(([word, to, label]) => ({ word, last: to, text: `${index + 1}: ${label}`, changed: true }));
    return { name: `option:${index}`, cells, click: () => decideAttribute({ attribute, first, last }, { spans }) };
  });
}

function passingRows() {
  if (editor.mode?.controller === controller) {
    const [word, last] = runFor(null);
    return [{ name: "run", cells: [{ word, last, text: "…", changed: true }], click: leave }];
  }
  const dispute = !editor.mode && currentDispute();
  return dispute?.attribute ? optionRows(dispute) : [];
}

addRows((tree) => [...tree.attributes.map(editableRow), ...passingRows()]);
