// How a tweet's text is shown: its direction, and its invisible characters.

import { html } from "../dom.js";

const RIGHT_TO_LEFT = /[\p{Script=Arabic}\p{Script=Hebrew}\p{Script=Syriac}\p{Script=Thaana}\p{Script=Nko}]/u;
const NOT_PROSE = /^([@＠]|RT$|URL\d|https?:|www\.)/;
// Joiners and tags inside an emoji are part of its picture.
const INVISIBLE =
  /(?!(?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}]\ufe0f?)\u200d|[\u{e0020}-\u{e007f}])[\p{Cf}\p{Cc}\xa0]/gu;
const NAMES = { "\u200b": "zwsp", "\u200c": "zwnj", "\u200d": "zwj", "\xad": "shy", "\xa0": "nbsp" };

export const visible = (text) =>
  text.replace(INVISIBLE, (character) => `‹${NAMES[character] ?? character.codePointAt(0).toString(16)}›`);

/** By most of the words, since a handle or a link often comes first. */
export function directionOf(forms) {
  const prose = forms.filter((form) => /\p{L}/u.test(form) && !NOT_PROSE.test(form));
  const count = prose.filter((form) => RIGHT_TO_LEFT.test(form)).length;
  return count && 2 * count >= prose.length ? "rtl" : "ltr";
}

export const isolated = (text) => html("bdi", {}, visible(text));

export function paragraph(text, attributes = {}) {
  // The spaces and line breaks stand at the odd places.
  const chunks = text.split(/( |\r?\n)/);
  const shown = (chunk) => (NOT_PROSE.test(chunk) ? isolated(chunk) : visible(chunk));
  const parts = chunks.map((chunk, index) => (index % 2 ? chunk : shown(chunk)));
  return html("p", { dir: directionOf(chunks), ...attributes }, parts);
}
