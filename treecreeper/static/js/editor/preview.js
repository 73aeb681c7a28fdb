// Draws the simple edits before the server has confirmed them. The rules for all others are on the server alone.

// The relation of a moved word, until the model has chosen it.
export const UNCHOSEN = "…";

// An anchor is a word's [start, end, part] in the text. Unlike its number, it outlasts splits and merges of other words.
export const sameAnchor = (a, b) => String(a) === String(b);
export const numberOf = (tree, anchor) => tree.words.findIndex((word) => sameAnchor(word.anchor, anchor)) + 1;
export const numberAtOffset = (tree, offset) => tree.words.findIndex((word) => word.anchor[1] > offset) + 1;

function isBelow(words, number, ancestor) {
  for (let at = number; at; at = words[at - 1].head) if (at === ancestor) return true;
  return false;
}

function relationAfterMove(tree, word, head, rootRelation) {
  if (!head) return rootRelation;
  const kept = word.deprel === rootRelation ? "_" : word.deprel;
  const isSet = kept !== "_" && !word.free.includes("deprel");
  return tree.guided && !isSet ? UNCHOSEN : kept;
}

function withWord(tree, { word: anchor, head: headAnchor, cells }, rootRelation) {
  const number = numberOf(tree, anchor);
  if (!number) return null;
  const word = tree.words[number - 1];
  let { head, deprel } = word;
  if (headAnchor) {
    head = numberOf(tree, headAnchor);
    if ((!head && headAnchor !== "root") || isBelow(tree.words, head, number)) return null;
    if (head !== word.head) deprel = relationAfterMove(tree, word, head, rootRelation);
  }
  const columns = [...Object.keys(cells), ...(headAnchor ? ["head"] : [])];
  const marks = {
    changed: [...word.changed, ...columns],
    free: word.free.filter((column) => !columns.includes(column)),
    doubtful: false,
    doubtedCells: [],
  };
  const decides = columns.includes("head") || columns.includes("deprel");
  return {
    ...tree,
    words: tree.words.with(number - 1, { ...word, head, deprel, ...cells, ...marks }),
    suggestions: tree.suggestions.filter(([other]) => other !== number),
    disputes: tree.disputes.map((each) => (decides && each.word === number ? { ...each, open: false } : each)),
  };
}

function withNode(tree, { word, index, cells }) {
  const number = word ? numberOf(tree, word) : 0;
  if (word && !number) return null;
  const set = (node, isMeant) => (isMeant ? { ...node, ...cells } : node);
  return {
    ...tree,
    multiwords: tree.multiwords.map((token) => set(token, !index && token.first === number)),
    emptyNodes: tree.emptyNodes.map((node) => set(node, node.id === `${number}.${index}`)),
  };
}

function withWaiver(tree, { word, rule, reason }) {
  const number = numberOf(tree, word);
  const isMeant = (flag) => flag.word === number && flag.rule === rule;
  return { ...tree, flags: tree.flags.map((flag) => (isMeant(flag) ? { ...flag, waived: reason } : flag)) };
}

function withMark(tree, { attribute, word, last, spans }) {
  const [from, to] = [numberOf(tree, word), numberOf(tree, last)];
  const added = spans.map(([first, end, label]) => [numberOf(tree, first), numberOf(tree, end), label]);
  if (!from || !to || added.some(([first, end]) => !first || !end)) return null;
  const isApart = (first, end) => end < from || to < first;
  const marked = (each) => {
    const kept = each.spans.filter(([first, end]) => isApart(first, end));
    const byWord = ([first, end, label]) =>
      Array.from({ length: end - first + 1 }, (_, n) => [first + n, first + n, label]);
    return {
      ...each,
      spans: [...kept, ...(each.kind === "spans" ? added : added.flatMap(byWord))].sort(([a], [b]) => a - b),
    };
  };
  const decides = (each) => each.attribute === attribute && from <= each.first && each.last <= to;
  return {
    ...tree,
    attributes: tree.attributes.map((each) => (each.name === attribute ? marked(each) : each)),
    disputes: tree.disputes.map((each) => (decides(each) ? { ...each, open: false } : each)),
    // Only the server writes the cells.
    awaitsMisc: true,
  };
}

const unchanged = (tree) => tree;
const DRAWN = {
  set: withWord,
  set_node: withNode,
  waive: withWaiver,
  mark: withMark,
  submit: unchanged,
  skip: unchanged,
};

/** The tree after this change, or null where only the server can tell. */
export const withChange = (tree, change, rootRelation) => DRAWN[change.type]?.(tree, change, rootRelation) ?? null;

/** The anchors of the words whose head, relation or tag the model changed along with the user's own change. */
export function movedByModel(before, after, change) {
  if (!["set", "split", "merge", "adopt_tokens"].includes(change?.type)) return [];
  const headOf = (tree, word) => (word.head ? tree.words[word.head - 1].anchor : word.head);
  const isMoved = (word) => {
    const old = before.words[numberOf(before, word.anchor) - 1];
    if (!old || sameAnchor(word.anchor, change.word)) return false;
    const [was, now] = [headOf(before, old), headOf(after, word)];
    // The dependents of a split or merged word follow it.
    const followed = was && now && !numberOf(after, was) && was[0] < now[1] && now[0] < was[1];
    return !(sameAnchor(was, now) || followed) || old.deprel !== word.deprel || old.upos !== word.upos;
  };
  return after.words.filter(isMoved).map((word) => word.anchor);
}
