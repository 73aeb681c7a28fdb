// All ten columns, for words, multiword tokens and empty nodes.

import { button, html } from "../dom.js";
import * as act from "./actions.js";
import { complain, edit, editor, setup } from "./store.js";

const COLUMNS = ["form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"];
const { scheme } = setup;
const FEATURES = Object.entries(scheme.features).flatMap(([name, values]) => values.map((value) => `${name}=${value}`));
const OFFERED = { upos: scheme.tags, xpos: scheme.xpos, deprel: scheme.relations, feats: FEATURES };
const list = html("datalist", { id: "offered" });

/** In a cell of several items, the offers complete the last one. */
function offer({ target }) {
  const { name, value } = target;
  // The list is attached on focus, as fields with a list are slow to create.
  target.setAttribute("list", list.id);
  const start = value.slice(0, value.lastIndexOf("|") + 1);
  const head = name === "deps" && value.slice(start.length).match(/^[\d.]+:/)?.[0];
  const values = head ? scheme.relations.map((relation) => head + relation) : (OFFERED[name] ?? []);
  list.replaceChildren(...values.map((item) => html("option", { value: start + item })));
}

function row(id, cells, editable, save, control) {
  const input = (column) =>
    html("input", {
      name: column,
      value: cells[column] === "_" && column !== "form" ? "" : (cells[column] ?? ""),
      placeholder: "_",
      dir: "auto",
      autocomplete: "off",
      "aria-label": `${column} of ${id}`,
      readonly: !editor.tree.editable || !editable.includes(column),
      onfocus: offer,
      oninput: offer,
      onchange: ({ target }) => {
        if (target.value !== target.defaultValue) save(column, target.value);
        target.defaultValue = target.value;
        // The server may refuse the value, and the row must then be drawn again.
        target.closest("tr").dataset.shows = "";
      },
      onkeydown: ({ key, target }) => key === "Enter" && target.blur(),
    });
  const fields = COLUMNS.map((column) => html("td", {}, input(column)));
  const shows = JSON.stringify([id, cells.anchor, editable, COLUMNS.map((column) => cells[column])]);
  return html(
    "tr",
    { "data-id": id, "data-shows": shows },
    html("td", { class: "hint" }, id),
    fields,
    html("td", {}, editor.tree.editable && control),
  );
}

function saveWord(number, column, value) {
  if (column !== "head") return act.setWord(number, { [column]: value });
  if (/^\d+$/.test(value) && value <= editor.tree.words.length) return act.setWord(number, {}, Number(value));
  complain("HEAD is the number of a word, or 0 for a root.");
}

function rowsAfter(number) {
  const { words, emptyNodes, multiwords } = editor.tree;
  const anchor = words[number - 1]?.anchor ?? null;
  const saveNode = (word, index) => (column, value) =>
    edit({ type: "set_node", word, index, cells: { [column]: value } }, `${column} ${value}`);
  const empties = emptyNodes.filter((node) => node.id.startsWith(`${number}.`));
  const token = multiwords.find((each) => each.first === number + 1);
  return [
    empties.map((node, place) => {
      const remove = () => edit({ type: "remove_empty_node", word: anchor, index: place + 1 }, `remove ${node.id}`);
      const editable = COLUMNS.filter((column) => column !== "head" && column !== "deprel");
      const control = button("×", remove, { class: "quiet", title: "Remove this empty node" });
      return row(node.id, node, editable, saveNode(anchor, place + 1), control);
    }),
    token && row(`${token.first}-${token.last}`, token, ["feats", "misc"], saveNode(words[number].anchor, 0)),
  ];
}

// Leaving the page ends the typing too.
addEventListener("pagehide", () => document.activeElement.closest("td input")?.dispatchEvent(new Event("change")));

export function tableView() {
  const { words, multiwords } = editor.tree;
  const rows = words.map((word, index) => {
    const number = index + 1;
    const inToken = multiwords.some((token) => token.first <= number && number <= token.last);
    const add = () => edit({ type: "add_empty_node", word: word.anchor }, "add an empty node");
    const control = button("+", add, { class: "quiet", title: "Add an empty node after this word" });
    const save = (column, value) => saveWord(number, column, value);
    // Any other word's form comes from the text.
    const editable = inToken ? COLUMNS : COLUMNS.slice(1);
    return [row(number, word, editable, save, control), rowsAfter(number)];
  });
  const headings = ["id", ...COLUMNS].map((column) => html("th", {}, column.toUpperCase()));
  const header = html("tr", {}, headings, html("td"));
  return [html("table", {}, header, rowsAfter(0), rows.flat()), list];
}
