// Submitting, skipping, and going on to the next tweet.

import { call, project } from "../api.js";
import { byId } from "../dom.js";
import * as outbox from "../outbox.js";
import { openPanel } from "./actions.js";
import { ask, dialogIsOpen } from "./dialogs.js";
import { UNCHOSEN } from "./preview.js";
import {
  COLUMNS,
  complain,
  edit,
  editor,
  firstUndrawn,
  heard,
  isOpen,
  nameOfTree,
  newest,
  pending,
  READ_ONLY,
  refresh,
  rivalRevisions,
  setup,
  show,
  update,
} from "./store.js";
import { unsentText } from "./typed.js";
import { askForStep, showStep } from "./work-list.js";

// Nobody has read a tweet that came up this short a time ago. An Enter then is a second press on the one before.
const GLANCE_MS = 300;
// The next tweet, asked for ahead of time: a promise of the server's answer.
let upcoming = null;

const handsIn = (entry) => ["submit", "skip"].includes(outbox.typeOf(entry));
const isFinished = ({ state, tweet }) => state === "submitted" && tweet.status !== "reopened";
const isTyping = () => dialogIsOpen() || document.activeElement.matches("#panel :is(td input, textarea)");

function askForNext() {
  const flow = setup.flow ?? (editor.saved?.layer === setup.ownLayer ? "annotate" : "adjudicate");
  const unsent = outbox.waiting().filter((entry) => entry.project === project);
  const besides = new Set([editor.saved?.tweet.id, ...unsent.map((entry) => entry.tweet)].filter(Boolean));
  heard.clear();
  return call(`/projects/${project}/next/${flow}`, { besides: [...besides] });
}

/** Asking reserves the next tweet, so it waits until the user is at work. */
function fetchAhead() {
  if (editor.saved && !editor.place) upcoming ??= askForNext();
}

/** A tweet that was fetched ahead is of no use once another tab has handed it in. */
function isStillToDo(state) {
  return state && state.tweet.id !== editor.saved?.tweet.id && newest(state).state === state.state;
}

function markAsJustShown() {
  const { dataset } = byId("editor");
  dataset.justShown = "";
  setTimeout(() => delete dataset.justShown, GLANCE_MS);
}

/** `step` is "previous", "next", or "done", which also ticks the tweet. */
async function moveInList(step) {
  const from = nameOfTree(editor.saved);
  const { status, data } = await askForStep(step);
  if (nameOfTree(editor.saved) !== from || (step === "done" && !editor.leaving)) return;
  if (status !== 200) return update({ leaving: false, message: `${data.error} Your work is kept. Try again.` });
  if (isTyping()) return update({ leaving: false });
  if (!data.state && step === "previous") return complain("This is the first of the list.");
  showStep(data);
  markAsJustShown();
}

/** Leaves the tree as it is, whatever its state. */
export function passOver(step) {
  if (!editor.place) return complain("This tweet was not opened from a work list.");
  if (!pointAtLooseEnd()) moveInList(step);
}

export async function goToNext() {
  const from = nameOfTree(editor.saved);
  editor.leaving = true;
  if (editor.place) return from && moveInList("done");
  const ahead = upcoming;
  let answer = await ahead;
  if (!isStillToDo(answer?.data.state) && nameOfTree(editor.saved) === from) {
    if (!upcoming || upcoming === ahead) upcoming = askForNext();
    answer = await upcoming;
  }
  if (!editor.leaving || nameOfTree(editor.saved) !== from) return;
  if (answer.status !== 200) return complain(`${answer.data.error} Your work is kept. Press Enter to try again.`);
  if (isTyping()) return update({ leaving: false, message: "This tweet is handed in. Press Enter for the next." });
  upcoming = null;
  show(answer.data.state);
  if (!from) return;
  markAsJustShown();
  requestAnimationFrame(() =>
    setTimeout(() => {
      // It may have been changed from elsewhere since it was fetched.
      refresh();
      fetchAhead();
    }),
  );
}

export function forgetNext() {
  upcoming = null;
  setup.flow = null;
}

/** Points at what the screen shows to be missing, and returns whether there is any. */
function pointAtGap(tree) {
  if (tree.state !== "submitted" && tree.disputes.some((each) => each.open)) {
    update({ armed: false, dispute: null, message: "Decide the open disputes first: press the number of an option." });
    return true;
  }
  const blank = tree.words.findIndex((word) => word.head === null || word.deprel === "_" || word.upos === "_");
  // The flags are those of the saved tree. With edits on their way, only the server knows the errors.
  const error = !pending().length && tree.flags.find((flag) => flag.severity === "error" && !flag.waived);
  if (blank >= 0) {
    const message = `“${tree.words[blank].form}” still needs a head, a relation or a tag.`;
    update({ cursor: blank + 1, armed: true, message });
  } else if (error) {
    update({ cursor: error.word, armed: true, message: `${error.message} Correct it, or waive the flag with ".` });
  }
  return blank >= 0 || Boolean(error);
}

/** Points at what would be left behind, and returns whether there is any. */
function pointAtLooseEnd() {
  const unsent = unsentText();
  const held = pending().some((entry) => entry.held);
  const { cellRefused, message } = editor;
  if (cellRefused) {
    update({ cellRefused: false, message: `${message ?? "A cell was not saved."} Try again to go on without it.` });
  } else if (held) complain("First decide about the edit that is kept above.");
  else if (unsent) {
    openPanel(unsent.panel);
    complain(unsent.advice);
  }
  return cellRefused || held || Boolean(unsent);
}

/** A refusal is best told while the tweet is on the screen. It is likely on gold, which others change too. */
function leave(isBehindEdits) {
  if ((isBehindEdits || editor.tree.layer === "gold") && !outbox.trouble) editor.leaving = true;
  else goToNext();
}

export function submit() {
  const { tree } = editor;
  if (!tree) return goToNext();
  if (!tree.editable && !editor.place) return complain(READ_ONLY);
  if (pointAtLooseEnd()) return;
  const waiting = pending();
  if ("justShown" in byId("editor").dataset && !waiting.length) {
    return complain("This tweet has only just come up. Press Enter again to submit it.");
  }
  const isSkipped = editor.handedIn && tree.state === "skipped";
  const isDone = (isFinished(tree) || isSkipped) && !waiting.length;
  if (!tree.editable || isDone || handsIn(waiting.at(-1))) return goToNext();
  // A listed tree that was finished may keep other errors, so it is not submitted again. Its edits are waited for.
  if (editor.place && isFinished(editor.saved)) return update({ leaving: true });
  if (firstUndrawn() || tree.awaitsMisc || tree.words.some((word) => word.deprel === UNCHOSEN)) {
    return complain("Not submitted, as the screen still waits for the server. Look again, and then press Enter.");
  }
  if (pointAtGap(tree)) return;
  const nodes = [...tree.words, ...tree.multiwords, ...tree.emptyNodes];
  const shown = nodes.map((node) => COLUMNS.map((column) => node[column]));
  edit({ type: "submit", reviewed: rivalRevisions(), shown }, "submit");
  // A practice tweet stays, to show its feedback.
  if (tree.tweet.practice && tree.layer !== "gold") return;
  leave(waiting.length > 0);
}

export async function skip() {
  if (!editor.tree.editable) return complain(READ_ONLY);
  if (pointAtLooseEnd()) return;
  const from = nameOfTree(editor.tree);
  const reason = await ask("Why do you skip this tweet?", "Skip");
  if (!reason || nameOfTree(editor.tree) !== from) return;
  edit({ type: "skip", reason }, "skip");
  leave(false);
}

outbox.events.addEventListener("confirmed", ({ detail: { entry } }) => {
  if (!editor.leaving || !isOpen(entry)) return;
  const isLast = pending().every((other) => other.key === entry.key);
  if (handsIn(entry) || (editor.place && isLast && isFinished(editor.saved))) goToNext();
  else if (editor.place && isLast && editor.saved.lapsed) update({ leaving: false });
});
outbox.events.addEventListener("change", () => {
  if (pending().some((entry) => entry.kind === "edits")) fetchAhead();
});
