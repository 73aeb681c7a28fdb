// Edits wait here, in the browser's storage, until the server has confirmed them.
// Any page of the same user sends what is left. Each edit has an id, so sending it twice is harmless.
//
// The events are "change", "confirmed" { entry, state } and "dropped" { entry, reason }. All tabs get them.

import { call, newId, project, treePath, user } from "./api.js";

const PREFIX = `treecreeper:outbox:${user}:`;
const NEWS_KEY = `treecreeper:news:${user}`;
const NEWS_TIME_KEY = `treecreeper:news-time:${user}`;
const RETRY_MS = 1500;
// Sending these again cannot help: a bad edit, a tweet that is gone, a word that is gone, too much text.
const REFUSALS = [400, 404, 409, 413];
// These mean something else once an edit before them is missing.
const DEPENDENT = ["submit", "undo", "redo"];
// What the storage had no room for. Only this page can still send it.
const unstored = new Map();
let sending = false;
let lastTime = 0;

export const events = new EventTarget();
/** Why nothing gets through: "offline", "signed out", or null. */
export let trouble = null;

const announce = (name, detail) => events.dispatchEvent(new CustomEvent(name, { detail }));
const read = (key) => unstored.get(key) ?? JSON.parse(localStorage.getItem(key));
export const typeOf = (entry) => entry?.body?.change?.type;
/** Whether an answer may have come after the server made this page, and before the page could listen. */
export const missedNews = () => Number(localStorage.getItem(NEWS_TIME_KEY)) > performance.timeOrigin;

export function waiting() {
  const keys = new Set([...Object.keys(localStorage), ...unstored.keys()].filter((key) => key.startsWith(PREFIX)));
  return [...keys].sort().map(read).filter(Boolean);
}

function store(entry) {
  try {
    localStorage.setItem(entry.key, JSON.stringify(entry));
    unstored.delete(entry.key);
  } catch {
    unstored.set(entry.key, entry);
  }
}

function remove(entry) {
  localStorage.removeItem(entry.key);
  unstored.delete(entry.key);
}

/** The news goes through the storage, so that other tabs have it before they see the entry go. */
function settle(name, detail) {
  try {
    localStorage.setItem(NEWS_TIME_KEY, Date.now());
    localStorage.setItem(NEWS_KEY, JSON.stringify({ name, detail }));
    localStorage.removeItem(NEWS_KEY);
  } catch {
    // With the storage full, other tabs catch up when they get the focus.
  }
  remove(detail.entry);
  announce(name, detail);
}

/**
 * `kind` is "edits" or "comments", and `summary` names the entry for the user.
 * An `undrawn` edit is one that the editor cannot show until the server answers.
 */
export function add(entry) {
  lastTime = Math.max(lastTime + 1, Date.now());
  store({ key: `${PREFIX}${lastTime}:${newId()}`, project, ...entry });
  send();
}

/** Queues a fresh look at a tree that may differ from the screen. Until it comes, not all counts as saved. */
export function recheck({ tweet, layer, project: projectId = project }) {
  add({ project: projectId, tweet, layer, summary: "refresh", undrawn: true });
}

/** Sends a held entry again, over the change that it conflicts with if that is what holds it. */
export function insist(entry) {
  store({ ...entry, held: null, body: entry.canForce ? { ...entry.body, force: true } : entry.body });
  send();
}

export function discard(entry) {
  remove(entry);
  send();
}

/** Drops what was meant to follow this entry, and returns a sentence about each. */
function stopDependents(entry) {
  const behind = waiting().filter(
    (other) => other.key > entry.key && other.tweet === entry.tweet && other.layer === entry.layer,
  );
  const stopped = behind.filter((other) => DEPENDENT.includes(typeOf(other)));
  stopped.forEach(remove);
  return stopped.map((other) => ` The “${other.summary}” after it was stopped.`).join("");
}

function drop(entry, reason, verdict = "was not done") {
  settle("dropped", { entry, reason: `“${entry.summary}” ${verdict}. ${reason}${stopDependents(entry)}` });
}

/** An edit that is not on the screen must not happen later, behind the user's back. */
function withdrawUndrawn(reason) {
  for (const entry of waiting()) {
    if (!entry.undrawn || !entry.body || entry.held || !read(entry.key)) continue;
    // The edit may have arrived, and only its answer been lost.
    recheck(entry);
    drop(entry, `${reason} Once the line is back, the screen shows whether it got through.`, "was not confirmed");
  }
}

function takeAnswer(entry, { status, data }) {
  if (status === 200) return settle("confirmed", { entry, state: data });
  // Another tab has dealt with it.
  if (!read(entry.key)) return;
  if (!entry.body) return settle("dropped", { entry, reason: data.error });
  // Each of these means that the screen is behind.
  if (status === 409 || status === 404 || typeOf(entry) === "submit") recheck(entry);
  if (REFUSALS.includes(status) && !data.canForce) drop(entry, data.error);
  else store({ ...entry, held: data.error + stopDependents(entry), canForce: data.canForce });
}

function troubleOf(status) {
  if (status === 401) return "signed out";
  return status === 0 || status === 429 || status > 500 ? "offline" : null;
}

const nextToSend = () => waiting().find((entry) => !entry.held);

export async function send() {
  announce("change");
  if (sending) return;
  sending = true;
  for (let entry = nextToSend(); entry; entry = nextToSend()) {
    const tree = treePath(entry.tweet, entry.layer, entry.project);
    const answer = await call(entry.body ? `${tree}/${entry.kind}` : tree, entry.body);
    trouble = troubleOf(answer.status);
    if (!trouble) takeAnswer(entry, answer);
    // After a time-out the server may still be at work on the edit, so it is too late to withdraw it.
    else if (!answer.timedOut) withdrawUndrawn(answer.data.error);
    announce("change");
    if (trouble) await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
  trouble = null;
  sending = false;
}

addEventListener("storage", ({ key, newValue }) => {
  if (key !== NEWS_KEY || !newValue) return announce("change");
  const { name, detail } = JSON.parse(newValue);
  if (name === "confirmed") trouble = null;
  announce(name, detail);
});
// Another tab may have been closed with edits unsent.
addEventListener("focus", send);
addEventListener("beforeunload", (event) => {
  if (unstored.size) event.preventDefault();
});
