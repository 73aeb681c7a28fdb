// What the user can do to the tree. Keys, buttons and the mouse all come here.

import { passOver } from "./passed-over.js";
import { complain, currentWord, edit, editor, READ_ONLY, setup, update, wordAt } from "./store.js";

const CELLS = ["deprel", "upos", "lemma", "xpos", "feats", "misc", "deps"];
const anchorOf = (number) => (number ? wordAt(number).anchor : "root");
const formOf = (number) => (number ? wordAt(number).form : "root");

/** `taken` is the listed choice that the edit comes from, if any. */
export function setWord(number, cells, head, seen, taken) {
  passOver(taken);
  const change = { type: "set", word: anchorOf(number), cells };
  const parts = Object.values(cells);
  if (head !== undefined) {
    change.head = anchorOf(head);
    parts.push(`head ${formOf(head)}`);
  }
  editor.cursor = number;
  edit(change, `${formOf(number)}: ${parts.join(", ")}`, seen);
}

export const attach = (number, head) => setWord(number, {}, head === number ? 0 : head);

/** The tag, lemma and features go together, or the server would bring its own. None go if none is new. */
export function changedMorphology(word, { upos, lemma, feats }) {
  const cells = Object.entries({ upos, lemma, feats }).filter(([, cell]) => typeof cell === "string");
  return cells.some(([column, cell]) => cell !== word[column]) ? Object.fromEntries(cells) : {};
}

/** A tag that the choice leaves as it is stays open to later suggestions. */
export function take(choice) {
  const [number, head, deprel, upos, , lemma, feats] = choice;
  setWord(number, { deprel, ...changedMorphology(wordAt(number), { upos, lemma, feats }) }, head, undefined, choice);
}

export function select(number) {
  if (editor.armed && editor.tree.editable) return attach(editor.cursor, number);
  const place = editor.tree.disputes.findIndex((each) => each.word === number);
  update({
    cursor: number,
    armed: true,
    page: 0,
    mode: null,
    message: null,
    dispute: place < 0 ? editor.dispute : place,
  });
}

export function step(by) {
  const count = editor.tree.words.length;
  update({ cursor: ((editor.cursor - 1 + by + count) % count) + 1, armed: true, message: null });
}

export function nextDoubt() {
  const { words, flags, disputes } = editor.tree;
  if (disputes.length) {
    return update({ dispute: (disputes.indexOf(currentDispute()) + 1) % disputes.length, armed: false });
  }
  const isFlagged = (number) => flags.some((flag) => flag.word === number && !flag.waived);
  const isDoubted = (word) => word.doubtful || word.doubtedCells?.length;
  const marked = words.flatMap((word, index) => (isDoubted(word) || isFlagged(index + 1) ? [index + 1] : []));
  if (!marked.length) return complain("No word is doubtful or flagged.");
  const next = marked.find((number) => number > editor.cursor || (number === editor.cursor && !editor.armed));
  update({ cursor: next ?? marked[0], armed: true, message: null });
}

export function currentDispute() {
  const { disputes } = editor.tree;
  if (editor.armed) return disputes.find((each) => each.word === editor.cursor);
  return disputes[editor.dispute] ?? disputes.find((each) => each.open);
}

export function decide(dispute, option) {
  editor.dispute = null;
  if (dispute.word) {
    const word = wordAt(dispute.word);
    const columns = CELLS.filter((column) => column === "deprel" || option[column] !== word[column]);
    const cells = Object.fromEntries(columns.map((column) => [column, option[column]]));
    setWord(dispute.word, { ...cells, ...(cells.upos && changedMorphology(word, option)) }, option.head);
  } else {
    const annotation = editor.tree.rivals[option.rivals[0]]?.id ?? null;
    edit(
      { type: "adopt_tokens", start: dispute.start, end: dispute.end, annotation },
      `tokens ${option.forms.join(" ")}`,
    );
  }
}

export function openPicker(kind, number = editor.cursor) {
  if (!editor.tree.editable) return complain(READ_ONLY);
  update({ cursor: number, mode: { kind, typed: "", at: 0 }, message: null });
}

/** The labels that fit what has been typed, likeliest first. */
export function pickerOptions() {
  const { kind, typed } = editor.mode;
  const word = currentWord();
  const { scheme } = setup;
  const likely = (kind === "upos" ? word.likelyTags : word.likelyRelations) ?? [];
  const all = kind === "upos" ? scheme.tags : scheme.relations;
  const anySubtype = kind === "deprel" && scheme.any_subtype;
  const allowed = (label) => all.includes(label) || (anySubtype && all.includes(label.split(":")[0]));
  const wanted = typed.toLowerCase();
  const labels = [...new Set([...likely.filter(allowed), ...all])].filter((label) => typed || label !== word[kind]);
  const exact = labels.find((label) => label.toLowerCase() === wanted);
  const starting = labels.filter((label) => label.toLowerCase().startsWith(wanted));
  const others = labels.filter((label) => label.toLowerCase().includes(wanted));
  const newSubtype = allowed(typed) && !typed.endsWith(":") ? [typed] : [];
  return [...new Set([...(exact ? [exact] : []), ...starting, ...newSubtype, ...others])];
}

export const pick = (label) => setWord(editor.cursor, { [editor.mode.kind]: label });

export function startSplit() {
  const { pieces, form } = currentWord();
  if (pieces.length < 2) return complain(`“${form}” is a single character.`);
  update({ mode: { kind: "split", at: pieces.length - 1, chosen: new Set() }, message: null });
}

export function toggleCut(gap) {
  const { chosen } = editor.mode;
  if (!chosen.delete(gap)) chosen.add(gap);
  update({ mode: { ...editor.mode, at: gap } });
}

/** Gap n is after the word's first n graphemes. The server counts code points. */
export function split(gaps, multiword = false) {
  const { pieces, anchor, form } = currentWord();
  const cuts = gaps.map((gap) => [...pieces.slice(0, gap).join("")].length);
  edit({ type: "split", word: anchor, cuts, multiword }, `split ${form}`);
}

export function finishSplit(multiword) {
  const { chosen, at } = editor.mode;
  split(chosen.size ? [...chosen] : [at], multiword);
}

export const editWord = (type) =>
  edit({ type, word: currentWord().anchor }, `${type.replace("_", " ")} at ${currentWord().form}`);
export const editTree = (type) => edit({ type }, type);

export function toggleDecoding() {
  localStorage.setItem("treecreeper:decode", editor.decode ? "off" : "on");
  update({ decode: !editor.decode });
}

export function openPanel(panel, selector) {
  update({ panel });
  const control = selector && document.querySelector(`#panel ${selector}`);
  control?.focus();
  if (control?.matches("input")) control.select();
}
