// All ten columns, for words, multiword tokens and empty nodes.
//
// A row belongs to its word, whatever the word's number. Its cells follow the tree, but for the one being typed.

import { button, html } from "../dom.js";
import * as act from "./actions.js";
import { numberOf } from "./preview.js";
import { COLUMNS, edit, editor, setup, update } from "./store.js";

const { scheme } = setup;
const FEATURES = Object.entries(scheme.features).flatMap(([name, values]) => values.map((value) => `${name}=${value}`));
const OFFERED = { upos: scheme.tags, xpos: scheme.xpos, deprel: scheme.relations, feats: FEATURES };
const OPTIONAL_COLUMNS = ["lemma", "xpos", "feats", "deps"];
const NODE_COLUMNS = COLUMNS.filter((column) => column !== "head" && column !== "deprel");
const list = html("datalist", { id: "offered" });
const body = html("tbody");
/** What each row shows, by its key: { key, id, cells, editable, save, control }. */
let lines = new Map();
/** The cell that holds unsaved typing, and the tree as it was when that began. */
let typing = null;

export const isTypingInCell = () => Boolean(typing);
const refuse = (message) => update({ message, cellRefused: true });
const lineOf = (element) => lines.get(element.closest("tr").dataset.key);
const numbering = (tree) => tree.words.map((word) => word.anchor).join(" ");

function saveWord(anchor, column, value, seen) {
  const number = numberOf(editor.tree, anchor);
  if (column !== "head") return act.setWord(number, { [column]: value }, undefined, seen.revision);
  const count = editor.tree.words.length;
  if (numbering(seen) !== numbering(editor.tree)) {
    refuse("The words were numbered anew while you typed. Type the HEAD again.");
  } else if (!/^\d+$/.test(value) || value > count) {
    refuse(`“${value}” was not saved: HEAD is the number of a word, 1 to ${count}, or 0 for a root.`);
  } else act.setWord(number, {}, Number(value), seen.revision);
}

const nodeSaver = (word, index) => (column, value, seen) =>
  edit({ type: "set_node", word, index, cells: { [column]: value } }, `${column} ${value}`, seen.revision);

function emptyNodeLines(tree, after) {
  const word = tree.words[after - 1]?.anchor ?? null;
  const nodes = tree.emptyNodes.filter((node) => node.id.startsWith(`${after}.`));
  return nodes.map((node, place) => {
    const index = place + 1;
    const run = () => edit({ type: "remove_empty_node", word, index }, `remove ${node.id}`);
    return {
      key: `node ${word} ${index}`,
      id: node.id,
      cells: node,
      editable: NODE_COLUMNS,
      save: nodeSaver(word, index),
      control: { label: "×", title: "Remove this empty node", run },
    };
  });
}

function tokenLine(token, anchor) {
  const id = `${token.first}-${token.last}`;
  return { key: `token ${anchor}`, id, cells: token, editable: ["feats", "misc"], save: nodeSaver(anchor, 0) };
}

function wordLine(word, number, isInToken) {
  const run = () => edit({ type: "add_empty_node", word: word.anchor }, "add an empty node");
  return {
    key: `word ${word.anchor}`,
    id: String(number),
    cells: word,
    // Any other word's form comes from the text.
    editable: isInToken ? COLUMNS : COLUMNS.slice(1),
    save: (column, value, seen) => saveWord(word.anchor, column, value, seen),
    control: { label: "+", title: "Add an empty node after this word", run },
  };
}

function linesOf(tree) {
  const found = emptyNodeLines(tree, 0);
  tree.words.forEach((word, index) => {
    const number = index + 1;
    const token = tree.multiwords.find((each) => each.first <= number && number <= each.last);
    if (token?.first === number) found.push(tokenLine(token, word.anchor));
    found.push(wordLine(word, number, Boolean(token)), ...emptyNodeLines(tree, number));
  });
  return found;
}

function newRow({ key, control }) {
  const input = (name) => html("input", { name, placeholder: "_", dir: "auto", autocomplete: "off" });
  const run = ({ target }) => lineOf(target)?.control.run();
  const action =
    editor.tree.editable && control && button(control.label, run, { class: "quiet", title: control.title });
  const fields = COLUMNS.map((column) => html("td", {}, input(column)));
  return html("tr", { "data-key": key }, html("td", { class: "hint" }), fields, html("td", {}, action));
}

/** A field has one line, so the style sheet draws a list behind it, where it can wrap after each bar. */
function showWrapped(cell, value) {
  const wrapped = value.replaceAll("|", "|\u200b");
  if (cell.dataset.wrapped !== wrapped) cell.dataset.wrapped = wrapped;
}

/** Touches only what differs, as laying out all the fields again would take longer than the rest of the page. */
function fill(row, { id, cells, editable }) {
  const isRenumbered = row.dataset.id !== id;
  if (isRenumbered) row.dataset.id = row.firstChild.textContent = id;
  row.classList.toggle("current", id === String(editor.cursor));
  for (const input of row.querySelectorAll("input")) {
    const column = input.name;
    const value = cells[column] === "_" && column !== "form" ? "" : String(cells[column] ?? "");
    if (input !== typing?.input && input.value !== value) input.value = value;
    if (["feats", "deps"].includes(column)) showWrapped(input.parentNode, value);
    if (isRenumbered) input.ariaLabel = `${column} of ${id}`;
    input.toggleAttribute("readonly", !editor.tree.editable || !editable.includes(column));
  }
}

/** A column that the scheme does not annotate and the tree does not use shrinks to a strip. It can be typed in. */
function narrowUnusedColumns() {
  for (const heading of body.parentNode?.querySelectorAll("th") ?? []) {
    const { column } = heading.dataset;
    const isOptional = OPTIONAL_COLUMNS.includes(column) && !scheme.columns.includes(column);
    const isUnused = isOptional && [...lines.values()].every(({ cells }) => cells[column] === "_");
    heading.classList.toggle("unused", isUnused);
  }
}

export function followTable() {
  lines = new Map(linesOf(editor.tree).map((line) => [line.key, line]));
  const rows = new Map([...body.rows].map((row) => [row.dataset.key, row]));
  for (const [key, row] of rows) {
    row.classList.toggle("gone", !lines.has(key));
    // A row keeps the focus even when its word is gone, or else the rest of the typing would be taken for commands.
    if (!lines.has(key) && !row.querySelector("input:focus")) row.remove();
  }
  let previous = null;
  for (const line of lines.values()) {
    const row = rows.get(line.key) ?? newRow(line);
    if (!row.parentNode) body.insertBefore(row, previous ? previous.nextSibling : body.firstChild);
    fill(row, line);
    previous = row;
  }
  narrowUnusedColumns();
}

export function tableView() {
  body.replaceChildren();
  const heading = (column) => html("th", { "data-column": column, title: column.toUpperCase() }, column.toUpperCase());
  const headings = ["id", ...COLUMNS].map(heading);
  return [html("table", {}, html("thead", {}, html("tr", {}, headings, html("td"))), body), list];
}

/** UD's validator has a closed list of lemmas for auxiliaries, and a shorter one for copulas. */
function lemmasFor({ upos, deprel }) {
  if (deprel?.split(":")[0] === "cop") return scheme.copulas;
  return upos === "AUX" ? scheme.auxiliaries : null;
}

/** In a cell of several items, the offers complete the last one. */
function offer(input) {
  const { name, value } = input;
  // The list is attached on focus, as fields with a list are slow to create.
  input.setAttribute("list", list.id);
  const start = value.slice(0, value.lastIndexOf("|") + 1);
  const head = name === "deps" && value.slice(start.length).match(/^[\d.]+:/)?.[0];
  const offered = name === "lemma" ? lemmasFor(lineOf(input)?.cells ?? {}) : OFFERED[name];
  const values = head ? scheme.relations.map((relation) => head + relation) : (offered ?? []);
  list.replaceChildren(...values.map((item) => html("option", { value: start + item })));
}

function finishTyping() {
  if (!typing) return;
  const { input, seen } = typing;
  typing = null;
  const value = input.value.trim() || "_";
  const line = editor.tree && lineOf(input);
  if (!line) refuse(`“${value}” was not saved, as its word was split, merged or removed while you typed.`);
  else if (value !== String(line.cells[input.name] ?? "_")) line.save(input.name, value, seen);
  else update();
}

body.addEventListener("focusin", ({ target }) => target.matches("input") && offer(target));
body.addEventListener("input", ({ target }) => {
  typing ??= { input: target, seen: editor.tree };
  offer(target);
});
body.addEventListener("keydown", ({ key, target, isComposing }) => {
  if (isComposing || !target.matches("input")) return;
  if (key === "Enter") target.blur();
  if (key === "Escape") {
    typing = null;
    update();
  }
});
body.addEventListener("focusout", finishTyping);
// Leaving the page ends the typing too.
addEventListener("pagehide", finishTyping);
