// The work list that the user is going through: its bar above the tree, and its end.

import { call, project, root } from "../api.js";
import { button, byId, hint, html, put } from "../dom.js";
import { editor, numberNear, show, update, wordAt } from "./store.js";

const listPath = () => `/projects/${project}/lists/${editor.place.list}`;
const listedNumbers = () => [...new Set(editor.place?.words.map((anchor) => numberNear(editor.tree, anchor)))];
export const listedForms = () => listedNumbers().map((number) => [number, wordAt(number).form]);

export const askForStep = (step) => call(`${listPath()}/step`, { tweet: editor.saved.tweet.id, step });

export function showStep({ state, place, done, total }) {
  if (state) {
    editor.place = place;
    return show(state, { word: place.words[0] });
  }
  put(
    byId("finished"),
    html("h2", {}, "You are at the end of the list"),
    html("p", { class: "hint" }, `${done.toLocaleString()} of ${total.toLocaleString()} are done.`),
    html("a", { class: "button", href: root + listPath() }, "Back to the list"),
  );
  show(null);
}

export function listView(controls) {
  if (!editor.place) return [];
  const { name, number, total, doubts } = editor.place;
  const words = listedForms().map(([cursor, form]) =>
    button(html("mark", {}, html("bdi", {}, form)), () => update({ cursor, armed: true, mode: null }), {
      class: "quiet",
      title: "Select this word",
    }),
  );
  return [
    html("a", { href: root + listPath() }, html("bdi", {}, name)),
    html("b", { id: "list-place" }, `${number.toLocaleString()} of ${total.toLocaleString()}`),
    words,
    html("span", { class: "grow" }, hint(html("bdi", {}, doubts.join(" ")))),
    controls,
  ];
}
