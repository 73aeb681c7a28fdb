// The likeliest corrections of the tweet. Those that the user has passed over sink, so each look finds new ones.

import { editor, nameOfTree, wordAt } from "./store.js";

const LISTED = 9;
// The user may not have read the list, so a very likely correction stays on it.
const PASSED_OVER_WEIGHT = 0.02;
let passedOver = { tree: null, names: new Set() };

function nameOf([word, head, deprel, upos, , lemma, feats]) {
  return JSON.stringify([wordAt(word).anchor, head && wordAt(head).anchor, deprel, upos, lemma, feats]);
}

function names() {
  if (passedOver.tree !== nameOfTree(editor.tree)) passedOver = { tree: nameOfTree(editor.tree), names: new Set() };
  return passedOver.names;
}

export function listedSuggestions() {
  const weigh = (choice) => [choice[4] * (names().has(nameOf(choice)) ? PASSED_OVER_WEIGHT : 1), choice];
  const weighed = editor.tree.suggestions.map(weigh).sort(([one], [other]) => other - one);
  return weighed.slice(0, LISTED).map(([, choice]) => choice);
}

/** Call before an edit. Taking a listed correction passes over those above it, and any other edit over all. */
export function passOver(taken) {
  const listed = listedSuggestions();
  const place = listed.indexOf(taken);
  for (const choice of place < 0 ? listed : listed.slice(0, place)) names().add(nameOf(choice));
}
