// Lemmas and features: their rows under the words, and the picker of whole analyses and single features.

import { hint, html } from "../dom.js";
import { changedMorphology, openPicker, setWord } from "./actions.js";
import { addRows } from "./rows.js";
import { currentWord, editor, setup, update } from "./store.js";
import { isolated } from "./text.js";

export const ANALYSIS = "analysis";
const SETTING = "treecreeper:morphology";
// What the rows show, in the order in which the key goes through them.
const DISPLAYS = ["doubts", "all", "none"];
// In characters. Short lines of features keep the word narrow.
const LONGEST_LINE = 10;
const { columns, featuresByTag } = setup.scheme;
let display = localStorage.getItem(SETTING) ?? DISPLAYS[0];

const itemsOf = (feats) => (feats === "_" ? [] : feats.split("|"));
const nameOf = (item) => item.split("=")[0];
const valueOf = (item) => item.split("=")[1] ?? "";
const isLayered = (name) => name.includes("[");
const FEATURES = Object.entries(setup.scheme.features).filter(([name]) => !isLayered(name));

/** A value such as Plur speaks for itself. Yes and 3 do not, nor one that another feature has too, such as Ind. */
function brief(item) {
  const [name, value] = [nameOf(item), valueOf(item)];
  if (value === "Yes") return name;
  if (name === "Person") return value;
  // Its values are tags, and stand beside the word's own.
  if (name === "ExtPos") return item;
  const isShared = FEATURES.some(([other, values]) => other !== name && values.includes(value));
  return isShared || isLayered(name) || /^\d*$/.test(value) ? item : value;
}

export function cycleDisplay() {
  display = DISPLAYS[(DISPLAYS.indexOf(display) + 1) % DISPLAYS.length];
  localStorage.setItem(SETTING, display);
  update();
}

function textOf(word, column) {
  if (column === "lemma") return word.lemma;
  const lines = [];
  for (const value of itemsOf(word.feats).map(brief)) {
    const fits = lines.length > 0 && lines.at(-1).length + value.length < LONGEST_LINE;
    lines.push(fits ? `${lines.pop()} ${value}` : value);
  }
  return lines;
}

function cellsOf(tree, column) {
  return tree.words.flatMap((word, index) => {
    const doubtful = word.doubtedCells?.includes(column);
    const changed = word.changed?.includes(column);
    const isBlank = word[column] === "_";
    const saysMore = !isBlank && !(column === "lemma" && word.lemma === word.form);
    if (!doubtful && !(display === "all" ? saysMore : changed && !isBlank)) return [];
    return { word: index + 1, text: isBlank ? "_" : textOf(word, column), title: word[column], doubtful, changed };
  });
}

addRows((tree) =>
  ["lemma", "feats"]
    .filter((column) => display !== "none" && columns.includes(column))
    .map((name) => ({ name, cells: cellsOf(tree, name), click: (word) => openPicker(ANALYSIS, word) })),
);

const part = (content, differs) => html("span", { class: differs ? "differs" : "same" }, content);

/** The parts of a lemma and features that differ from the word's. With `whole`, the other parts too. */
export function morphologyView(word, lemma, feats, whole = false) {
  const [present, offered] = [word.feats, feats ?? word.feats].map(itemsOf);
  const names = offered.map(nameOf);
  const lost = present.filter((item) => !names.includes(nameOf(item)));
  const isNew = (item) => !present.includes(item);
  const items = offered.filter((item) => whole || isNew(item));
  return [
    typeof lemma === "string" &&
      (whole || lemma !== word.lemma) &&
      part(["“", isolated(lemma), "”"], lemma !== word.lemma),
    items.map((item) => html("span", { class: isNew(item) ? "differs" : "same", title: item }, brief(item))),
    !whole && lost.length > 0 && html("s", { class: "same", title: `Without ${lost}` }, lost.map(brief).join(" ")),
  ];
}

export const meter = (value) =>
  html("meter", { value, title: `${Math.round(100 * value)}%`, "aria-label": "Probability" });

function analysisOption(word, [lemma, upos, feats, probability]) {
  return {
    content: [part(upos, upos !== word.upos), morphologyView(word, lemma, feats, true), meter(probability)],
    run: () => setWord(editor.cursor, changedMorphology(word, { lemma, upos, feats })),
  };
}

/** A feature that the word has is taken away. Any other replaces the value that it had. */
function featureOption(word, item) {
  const present = itemsOf(word.feats);
  const others = present.filter((each) => nameOf(each) !== nameOf(item));
  const removes = present.includes(item);
  const feats = removes ? others : [...others, item];
  return {
    content: [item, removes && hint("take away")],
    run: () => setWord(editor.cursor, { feats: feats.sort(inCellOrder).join("|") || "_" }),
  };
}

const inCellOrder = (one, other) => (one.toLowerCase() < other.toLowerCase() ? -1 : 1);

/** The word's likeliest analyses, until something is typed. Then the features whose value or name begins so. */
export function analysisOptions() {
  const word = currentWord();
  const typed = editor.mode.typed.toLowerCase();
  if (!typed && word.analyses?.length) return word.analyses.map((each) => analysisOption(word, each));
  const features = word.foreignFeatures ?? featuresByTag[word.upos] ?? {};
  const allowed = Object.entries(columns.includes("feats") ? features : {});
  const items = [
    ...allowed.flatMap(([name, values]) => values.map((value) => `${name}=${value}`)),
    ...itemsOf(word.feats),
  ];
  const byValue = items.filter((item) => valueOf(item).toLowerCase().startsWith(typed));
  const byName = items.filter((item) => item.toLowerCase().startsWith(typed));
  return [...new Set([...byValue, ...byName])].map((item) => featureOption(word, item));
}

/** What the word has now, under the heading of its lists. */
export function presentMorphology() {
  const word = currentWord();
  const shown = ["lemma", "feats"].filter((column) => columns.includes(column) && word[column] !== "_");
  const cells = shown.map((column) => (column === "lemma" ? `“${word.lemma}”` : word.feats.replaceAll("|", " ")));
  return shown.length > 0 && html("p", { class: "hint", id: "present" }, isolated([word.upos, ...cells].join(" ")));
}
