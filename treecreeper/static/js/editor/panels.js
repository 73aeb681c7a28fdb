// The views beside the choices: table, CoNLL-U, history, comments, and the rest.

import { call, root, treePath } from "../api.js";
import { button, byId, compactRow, hint, hintLine, html, onEnter, put, tag } from "../dom.js";
import { ask } from "./dialogs.js";
import { savePng, saveSvg } from "./pictures.js";
import { currentWord, edit, editor, numberOf, remark, request, setup, update, wordAt } from "./store.js";
import { tableView } from "./table.js";
import { isolated } from "./text.js";

// Unsent text is kept in the session's storage, so that it survives a redraw or a reload.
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
  const seenKey = `${key}:seen`;
  const forget = () => [key, seenKey].forEach((each) => sessionStorage.removeItem(each));
  if (sessionStorage.getItem(key)?.trim() === conllu.trim()) forget();
  const area = draftArea(
    "conllu",
    { class: "code", rows: 13, spellcheck: "false", readonly: !editable, "aria-label": "CoNLL-U" },
    conllu,
  );
  // The text is an edit of the revision that typing began on, however the tree has moved since.
  const seen = () => Number(sessionStorage.getItem(seenKey) ?? revision);
  area.addEventListener("input", () => sessionStorage.setItem(seenKey, seen()));
  const apply = () => edit({ type: "replace", conllu: area.value }, "CoNLL-U text", seen());
  const revert = () => {
    forget();
    area.value = conllu;
  };
  return [
    area,
    editable && html("div", { class: "row" }, button("Apply", apply), button("Revert", revert, { class: "quiet" })),
  ];
}

function historyView() {
  const { tweet, layer, revision, editable } = editor.tree;
  const box = html("div", {}, hint(revision ? "Loading…" : "Nothing has been changed yet."));
  const entry = ({ number, action, author, at, changes }) => {
    const restore = () => edit({ type: "restore", revision: number }, `restore revision ${number}`);
    const title = html(
      "span",
      { class: "grow" },
      html("b", {}, `${number}. ${author}`),
      ` ${action.replaceAll("_", " ")} `,
      hint(when(at)),
    );
    const heading = compactRow(title, editable && number !== revision && button("Restore", restore));
    const lines = changes.map((line) => hintLine(isolated(line)));
    return html("div", { class: "entry" }, heading, lines);
  };
  if (revision)
    call(`${treePath(tweet.id, layer)}/history`).then(({ data }) => put(box, data.revisions?.map(entry) ?? data.error));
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
  const onWord = html("input", { type: "checkbox" });
  const ruling = html("input", { type: "checkbox" });
  const details = () => ({ word: onWord.checked ? currentWord().anchor : null, needs_ruling: ruling.checked });
  const boxes = [
    html("label", { class: "check" }, onWord, " On the word “", isolated(currentWord().form), "”"),
    html("label", { class: "check" }, ruling, " Needs a ruling"),
  ];
  return [
    html("div", { class: "entry" }, composer("comment", "A new comment", details, boxes)),
    editor.tree.threads.map(threadView),
  ];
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
    button(
      "Redact…",
      reword("redact", "The text without what must go. The old words also leave the history, for good."),
    ),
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

const PANELS = {
  table: { title: "Table", view: tableView },
  conllu: { title: "CoNLL-U", view: conlluView },
  history: { title: "History", view: historyView },
  comments: { title: "Comments", view: commentsView },
  more: { title: "Export and more", view: moreView },
};
let drawn = {};
const rowsOf = (element) => [...element.querySelectorAll("tr[data-id]")];
const idsOf = (rows) => rows.map((row) => row.dataset.id).join();

/** Draws only what has changed, and not while the user types in one of the panel's fields. */
function renderContent(name) {
  const panel = byId("panel");
  const { saved } = editor;
  const cursor = name === "comments" || name === "more" ? editor.cursor : null;
  if (name === drawn.name && saved === drawn.saved && cursor === drawn.cursor) return;
  const typing = document.activeElement.matches("#panel :is(input, textarea)");
  const sameTree = name === drawn.name && saved.tweet.id === drawn.saved.tweet.id && saved.layer === drawn.saved.layer;
  if (typing && sameTree) return;
  drawn = { name, saved, cursor };
  const content = put(html("div"), PANELS[name].view());
  const rows = rowsOf(content);
  const oldRows = rowsOf(panel);
  if (sameTree && rows.length && idsOf(rows) === idsOf(oldRows)) {
    // Laying out all the table's fields again would take longer than the rest of the page.
    rows.forEach((row, index) => {
      if (row.dataset.shows !== oldRows[index].dataset.shows) oldRows[index].replaceWith(row);
    });
    rows.forEach((row, i) => row.dataset.shows === oldRows[i].dataset.shows || oldRows[i].replaceWith(row));
    return;
  }
  const scrollTop = sameTree ? panel.scrollTop : 0;
  put(panel, [...content.childNodes]).scrollTop = scrollTop;
}

export function renderPanel() {
  const name = Object.hasOwn(PANELS, editor.panel) ? editor.panel : "table";
  const open = editor.tree.threads.filter((thread) => !thread.resolved).length;
  const tabs = Object.entries(PANELS).map(([panel, { title }]) =>
    button(panel === "comments" && open ? `${title} (${open})` : title, () => update({ panel }), {
      "aria-current": panel === name,
    }),
  );
  put(byId("panel-tabs"), tabs);
  renderContent(name);
  for (const row of rowsOf(byId("panel"))) row.classList.toggle("current", row.dataset.id === String(editor.cursor));
}

// What was held back while a field had the focus is drawn once the focus has left the panel's fields.
byId("panel").addEventListener("focusout", ({ relatedTarget }) => {
  if (!byId("panel").contains(relatedTarget)) setTimeout(() => editor.tree && renderContent(drawn.name));
});
