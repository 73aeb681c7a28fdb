// The views beside the choices: table, CoNLL-U, history, comments, and the rest.

import { call, root, treePath } from "../api.js";
import { button, byId, hint, html, put } from "../dom.js";
import { ask } from "./dialogs.js";
import { savePng, saveSvg } from "./pictures.js";
import { currentWord, edit, editor, numberOf, remark, request, setup, update } from "./store.js";
import { tableView } from "./table.js";
import { isolated } from "./text.js";

// What has been typed and not sent outlives the drawing of the panel again, and a reload.
const draftKey = (name) => `treecreeper:draft:${editor.tree.tweet.id}:${editor.tree.layer}:${name}`;
const when = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

function draftArea(name, attributes, initial = "") {
  const key = draftKey(name);
  const oninput = ({ target }) => sessionStorage.setItem(key, target.value);
  return html("textarea", { name, oninput, ...attributes }, sessionStorage.getItem(key) ?? initial);
}

function conlluView() {
  const { conllu, editable, revision } = editor.tree;
  const key = draftKey("conllu");
  const forget = () => [key, `${key}:seen`].map((each) => sessionStorage.removeItem(each));
  if (sessionStorage.getItem(key)?.trim() === conllu.trim()) forget();
  const area = draftArea("conllu", { class: "code", rows: 13, spellcheck: "false", readonly: !editable, "aria-label": "CoNLL-U" }, conllu);
  // The text is an edit of the revision that typing began on, however the tree has moved since.
  area.addEventListener("input", () => sessionStorage.setItem(`${key}:seen`, sessionStorage.getItem(`${key}:seen`) ?? revision));
  const apply = () => edit({ type: "replace", conllu: area.value }, "CoNLL-U text", Number(sessionStorage.getItem(`${key}:seen`) ?? revision));
  const revert = () => {
    forget();
    area.value = conllu;
  };
  return [area, editable && html("div", { class: "row" }, button("Apply", apply), button("Revert", revert, { class: "quiet" }))];
}

function historyView() {
  const { tweet, layer, revision, editable } = editor.tree;
  const box = html("div", {}, hint(revision ? "Loading…" : "Nothing has been changed yet."));
  const entry = ({ number, action, author, at, changes }) => {
    const restore = () => edit({ type: "restore", revision: number }, `restore revision ${number}`);
    const title = html("span", { class: "grow" }, html("b", {}, `${number}. ${author}`), ` ${action.replaceAll("_", " ")} `, hint(when(at)));
    const heading = html("div", { class: "row compact" }, title, editable && number !== revision && button("Restore", restore));
    return html("div", { class: "entry" }, heading, changes.map((line) => html("p", { class: "hint" }, isolated(line))));
  };
  if (revision) call(`${treePath(tweet.id, layer)}/history`).then(({ data }) => put(box, data.revisions?.map(entry) ?? data.error));
  return box;
}

function composer(name, label, details, ...extras) {
  const area = draftArea(name, { rows: 1, maxlength: 5000, dir: "auto", placeholder: label, "aria-label": label });
  const send = () => {
    if (!area.value.trim()) return;
    sessionStorage.removeItem(draftKey(name));
    remark({ body: area.value, ...details() });
    area.value = "";
    area.blur();
  };
  area.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    event.stopPropagation();
    send();
  });
  return [area, html("div", { class: "row compact" }, button("Send", send), extras)];
}

function threadView({ id, word, needsRuling, resolved, comments }) {
  const number = word && numberOf(editor.tree, word);
  const subject = number ? ["On “", isolated(editor.tree.words[number - 1].form), "” "] : "On the tweet ";
  const mark = resolved ? html("span", { class: "tag" }, "resolved") : needsRuling && html("span", { class: "tag ready" }, "needs a ruling");
  const toggle = button(resolved ? "Reopen" : "Resolve", () => remark({ thread: id, resolved: !resolved }));
  return html(
    "div",
    { class: `entry ${resolved ? "resolved" : ""}` },
    html("p", {}, hint(subject), mark),
    comments.map(({ author, at, body }) => html("p", {}, html("b", {}, author), " ", hint(when(at)), "\n", html("bdi", {}, body))),
    composer(`reply-${id}`, "Reply", () => ({ thread: id }), toggle),
  );
}

function commentsView() {
  const [onWord, ruling] = [0, 1].map(() => html("input", { type: "checkbox" }));
  const details = () => ({ word: onWord.checked ? currentWord().anchor : null, needs_ruling: ruling.checked });
  const boxes = [
    html("label", { class: "check" }, onWord, " On the word “", isolated(currentWord().form), "”"),
    html("label", { class: "check" }, ruling, " Needs a ruling"),
  ];
  return [html("div", { class: "entry" }, composer("comment", "A new comment", details, boxes)), editor.tree.threads.map(threadView)];
}

function leadControls() {
  const { tweet } = editor.tree;
  const manage = (action, more) => request("manage", { action, seen: tweet.text, ...more });
  const reword = (action, question) => async () => {
    const text = await ask(question, action === "redact" ? "Redact" : "Correct", tweet.text);
    if (text) manage(action, { text });
  };
  const splits = ["train", "dev", "test"].map((split) => html("option", { selected: split === tweet.split }, split));
  return [
    button("Correct the text…", reword("correct", "The text as it should be. Every layer follows.")),
    button("Redact…", reword("redact", "The text without what must go. The old words also leave the history, for good.")),
    tweet.imported && button(`Cut before “${currentWord().form}”`, () => manage("cut", { offset: currentWord().anchor[0] })),
    tweet.imported && button("Join with the next unit", () => manage("join")),
    button(tweet.practice ? "Stop using for practice" : "Use for practice", () => manage("practice", { practice: !tweet.practice })),
    html("select", { "aria-label": "Split", onchange: ({ target }) => manage("move", { split: target.value }) }, splits),
    tweet.sourceId && hint(`Source id ${tweet.sourceId}`),
  ];
}

function moreView() {
  const { tree } = editor;
  const latex = html("a", { class: "button", href: `${root}${treePath(tree.tweet.id, tree.layer)}/tree.tex` }, "LaTeX");
  const section = (title, ...controls) => [html("p", { class: "hint" }, title), html("div", { class: "row compact" }, controls)];
  return [
    section("Save the tree as", button("SVG", () => saveSvg(tree)), button("PNG", () => savePng(tree)), latex),
    setup.may.manage && section("For the lead", leadControls()),
  ];
}

const PANELS = {
  table: ["Table", tableView],
  conllu: ["CoNLL-U", conlluView],
  history: ["History", historyView],
  comments: ["Comments", commentsView],
  more: ["Export and more", moreView],
};
let drawn = [];

/** Draws again only what has changed, and never under the user's fingers. */
function renderContent(name) {
  const panel = byId("panel");
  const key = [name, editor.saved, name === "comments" || name === "more" ? editor.cursor : null];
  if (key.every((item, index) => item === drawn[index])) return;
  const field = panel.contains(document.activeElement) && document.activeElement.matches("input, textarea") && document.activeElement;
  const sameTree = name === drawn[0] && editor.saved.tweet.id === drawn[1].tweet.id && editor.saved.layer === drawn[1].layer;
  if (field && sameTree) return;
  drawn = key;
  const content = put(html("div"), PANELS[name][1]());
  const [rows, oldRows] = [content, panel].map((each) => [...each.querySelectorAll("tr[data-id]")]);
  if (sameTree && rows.length && rows.length === oldRows.length && rows.every((row, i) => row.dataset.id === oldRows[i].dataset.id)) {
    // Laying out all the table's fields again would take longer than the rest of the page.
    rows.forEach((row, i) => row.dataset.shows === oldRows[i].dataset.shows || oldRows[i].replaceWith(row));
    return;
  }
  const scrollTop = sameTree ? panel.scrollTop : 0;
  put(panel, [...content.childNodes]).scrollTop = scrollTop;
}

export function renderPanel() {
  const name = Object.hasOwn(PANELS, editor.panel) ? editor.panel : "table";
  const open = editor.tree.threads.filter((thread) => !thread.resolved).length;
  const tabs = Object.entries(PANELS).map(([panel, [title]]) =>
    button(panel === "comments" && open ? `${title} (${open})` : title, () => update({ panel }), { "aria-current": panel === name }),
  );
  put(byId("panel-tabs"), tabs);
  renderContent(name);
  for (const row of byId("panel").querySelectorAll("tr[data-id]")) row.classList.toggle("current", row.dataset.id === String(editor.cursor));
}

// What was held back while a field had the focus is drawn once the focus has left the panel's fields.
byId("panel").addEventListener("focusout", ({ relatedTarget }) => {
  if (!byId("panel").contains(relatedTarget)) setTimeout(() => editor.tree && renderContent(drawn[0]));
});
