// The editor's state: the server's last answer, the edits on their way, and where the user is.

import { call, editorUrl, newId, project, treePath } from "../api.js";
import { byId } from "../dom.js";
import * as outbox from "../outbox.js";

export const setup = JSON.parse(byId("setup").textContent);
const TAB = newId();
const listeners = [];
let lastEditAt = performance.now();
// The next tweet, asked for ahead of time: a promise of the server's answer.
let upcoming = null;

export const editor = {
  /** The tree as the server last gave it, and as shown, with unconfirmed edits laid over it. */
  saved: null,
  tree: null,
  finished: false,
  /** The word that commands act on. While `armed`, the next word key names its head. */
  cursor: 1,
  armed: false,
  /** How many times ";" has been pressed. */
  page: 0,
  /** An open picker: { kind: "deprel" | "upos" | "split", ... }. */
  mode: null,
  /** The words that decoding again has just moved. */
  moved: new Set(),
  /** The dispute that the user went to, by its place; null for the first open one. */
  dispute: null,
  message: null,
  panel: location.hash.slice(1) || "table",
  showNames: false,
  decode: localStorage.getItem("treecreeper:decode") !== "off",
};

// An anchor is a word's [start, end] in the text. Unlike its number, it outlasts splits and merges of other words.
const sameAnchor = (a, b) => String(a) === String(b);
export const numberOf = (tree, anchor) => tree.words.findIndex((word) => sameAnchor(word.anchor, anchor)) + 1;
export const wordAt = (number) => editor.tree.words[number - 1];
export const currentWord = () => wordAt(editor.cursor);
export const numberAtOffset = (tree, offset) => tree.words.findIndex((word) => word.anchor[1] > offset) + 1;
const isOpen = (entry) => entry.tweet === editor.saved?.tweet.id && entry.layer === editor.saved.layer;
export const pending = () => outbox.waiting().filter(isOpen);

function isBelow(words, number, ancestor) {
  for (let at = number; at; at = words[at - 1].head) if (at === ancestor) return true;
  return false;
}

/** A simple change shows at once. All else waits for the server, where the rules of editing are. */
function preview(saved) {
  const tree = { ...saved, words: [...saved.words] };
  for (const { body, kind, held } of pending()) {
    if (kind !== "edits" || held || body.change.type !== "set") continue;
    const number = numberOf(tree, body.change.word);
    if (!number) continue;
    const { head: anchor, cells } = body.change;
    const word = tree.words[number - 1];
    let { head, deprel } = word;
    if (anchor) head = anchor === "root" ? 0 : numberOf(tree, anchor);
    tree.suggestions = tree.suggestions.filter(([other]) => other !== number);
    tree.disputes = tree.disputes.map((each) => (each.word === number ? { ...each, open: false } : each));
    if (isBelow(tree.words, head, number)) continue;
    const changed = [...word.changed, ...Object.keys(cells), ...(anchor ? ["head"] : [])];
    // The server chooses the relation to a new head.
    if (head !== word.head) deprel = head ? "…" : setup.scheme.root_relation;
    tree.words[number - 1] = { ...word, head, deprel, ...cells, changed, doubtful: false };
  }
  return tree;
}

export const onUpdate = (listener) => listeners.push(listener);

export function update(changes = {}) {
  Object.assign(editor, changes);
  editor.tree = editor.saved && preview(editor.saved);
  if (editor.tree) editor.cursor = Math.min(editor.cursor, editor.tree.words.length);
  for (const listener of listeners) listener();
}

export const READ_ONLY = "This tree is not yours to edit.";
export const complain = (text) => update({ message: text });

export function show(state, { remember = true } = {}) {
  lastEditAt = performance.now();
  if (state && remember) {
    history[editor.saved ? "pushState" : "replaceState"](null, "", editorUrl(state.tweet.id, state.layer));
  }
  const fresh = { cursor: 1, armed: false, page: 0, mode: null, moved: new Set(), dispute: null, message: null };
  update({ saved: state, finished: !state, ...fresh });
}

export async function open(tweet, layer, options) {
  const { status, data } = await call(treePath(tweet, layer));
  if (status === 200) show(data, options);
  else complain(data.error);
}

function receive(state, entry) {
  const before = editor.saved;
  if (state.tweet.id !== before?.tweet.id || state.layer !== before.layer || state.revision < before.revision) return;
  const change = entry?.body.change;
  const headOf = (tree, word) => (word.head ? tree.words[word.head - 1].anchor : word.head);
  const moved = state.words.flatMap((word, index) => {
    const old = before.words[numberOf(before, word.anchor) - 1];
    const byModel = change?.type === "set" && old && !sameAnchor(word.anchor, change.word);
    return byModel && !sameAnchor(headOf(before, old), headOf(state, word)) ? [index + 1] : [];
  });
  // The cursor stays on its word when others are split or merged.
  const [start] = before.words[editor.cursor - 1].anchor;
  const cursor = numberOf(state, currentWord().anchor) || numberAtOffset(state, start) || 1;
  update({ saved: state, cursor, moved: change ? new Set(moved) : editor.moved });
}

export async function refresh() {
  if (!editor.saved) return;
  const { status, data } = await call(treePath(editor.saved.tweet.id, editor.saved.layer));
  if (status === 200) receive(data);
}

function enqueue(kind, body, summary) {
  outbox.add({
    tweet: editor.saved.tweet.id,
    layer: editor.saved.layer,
    kind,
    body: { id: newId(), ...body },
    summary,
  });
  update({ armed: false, page: 0, mode: null, message: null });
}

/** `seen` is the revision that the change was made on, where that is not the latest. */
export function edit(change, summary, seen = editor.saved.revision) {
  const { editable, start } = editor.saved;
  if (!editable) return complain(READ_ONLY);
  const seconds = (performance.now() - lastEditAt) / 1000;
  lastEditAt = performance.now();
  enqueue("edits", { tab: TAB, seen, start, decode: editor.decode, seconds, change }, summary);
  fetchAhead();
}

export const remark = (said) => enqueue("comments", said, `comment: ${said.body ?? ""}`);

/** For the rare actions that need an answer at once, and are not queued. */
export async function request(action, body) {
  const { status, data } = await call(`${treePath(editor.saved.tweet.id, editor.saved.layer)}/${action}`, body);
  if (status === 200) show(data);
  else complain(data.error);
}

function askForNext() {
  const flow = setup.flow ?? (editor.saved.layer === setup.ownLayer ? "annotate" : "adjudicate");
  const unsent = outbox.waiting().filter((entry) => entry.project === project);
  const besides = [...new Set([editor.saved?.tweet.id, ...unsent.map((entry) => entry.tweet)].filter(Boolean))];
  return call(`/projects/${project}/next/${flow}`, { besides });
}

/** Asking reserves the next tweet, so it waits until the user is at work. */
function fetchAhead() {
  if (editor.saved) upcoming ??= askForNext();
}

export async function goToNext() {
  const from = editor.saved;
  let answer = await upcoming;
  upcoming = null;
  if (!answer?.data.state || answer.data.state.tweet.id === from?.tweet.id) answer = await askForNext();
  if (editor.saved?.tweet.id !== from?.tweet.id) return;
  if (answer.status !== 200) return complain(`${answer.data.error} Your work is kept. Press Enter to try again.`);
  show(answer.data.state);
  if (answer.data.state) requestAnimationFrame(() => setTimeout(fetchAhead));
}

export function forgetNext() {
  upcoming = null;
  setup.flow = null;
}

outbox.events.addEventListener("confirmed", ({ detail }) => receive(detail.state, detail.entry));
outbox.events.addEventListener("dropped", ({ detail }) => {
  if (detail.entry.tweet === editor.saved?.tweet.id) complain(detail.reason);
});
let lastHeld = "";
outbox.events.addEventListener("change", () => {
  // After a conflict, show what the other person did.
  const held = pending().find((entry) => entry.held)?.key ?? "";
  if (held && held !== lastHeld) refresh();
  lastHeld = held;
});
// Another tab has sent an edit, of its own or of this one.
addEventListener("storage", (event) => {
  if (!event.newValue && event.key?.includes(":outbox:") && isOpen(JSON.parse(event.oldValue))) refresh();
});
addEventListener("focus", refresh);
