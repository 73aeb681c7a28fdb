// The numbered list under the tree: suggestions, a word's alternatives, a dispute's options, or a picker's labels.

import { button, hint, hintLine, html, kbd } from "../dom.js";
import * as act from "./actions.js";
import { decideAttribute, disputedWords, markingView } from "./marking.js";
import { ANALYSIS, analysisOptions, meter, morphologyView, presentMorphology } from "./morphology.js";
import { listedSuggestions } from "./passed-over.js";
import { numberOf } from "./preview.js";
import { currentWord, edit, editor, update, wordAt } from "./store.js";
import { directionOf, isolated } from "./text.js";
import { keyOf } from "./word-keys.js";

const NUMBERED = 9;
const part = (content, differs) => html("span", { class: differs ? "differs" : "same" }, content);
const wordWithKey = (number) => [isolated(wordAt(number).form), " ", hint(`(${keyOf(number)})`)];

function analysis(number, { head, deprel, upos }) {
  const word = wordAt(number);
  return [
    part(deprel, deprel !== word.deprel),
    head > 0 && part(["of ", wordWithKey(head)], head !== word.head),
    part(upos, upos !== word.upos),
  ];
}

function choiceOption(choice, named) {
  const [number, head, deprel, upos, probability, lemma, feats] = choice;
  const name = named && html("b", {}, wordWithKey(number));
  const parts = [analysis(number, { head, deprel, upos }), morphologyView(wordAt(number), lemma, feats)];
  return { content: [name, parts, meter(probability)], run: () => act.take(choice) };
}

/** DEPS that only copy the arc add nothing to it. */
const ownCell = (option, column) =>
  column === "deps" && option.deps === `${option.head}:${option.deprel}` ? "_" : option[column];

function disputedAnswer(dispute, option) {
  if (dispute.attribute) return markingView(dispute, option);
  if (!dispute.word) return html("b", {}, isolated(option.forms.join(" | ")));
  const extras = ["lemma", "xpos", "feats", "misc", "deps"].filter((column) =>
    dispute.options.some((other) => ownCell(other, column) !== ownCell(option, column)),
  );
  return [analysis(dispute.word, option), extras.map((column) => part(`${column} ${option[column]}`, true))];
}

function disputeOption(dispute, option) {
  const names = option.rivals.map((place) => editor.tree.rivals[place].name).join(", ");
  const votes = `${option.rivals.length} ${option.rivals.length > 1 ? "annotators" : "annotator"}`;
  const holders = [editor.showNames ? names : votes, option.current && ", now in the tree"];
  const who = hint(option.rivals.length ? holders : "keep gold as it is");
  const decide = dispute.attribute ? decideAttribute : act.decide;
  return { content: [disputedAnswer(dispute, option), who], run: () => decide(dispute, option) };
}

/** Those that gold has settled for the words that are still whole, or for the chosen word. */
function splitOptions() {
  const { tree, armed, cursor } = editor;
  return (tree.settledSplits ?? []).flatMap(({ form, parts, change }) => {
    const number = numberOf(tree, change.word);
    const isInToken = tree.multiwords.some((token) => token.first === number);
    if (!number || isInToken || (armed && number !== cursor)) return [];
    const content = [html("b", {}, wordWithKey(number)), part(isolated(parts.join(" | ")), true), hint("as in gold")];
    return { content, run: () => edit(change, `split ${form}`) };
  });
}

export function options() {
  const { mode, armed, tree } = editor;
  if (mode?.kind === ANALYSIS) return analysisOptions();
  if (mode) return act.pickerOptions().map((label) => ({ content: label, run: () => act.pick(label) }));
  const dispute = act.currentDispute();
  if (dispute) return dispute.options.map((option) => disputeOption(dispute, option));
  if (tree.rivals.length > 1) return [];
  const choices = armed ? (currentWord().choices ?? []) : listedSuggestions();
  const listed = [...splitOptions(), ...choices.map((choice) => choiceOption(choice, !armed))];
  return listed.slice(0, Math.max(NUMBERED, choices.length));
}

function splitter() {
  const { pieces, form } = currentWord();
  const { at, chosen } = editor.mode;
  const gap = (place) =>
    button(place <= NUMBERED ? place : "·", () => act.toggleCut(place), {
      "aria-pressed": String(chosen.has(place)),
      "aria-current": place === at,
      "aria-label": `Cut after character ${place}`,
    });
  const characters = pieces.map((piece, index) => [index > 0 && gap(index), isolated(piece)]);
  return [
    html("h2", {}, "Split ", isolated(form), hint("a number cuts there at once")),
    html("div", { class: "pieces", dir: directionOf([form]) }, characters),
    html(
      "p",
      { class: "row" },
      button(["Split", kbd("↵")], () => act.finishSplit(false)),
      button(["Split as a multiword token", kbd("=")], () => act.finishSplit(true)),
    ),
  ];
}

function disputeHeading(dispute) {
  const left = editor.tree.disputes.filter((each) => each.open).length;
  const stretch = dispute.attribute ? disputedWords(dispute) : "the tokens";
  const what = dispute.word ? isolated(wordAt(dispute.word).form) : stretch;
  const toggleNames = () => update({ showNames: !editor.showNames });
  const toggle = button(editor.showNames ? "Hide names" : "Show names", toggleNames, { class: "quiet" });
  return [dispute.open ? "Decide " : "Decided: ", what, hint(`${left} open`), html("span", { class: "grow" }), toggle];
}

function heading(dispute) {
  const { mode, armed, tree } = editor;
  const form = isolated(currentWord().form);
  if (mode?.kind === ANALYSIS) {
    return ["Analysis of ", form, kbd(`${mode.typed}▏`), hint("press a number, or type a feature")];
  }
  if (mode) {
    const subject = mode.kind === "upos" ? "Tag of " : "Relation of ";
    return [subject, form, kbd(`${mode.typed}▏`), hint("type, or press a number")];
  }
  if (dispute) return disputeHeading(dispute);
  if (armed) return [form, hint("press a number, or the key of its head")];
  if (tree.rivals.length > 1)
    return [tree.disputes.length ? "All disputes are decided" : "The annotators agree", hint("Enter makes it gold")];
  if (tree.guided) return ["Likeliest corrections", hint("press a number, or a word's key")];
  return [tree.editable ? "Press a word's key, then the key of its head" : "This tree is read-only"];
}

function precedents({ precedents: earlier = [] }) {
  return earlier.map(({ tweet, context, upos, deprel, head, times }) =>
    hintLine(
      `Settled ${times === 1 ? "once" : `${times} times`} as ${upos}, ${deprel}${head && ` of “${head}”`}: `,
      html("a", { href: `${tweet}?layer=gold`, target: "_blank" }, isolated(`… ${context} …`)),
    ),
  );
}

export function choicesView() {
  if (editor.mode?.controller) return editor.mode.controller.view();
  if (editor.mode?.kind === "split") return splitter();
  const dispute = !editor.mode && act.currentDispute();
  const rows = options().map(({ content, run }, index) =>
    button([kbd(index < NUMBERED ? index + 1 : "·"), content], run, {
      class: "option",
      "aria-current": editor.mode?.at === index,
    }),
  );
  const present = (editor.mode ? editor.mode.kind === ANALYSIS : editor.armed) && presentMorphology();
  return [
    html("h2", {}, heading(dispute)),
    present,
    html("div", { class: "options" }, rows),
    editor.mode?.kind === ANALYSIS && !rows.length && hintLine(`No feature of ${currentWord().upos} begins so.`),
    dispute && precedents(dispute),
  ];
}
