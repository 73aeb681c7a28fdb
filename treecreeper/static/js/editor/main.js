// The editor's page: draws the state whenever it changes.

import { button, byId, html, kbd, put, tag } from "../dom.js";
import * as outbox from "../outbox.js";
import { setUnsent } from "../save-state.js";
import * as act from "./actions.js";
import { choicesView } from "./choices.js";
import { draw } from "./drawing.js";
import { flagsView } from "./flags.js";
import { forgetNext, goToNext } from "./handing-in.js";
import { COMMANDS, onKey } from "./keyboard.js";
import { listenToMouse } from "./mouse.js";
import { renderPanel } from "./panels.js";
import { numberAtOffset, numberOf } from "./preview.js";
import { isReviewable, reviewButtons } from "./review.js";
import { rowsOf } from "./rows.js";
import { build } from "./shapes.js";
import { addressOf, editor, firstUndrawn, onUpdate, open, setup, show } from "./store.js";
import { isTypingInCell } from "./table.js";
import { isolated, paragraph } from "./text.js";
import { unsentText } from "./typed.js";
import { followCursor, roomToDraw, showTree, watchViewport } from "./viewport.js";
import { listedForms, listView } from "./work-list.js";

const STATE_MARKS = { submitted: "✓ ", draft: "✎ ", skipped: "↷ " };
const LONG_TEXT = 160;

function commandButtons(where) {
  const offered = COMMANDS.filter(
    ({ place, key }) =>
      place === where && (editor.tree.editable || key === "?" || where === "list" || where === "zoom"),
  );
  return offered.map(({ key, shown, label, help, run }) =>
    button([label, kbd(shown ?? key)], () => run(), { title: help, class: key === "Enter" && "primary" }),
  );
}

const shown = {};
/** Whether what a part of the page shows has changed since it was last asked. */
function hasChanged(part, ...values) {
  const before = shown[part];
  shown[part] = JSON.stringify(values);
  return shown[part] !== before;
}

function renderHeading({ tweet, layer, layers, state, editable }) {
  // A click is lost on a button that is replaced while it is pressed.
  if (hasChanged("actions", editable, isReviewable(editor.tree))) {
    put(byId("main-actions"), reviewButtons(), commandButtons("main"));
    put(byId("zoom"), commandButtons("zoom"));
  }
  if (hasChanged("list", editor.place, listedForms())) {
    put(byId("list"), listView(commandButtons("list"))).hidden = !editor.place;
  }
  if (!hasChanged("heading", tweet, layer, layers, state)) return;
  const marks = [
    html("bdi", { class: "tag", title: "sent_id" }, tweet.sentId),
    tag(tweet.practice ? "practice" : tweet.status, tweet.status),
    tweet.unaided && tag("no pre-annotation"),
  ];
  put(byId("title"), `Tweet ${tweet.id}`, marks, state === "skipped" && tag("skipped"));
  const tabs = layers.map((each) =>
    html(
      "a",
      { href: addressOf(tweet.id, each.layer), "aria-current": each.layer === layer && "page" },
      STATE_MARKS[each.state],
      each.title,
    ),
  );
  put(byId("layers"), tabs);
}

function feedbackView({ scores: { upos, uas, las }, differences, gold }, width) {
  const verdict = differences.length
    ? `Against gold: UPOS ${upos}, UAS ${uas}, LAS ${las}. From yours to gold, which is drawn first:`
    : "Your tree is the same as the gold one.";
  const items = differences.map((line) => html("li", {}, isolated(line)));
  const notice = html("div", { class: "notice" }, verdict, html("ul", {}, items));
  return [notice, differences.length > 0 && build(draw(gold, { width, plain: true }))];
}

function statusNote(tree, movedCount) {
  const undrawn = firstUndrawn();
  if (undrawn) return `Waiting for the server to answer “${undrawn.summary}”…`;
  if (editor.leaving) return "Handing in…";
  return [
    movedCount > 0 && `The model changed ${movedCount} more (↻). Undo takes it all back. `,
    tree.lapsed &&
      "This tree is a draft again, as an edit left an error or a gap in it. Mend that, and submit it again.",
  ];
}

function renderStage(tree, width) {
  const { tweet, note, state, feedback } = tree;
  const noted =
    note && html("p", { class: "notice" }, state === "skipped" ? "Skipped: " : "Returned: ", isolated(note));
  const context = tweet.context.map(({ kind, text }) =>
    paragraph(text, { class: "hint", "data-kind": kind === "reply" ? "Replies to" : "Quotes" }),
  );
  if (hasChanged("post", tweet, note, state, feedback, width)) {
    put(byId("post"), context, paragraph(tweet.text), noted, feedback && feedbackView(feedback, width));
  }
  const dispute = !editor.mode && act.currentDispute();
  const { cursor, armed } = editor;
  const moved = new Set(editor.moved.map((anchor) => numberOf(tree, anchor)).filter(Boolean));
  byId("post").classList.toggle("long", tweet.text.length > LONG_TEXT);
  const view = { cursor, armed, moved, rows: rowsOf(tree), rivals: dispute?.word ? dispute : null };
  showTree(tree, view);
  put(byId("message"), editor.message || statusNote(tree, moved.size));
  byId("message").className = editor.message ? "problem" : "";
}

function renderWordTools({ guided, editable }) {
  put(byId("choices"), choicesView());
  put(byId("flags"), flagsView());
  if (!hasChanged("tools", guided, editable, editor.decode)) return;
  const box = html("input", { type: "checkbox", checked: editor.decode, onchange: act.toggleDecoding });
  const decoding = guided && editable && html("label", { class: "check hint" }, box, " Let the model mend the rest");
  put(byId("word-actions"), commandButtons("word"), decoding);
}

function renderUnsent() {
  setUnsent(isTypingInCell() ? "a cell" : editor.tree && unsentText()?.what);
}

function render() {
  const { tree, finished } = editor;
  const lastTweet = byId("editor").dataset.tweet;
  const isNew = lastTweet && lastTweet !== String(tree?.tweet.id);
  byId("finished").hidden = !finished;
  byId("editor").hidden = !tree;
  byId("editor").dataset.tweet = tree?.tweet.id ?? "";
  const failure = !tree && editor.message;
  put(byId("failure"), failure).hidden = !failure;
  renderUnsent();
  if (!tree) return;
  const dispute = !editor.armed && !editor.mode && act.currentDispute();
  if (dispute) editor.cursor = dispute.word ?? numberAtOffset(tree, dispute.start);
  renderHeading(tree);
  renderStage(tree, roomToDraw().width);
  renderWordTools(tree);
  // A new tweet's tree comes first, and its table a frame later.
  if (isNew) requestAnimationFrame(() => setTimeout(() => editor.tree && renderPanel()));
  else renderPanel();
  // Scrolling needs the page laid out, so it comes after all changes.
  byId("choices").querySelector(".option[aria-current]")?.scrollIntoView({ block: "nearest" });
  followCursor();
}

onUpdate(render);
listenToMouse();
addEventListener("keydown", onKey);
watchViewport();
byId("panel").addEventListener("input", renderUnsent);
// A clicked control gives the keys back to the tree. It does so first, or a dialog would return the focus to it.
const blurClicked = ({ target, detail: clicks }) => clicks && target.closest("button, [type=checkbox]")?.blur();
addEventListener("click", blurClicked, { capture: true });
addEventListener("popstate", () => {
  const tweet = location.pathname.match(/tweets\/(\d+)$/)?.[1];
  // The server knows the place in the list.
  if (editor.place && Number(tweet) !== editor.saved?.tweet.id) return location.reload();
  forgetNext();
  if (tweet) open(tweet, new URLSearchParams(location.search).get("layer"), { remember: false });
});
if (setup.state) show(setup.state, { word: setup.words[0] });
else goToNext();
if (setup.state && outbox.missedNews()) outbox.recheck({ tweet: setup.state.tweet.id, layer: setup.state.layer });
