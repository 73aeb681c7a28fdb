// The editor's state: the server's last answer, the edits on their way, and where the user is.

import { call, editorUrl, newId, treePath } from "../api.js";
import { byId } from "../dom.js";
import * as outbox from "../outbox.js";
import { onRefusal } from "../save-state.js";
import { movedByModel, numberAtOffset, numberOf, withChange } from "./preview.js";

export const setup = JSON.parse(byId("setup").textContent);
export const COLUMNS = ["form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"];
/** How the keys of typed and unsent text begin, in the session's storage. */
export const DRAFTS = "treecreeper:draft:";
const TAB = newId();
const listeners = [];
let lastEditAt = performance.now();
/** The latest answer about each tree, from any tab. An answer that was fetched earlier may be behind it. */
export const heard = new Map();

export const editor = {
  /** The tree as the server last gave it, and as shown, with unconfirmed edits laid over it. */
  saved: null,
  tree: null,
  finished: false,
  /** Where the tweet stands in the work list that the user is going through, if any. */
  place: setup.place ?? null,
  /** The word that commands act on. While `armed`, the next word key names its head. */
  cursor: 1,
  armed: false,
  /** How many times ";" has been pressed. */
  page: 0,
  /** An open picker: { kind: "deprel" | "upos" | "split", ... }. */
  mode: null,
  /** The anchors of the words that the model has changed since the user's last edit. */
  moved: [],
  /** The dispute that the user went to, by its place; null for the first open one. */
  dispute: null,
  message: null,
  /** The user is done with this tweet and waits for the next. An edit or a refusal ends that. */
  leaving: false,
  /** It was submitted or skipped here and is still on the screen, so Enter only goes on. */
  handedIn: false,
  /** A typed cell was refused, and Submit has not yet said so. */
  cellRefused: false,
  panel: location.hash.slice(1) || "table",
  showNames: false,
  decode: localStorage.getItem("treecreeper:decode") !== "off",
};

export const wordAt = (number) => editor.tree.words[number - 1];
export const currentWord = () => wordAt(editor.cursor);
export const nameOfTree = (state) => state && `${state.tweet.id}:${state.layer}`;
export const isOpen = (entry) => entry.tweet === editor.saved?.tweet.id && entry.layer === editor.saved.layer;
export const pending = () => outbox.waiting().filter(isOpen);
export const firstUndrawn = () => pending().find((entry) => entry.undrawn && !entry.held);
export const rivalRevisions = () => Object.fromEntries(editor.tree.rivals.map(({ id, revision }) => [id, revision]));
const drawn = (tree, change) => withChange(tree, change, setup.scheme.root_relation);

function preview(saved) {
  const edits = pending().filter((entry) => entry.kind === "edits" && !entry.held);
  return edits.reduce((tree, entry) => drawn(tree, entry.body.change) ?? tree, saved);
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

export function newest(state) {
  const other = heard.get(nameOfTree(state));
  return other && other.revision > state.revision ? other : state;
}

/** Another tree of a listed tweet is still in the list. */
export function addressOf(tweet, layer) {
  return editorUrl(tweet, layer) + (editor.place?.tweet === tweet ? `&list=${editor.place.list}` : "");
}

/** The word may have been split or merged since it was noted. */
export const numberNear = (tree, anchor) => numberOf(tree, anchor) || numberAtOffset(tree, anchor[0]) || 1;

/** `word` is the anchor of the word to begin at. */
export function show(state, { remember = true, word = null } = {}) {
  // A cell that is being typed belongs to the tree that goes.
  document.activeElement.closest("td input")?.blur();
  lastEditAt = performance.now();
  if (state && remember) {
    history[editor.saved ? "pushState" : "replaceState"](null, "", addressOf(state.tweet.id, state.layer));
  }
  const cursor = word ? numberNear(newest(state), word) : 1;
  const dispute = word ? state.disputes.findIndex((each) => each.word === cursor) : -1;
  const fresh = { cursor, armed: false, page: 0, mode: null, moved: [], message: null };
  Object.assign(editor, { handedIn: false, cellRefused: false });
  editor.dispute = dispute < 0 ? null : dispute;
  update({ saved: state && newest(state), finished: !state, leaving: false, ...fresh });
}

export async function open(tweet, layer, options) {
  const { status, data } = await call(treePath(tweet, layer));
  if (status === 200) show(data, options);
  else complain(data.error);
}

function receive(state, change) {
  const before = editor.saved;
  if (nameOfTree(state) !== nameOfTree(before) || state.revision < before.revision) return;
  state.settledSplits ??= before.settledSplits;
  // The cursor stays on its word when others are split or merged.
  const { anchor } = currentWord();
  const sameWord = numberOf(state, anchor);
  const cursor = numberNear(state, anchor);
  const mode = sameWord || editor.mode?.kind !== "split" ? editor.mode : null;
  update({ saved: state, cursor, mode, moved: [...editor.moved, ...movedByModel(before, state, change)] });
}

/** Drops what this browser keeps of a tweet whose text is gone. */
export function forgetTweet(id) {
  for (const entry of outbox.waiting()) if (entry.tweet === id) outbox.discard(entry);
  for (const key of Object.keys(sessionStorage)) if (key.startsWith(`${DRAFTS}${id}:`)) sessionStorage.removeItem(key);
  heard.clear();
}

function close(message) {
  forgetTweet(editor.saved.tweet.id);
  update({ saved: null, message });
}

export async function refresh() {
  const { saved } = editor;
  if (!saved) return;
  const { status, data } = await call(treePath(saved.tweet.id, saved.layer));
  // An answer that came meanwhile may be newer at the same revision, as comments have none.
  if (editor.saved !== saved && data.revision === editor.saved?.revision) return;
  if (status === 200 && JSON.stringify(data) !== JSON.stringify(editor.saved)) receive(data);
  if (status === 404 && editor.saved === saved) close(data.error);
}

function enqueue(kind, body, details) {
  const { tweet, layer } = editor.saved;
  Object.assign(editor, { armed: false, page: 0, mode: null, message: null, leaving: false, cellRefused: false });
  if (kind === "edits") editor.handedIn = ["submit", "skip"].includes(body.change.type);
  outbox.add({ tweet: tweet.id, layer, kind, body: { id: newId(), ...body }, ...details });
}

/** Why an edit that cannot be drawn at once is not taken now, if it is not. */
function obstacle() {
  if (outbox.trouble) return "It needs the server, which cannot be reached.";
  const earlier = firstUndrawn();
  return earlier && `The server has not yet answered “${earlier.summary}”.`;
}

/** `seen` is the revision that the change was made on, where that is not the latest. */
export function edit(change, summary, seen = editor.saved.revision) {
  const { editable, start } = editor.saved;
  if (!editable) return complain(READ_ONLY);
  const undrawn = !drawn(editor.tree, change);
  if (undrawn && obstacle()) return update({ message: `“${summary}” was not taken. ${obstacle()}`, mode: null });
  const seconds = (performance.now() - lastEditAt) / 1000;
  lastEditAt = performance.now();
  if (change.type !== "submit") editor.moved = [];
  const body = { tab: TAB, seen, start, decode: editor.decode, seconds, reviewed: rivalRevisions(), change };
  enqueue("edits", body, { summary, undrawn });
}

export const remark = (said) => enqueue("comments", said, { summary: `comment: ${said.body ?? ""}` });

/** For the rare actions that need an answer at once, and are not queued. Resolves to the answer, or to null. */
export async function request(action, body) {
  const { tweet, layer } = editor.saved;
  const { status, data } = await call(`${treePath(tweet.id, layer)}/${action}`, body);
  if (status === 200) return data;
  outbox.recheck({ tweet: tweet.id, layer });
  complain(data.error);
  return null;
}

export async function requestAndShow(action, body) {
  const state = await request(action, body);
  if (state) show(state);
}

outbox.events.addEventListener("confirmed", ({ detail: { entry, state } }) => {
  heard.set(nameOfTree(state), newest(state));
  receive(state, entry.body?.change);
});

onRefusal(({ entry, reason }) => {
  if (!isOpen(entry)) return false;
  if (entry.body) update({ message: reason, leaving: false, handedIn: false });
  else close(reason);
  // The next key clears the message, so a user who has gone on gets a notice that stays.
  return !pending().some((other) => other.body && other.key !== entry.key) && !editor.armed && !editor.mode;
});

let lastPending = "[]";
outbox.events.addEventListener("change", () => {
  const entries = pending();
  const now = JSON.stringify(entries.map((entry) => [entry.key, entry.held]));
  if (now === lastPending) return;
  lastPending = now;
  const isHeld = entries.some((entry) => entry.held);
  update({ leaving: editor.leaving && !isHeld, handedIn: editor.handedIn && !isHeld });
});
addEventListener("focus", refresh);
