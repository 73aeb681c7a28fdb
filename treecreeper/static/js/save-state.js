// Shows, on every page, whether all edits are saved, and asks about those that the server would not take.

import { editorUrl, root } from "./api.js";
import { button, byId, html, problem, put } from "./dom.js";
import * as outbox from "./outbox.js";

const refusals = [];
let shown = "";
const link = (entry) => html("a", { href: editorUrl(entry.tweet, entry.layer, entry.project) }, `Tweet ${entry.tweet}`);

function heldNotice(entry) {
  return problem(
    link(entry),
    `: ${entry.held} Your edit (${entry.summary}) is kept here. `,
    button("Apply mine", () => outbox.insist(entry)),
    " ",
    button("Discard mine", () => outbox.discard(entry)),
  );
}

function render() {
  const entries = outbox.waiting();
  const held = entries.filter((entry) => entry.held);
  const count = `${entries.length} ${entries.length === 1 ? "edit" : "edits"}`;
  const label = byId("save-state");
  label.className = entries.length && (outbox.trouble || held.length) ? "waiting" : "";
  label.dataset.waiting = entries.length;
  if (!entries.length) put(label, byId("editor") && "✓ All saved");
  else if (outbox.trouble === "signed out")
    put(label, `${count} kept here. `, html("a", { href: `${root}/sign-in`, target: "_blank" }, "Sign in again"));
  else if (outbox.trouble) put(label, `Offline: ${count} kept here`);
  else put(label, held.length ? `${count} not saved` : "Saving…");

  const now = JSON.stringify([held, refusals]);
  if (now === shown) return;
  shown = now;
  const refused = refusals.map(({ entry, reason }) =>
    problem(link(entry), `: “${entry.summary}” was refused. ${reason}`),
  );
  put(byId("held"), held.map(heldNotice), refused);
}

export function showSaveState() {
  outbox.events.addEventListener("change", render);
  outbox.events.addEventListener("dropped", ({ detail }) => {
    // The editor tells of refusals on the tweet that it has open.
    if (detail.reason && byId("editor")?.dataset.tweet !== String(detail.entry.tweet)) refusals.push(detail);
  });
  outbox.send();
}
