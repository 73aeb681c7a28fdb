// Edits wait here, in the browser's storage, until the server has confirmed them.
// Any page of the same user sends what is left. Each edit has an id, so sending it twice is harmless.

import { call, project, treePath, user } from "./api.js";

const PREFIX = `treecreeper:outbox:${user}:`;
const RETRY_MS = 1500;
// What the storage had no room for. Only this page can still send it.
const unstored = new Map();
let sending = false;
let lastTime = 0;

export const events = new EventTarget();
/** Why nothing gets through: "offline", "signed out", or null. */
export let trouble = null;

const announce = (name, detail) => events.dispatchEvent(new CustomEvent(name, { detail }));
const read = (key) => unstored.get(key) ?? JSON.parse(localStorage.getItem(key));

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

/** `kind` is "edits" or "comments", and `summary` names the entry for the user. */
export function add({ tweet, layer, kind, body, summary }) {
  lastTime = Math.max(lastTime + 1, Date.now());
  store({ key: `${PREFIX}${lastTime}:${body.id}`, project, tweet, layer, kind, body, summary });
  send();
}

/** Sends a held entry again, over the change that it conflicts with. */
export function insist(entry) {
  store({ ...entry, held: null, body: entry.kind === "edits" ? { ...entry.body, force: true } : entry.body });
  send();
}

export function discard(entry) {
  remove(entry);
  announce("dropped", { entry });
  send();
}

/** Edits of one tree go in order, so a held one holds up those after it. */
function nextToSend() {
  const blocked = new Set();
  return waiting().find((entry) => {
    const tree = `${entry.tweet} ${entry.layer}`;
    if (entry.held) blocked.add(tree);
    return !blocked.has(tree);
  });
}

export async function send() {
  announce("change");
  if (sending) return;
  sending = true;
  for (let entry = nextToSend(); entry; entry = nextToSend()) {
    const { status, data } = await call(
      `${treePath(entry.tweet, entry.layer, entry.project)}/${entry.kind}`,
      entry.body,
    );
    if (status === 401) trouble = "signed out";
    else trouble = status === 0 || status > 500 ? "offline" : null;
    if (trouble) {
      announce("change");
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    } else if (status === 200) {
      remove(entry);
      announce("confirmed", { entry, state: data });
    } else if (status === 400) {
      // Refused for what it is, such as a cycle: trying again cannot help.
      remove(entry);
      announce("dropped", { entry, reason: data.error });
    } else if (read(entry.key)) {
      store({ ...entry, held: data.error });
    }
    announce("change");
  }
  trouble = null;
  sending = false;
}

addEventListener("storage", () => announce("change"));
// Another tab may have been closed with edits unsent.
addEventListener("focus", send);
addEventListener("beforeunload", (event) => {
  if (unstored.size) event.preventDefault();
});
