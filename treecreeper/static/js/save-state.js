// Shows, on every page, whether all edits are saved, and asks about those that the server would not take.

import { editorUrl, root } from "./api.js";
import { button, byId, html, problem, put } from "./dom.js";
import * as outbox from "./outbox.js";

const refusals = new Map();
let isToldElsewhere = () => false;
let unsent = null;
let shown = "";
const link = (entry) => html("a", { href: editorUrl(entry.tweet, entry.layer, entry.project) }, `Tweet ${entry.tweet}`);

function heldNotice(entry) {
  return problem(
    link(entry),
    `: ${entry.held} Your edit (${entry.summary}) is kept here. `,
    button(entry.canForce ? "Apply mine" : "Try again", () => outbox.insist(entry)),
    " ",
    button("Discard mine", () => outbox.discard(entry)),
  );
}

function refusalNotice({ entry, reason }) {
  const dismiss = () => {
    refusals.delete(entry.key);
    render();
  };
  return problem(link(entry), `: ${reason} `, button("Dismiss", dismiss));
}

function status(entries) {
  if (!entries.length) return unsent ? `Not saved yet: ${unsent}` : byId("failure")?.hidden && "✓ All saved";
  const number = entries.filter((entry) => entry.body).length;
  const count = `${number} ${number === 1 ? "edit" : "edits"}`;
  if (outbox.trouble === "signed out") {
    return [
      number > 0 && `${count} kept here. `,
      html("a", { href: `${root}/sign-in`, target: "_blank" }, "Sign in again"),
    ];
  }
  if (outbox.trouble) return number ? `Offline: ${count} kept here` : "Offline";
  return entries.every((entry) => entry.held) ? `${count} not saved` : "Saving…";
}

function render() {
  const entries = outbox.waiting();
  const held = entries.filter((entry) => entry.held);
  const label = put(byId("save-state"), status(entries));
  label.classList.toggle("waiting", Boolean(entries.length ? outbox.trouble || held.length : unsent));
  label.dataset.waiting = entries.length;

  const notices = JSON.stringify([held, ...refusals.keys()]);
  if (notices === shown) return;
  shown = notices;
  put(byId("held"), held.map(heldNotice), [...refusals.values()].map(refusalNotice));
}

/** Names what the user has typed and not yet sent, or with null says that there is none. */
export function setUnsent(what) {
  unsent = what;
  render();
}

/** `tell` gets each refusal first. Where it returns true, it has told the user, and no notice is needed. */
export function onRefusal(tell) {
  isToldElsewhere = tell;
}

export function showSaveState() {
  outbox.events.addEventListener("change", render);
  outbox.events.addEventListener("dropped", ({ detail }) => {
    if (!isToldElsewhere(detail) && detail.entry.body) refusals.set(detail.entry.key, detail);
  });
  outbox.send();
}
