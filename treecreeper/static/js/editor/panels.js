// The views beside the choices: table, CoNLL-U, history, comments, and the rest.

import { call, root, treePath } from "../api.js";
import { button, byId, compactRow, hint, hintLine, html, onEnter, put, tag } from "../dom.js";
import { conlluView, followText } from "./conllu.js";
import { askForPost, confirm, listOf, showDialog } from "./dialogs.js";
import { savePng, saveSvg } from "./pictures.js";
import { numberOf } from "./preview.js";
import {
  currentWord,
  edit,
  editor,
  forgetTweet,
  nameOfTree,
  remark,
  request,
  requestAndShow,
  setup,
  show,
  update,
  wordAt,
} from "./store.js";
import { followTable, tableView } from "./table.js";
import { isolated } from "./text.js";
import { forget, keptArea, keptBox } from "./typed.js";

const when = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

function historyView() {
  const { tweet, layer, revision, editable } = editor.tree;
  const box = html("div", {}, hint(revision ? "Loading…" : "Nothing has been changed yet."));
  const entry = ({ number, action, author, at, changes, note }) => {
    const restore = () => edit({ type: "restore", revision: number }, `restore revision ${number}`);
    const title = html(
      "span",
      { class: "grow" },
      html("b", {}, `${number}. ${author}`),
      ` ${action.replaceAll("_", " ")} `,
      hint(when(at)),
    );
    const heading = compactRow(title, editable && number !== revision && button("Restore", restore));
    const lines = [...changes, note && `Reason: ${note}`].map((line) => line && hintLine(isolated(line)));
    return html("div", { class: "entry" }, heading, lines);
  };
  if (revision)
    call(`${treePath(tweet.id, layer)}/history`).then(({ data }) => put(box, data.revisions?.map(entry) ?? data.error));
  return box;
}

function composer(name, label, details, ...extras) {
  const area = keptArea(name, { rows: 1, maxlength: 5000, dir: "auto", placeholder: label, "aria-label": label });
  const send = () => {
    if (!area.value.trim()) return;
    forget(name);
    remark({ body: area.value, ...details() });
    area.value = "";
    area.blur();
  };
  onEnter(area, send);
  return [area, compactRow(button("Send", send), extras)];
}

function threadView({ id, word, needsRuling, resolved, comments }) {
  const number = word && numberOf(editor.tree, word);
  const subject = number ? ["On “", isolated(wordAt(number).form), "” "] : "On the tweet ";
  const mark = resolved ? tag("resolved") : needsRuling && tag("needs a ruling", "ready");
  const toggle = button(resolved ? "Reopen" : "Resolve", () => remark({ thread: id, resolved: !resolved }));
  return html(
    "div",
    { class: `entry ${resolved ? "resolved" : ""}` },
    html("p", {}, hint(subject), mark),
    comments.map(({ author, at, body }) =>
      html("p", {}, html("b", {}, author), " ", hint(when(at)), "\n", html("bdi", {}, body)),
    ),
    composer(`reply-${id}`, "Reply", () => ({ thread: id }), toggle),
  );
}

function commentsView() {
  const onWord = keptBox("on-word");
  const ruling = keptBox("ruling");
  const { anchor, form } = currentWord();
  const details = () => {
    const marks = { word: onWord.checked ? anchor : null, needs_ruling: ruling.checked };
    forget("on-word", "ruling");
    onWord.checked = ruling.checked = false;
    return marks;
  };
  const boxes = [
    html("label", { class: "check" }, onWord, " On the word “", isolated(form), "”"),
    html("label", { class: "check" }, ruling, " Needs a ruling"),
  ];
  return [
    html("div", { class: "entry" }, composer("comment", "A new comment", details, boxes)),
    editor.tree.threads.map(threadView),
  ];
}

async function redact(tweet) {
  const question = "The text without what must go. The old words also leave the history, for good.";
  const text = await askForPost(question, "Preview", tweet.text);
  const plan = text && (await request("manage", { action: "preview_redaction", seen: tweet.text, text }));
  if (!plan || !(await confirm("Redact for good", html("h2", {}, "This cannot be undone"), listOf(plan.lines)))) return;
  const state = await request("manage", { action: "redact", seen: tweet.text, text, shown: plan.shown });
  if (!state) return;
  forgetTweet(tweet.id);
  show(state);
  showDialog(html("h2", {}, "Redacted"), listOf(state.redaction));
}

function leadControls() {
  const { tweet } = editor.tree;
  const manage = (action, more) => requestAndShow("manage", { action, seen: tweet.text, ...more });
  const correct = async () => {
    const text = await askForPost("The text as it should be. Every layer follows.", "Correct", tweet.text);
    if (text) manage("correct", { text });
  };
  const splits = ["train", "dev", "test"].map((split) => html("option", { selected: split === tweet.split }, split));
  return [
    button("Correct the text…", correct),
    button("Redact…", () => redact(tweet)),
    tweet.imported &&
      button(`Cut before “${currentWord().form}”`, () => manage("cut", { offset: currentWord().anchor[0] })),
    tweet.imported && button("Join with the next unit", () => manage("join")),
    button(tweet.practice ? "Stop using for practice" : "Use for practice", () =>
      manage("practice", { practice: !tweet.practice }),
    ),
    html(
      "select",
      { "aria-label": "Split", onchange: ({ target }) => manage("move", { split: target.value }) },
      splits,
    ),
    tweet.sourceId && hint(`Source id ${tweet.sourceId}`),
  ];
}

function moreView() {
  const { tree } = editor;
  const latex = html("a", { class: "button", href: `${root}${treePath(tree.tweet.id, tree.layer)}/tree.tex` }, "LaTeX");
  const section = (title, ...controls) => [hintLine(title), compactRow(controls)];
  return [
    section(
      "Save the tree as",
      button("SVG", () => saveSvg(tree)),
      button("PNG", () => savePng(tree)),
      latex,
    ),
    setup.may.manage && section("For the lead", leadControls()),
  ];
}

// A panel with `follow` is built once for a tree, and keeps itself up to date. The others are built anew.
const PANELS = {
  table: { title: "Table", view: tableView, follow: followTable },
  conllu: { title: "CoNLL-U", view: conlluView, follow: followText },
  history: { title: "History", view: historyView },
  comments: { title: "Comments", view: commentsView, namesWord: true },
  more: { title: "Export and more", view: moreView, namesWord: true },
};
let drawn = {};
let drawnTabs = "";

function renderContent(name) {
  const panel = byId("panel");
  const { view, follow, namesWord } = PANELS[name];
  const { saved } = editor;
  const cursor = namesWord && editor.cursor;
  const sameTree = name === drawn.name && nameOfTree(saved) === nameOfTree(drawn.saved);
  const isBehind = saved !== drawn.saved || cursor !== drawn.cursor;
  const isTyping = document.activeElement.matches("#panel textarea");
  if (!sameTree || (isBehind && !follow && !isTyping)) {
    drawn = { name, saved, cursor };
    const scrollTop = sameTree ? panel.scrollTop : 0;
    put(panel, view()).scrollTop = scrollTop;
  }
  follow?.();
}

/** Only when they change, as a click is lost on a button that is replaced while it is pressed. */
function renderTabs(name) {
  const open = editor.tree.threads.filter((thread) => !thread.resolved).length;
  if (drawnTabs === `${name} ${open}`) return;
  drawnTabs = `${name} ${open}`;
  const tabs = Object.entries(PANELS).map(([panel, { title }]) =>
    button(panel === "comments" && open ? `${title} (${open})` : title, () => update({ panel }), {
      "aria-current": panel === name,
    }),
  );
  put(byId("panel-tabs"), tabs);
}

export function renderPanel() {
  const name = Object.hasOwn(PANELS, editor.panel) ? editor.panel : "table";
  renderTabs(name);
  renderContent(name);
}

// What was held back while a field had the focus is drawn once the focus has left the panel.
byId("panel").addEventListener("focusout", ({ relatedTarget }) => {
  if (!byId("panel").contains(relatedTarget)) setTimeout(() => editor.tree && renderPanel());
});
