// Draws a tree as an arc diagram, in the plain data of shapes.js. The library runs this too, where there is no page.

import { attributeRows } from "./attribute-rows.js";
import { classes } from "../dom.js";
import { layOut } from "./layout.js";
import { measure } from "./ruler.js";
import { shape } from "./shapes.js";
import { directionOf, visible } from "./text.js";
import { keyOf } from "./word-keys.js";
import { drawRows, measureRows, widthsNeeded } from "./word-rows.js";

// The sizes of the letters of forms, standard spellings and labels, the heights of a level of arcs and of a key's
// cap, and the air around things. No text is under 11 pixels.
export const ROOMY = { form: 17, norm: 14, label: 12, level: 19, cap: 18, air: 4 };
export const COMPACT = { form: 14, norm: 12, label: 11, level: 15, cap: 14, air: 2 };
const TAG = 11;
const MARGIN = 8;
const CORNER = 8;
const BREAK_MARK = 13;
const normOf = (node) => visible(node.misc.match(/(?:^|\|)Norm=([^|]*)/)?.[1] ?? "");

/** How far under the top of a word its lines of text stand, and its box and its key's cap end. */
function depthsOf(style, hasNorms, hasKeys) {
  const form = style.form + style.air - 1;
  const norm = hasNorms ? form + style.norm + style.air : form;
  const tag = norm + TAG + style.air;
  const box = tag + style.air + 2;
  return { form, norm: hasNorms && norm, tag, box, bottom: box + 2 + (hasKeys ? style.cap + style.air : 0) };
}

/** The words and empty nodes in order. */
function columnsOf(tree, flagged, cellWidths, style) {
  const empties = (after) => tree.emptyNodes.filter((node) => node.id.startsWith(`${after}.`));
  const words = tree.words.map((word, index) => ({ ...word, id: `${index + 1}`, number: index + 1 }));
  const nodes = [...empties(0), ...words.flatMap((word) => [word, ...empties(word.number)])];
  const sentences = new Set();
  return nodes.map((node) => {
    const form = node.number ? visible(node.form) : `[${node.form === "_" ? node.id : visible(node.form)}]`;
    const tag = `${flagged.has(node.number) ? "⚑ " : ""}${node.upos}`;
    const opensSentence =
      node.number && node.sentence && tree.words[node.sentence - 1].head === 0 && !sentences.has(node.sentence);
    if (opensSentence) sentences.add(node.sentence);
    const joined = tree.multiwords.some((token) => token.first < node.number && node.number <= token.last);
    const texts = [measure(form, style.form), measure(normOf(node), style.norm), measure(tag, TAG) + 2];
    const width = Math.max(...texts, cellWidths[node.number] ?? 0, 22) + 2 * style.air;
    return {
      node,
      form,
      tag,
      width,
      joined,
      after: node.endsLine ? BREAK_MARK : 0,
      endsLine: node.endsLine,
      startsSentence: opensSentence && sentences.size > 1,
      sentence: sentences.size,
    };
  });
}

function arcsOf(tree, columns, { cursor, moved, rivals, plain }, style) {
  const places = new Map(columns.map((column, index) => [column.node.id, index]));
  const arcs = [];
  const add = (head, dependent, label, marks, below, data = {}) => {
    const from = String(head) === "0" ? null : places.get(String(head));
    if (from === undefined || from === places.get(String(dependent))) return;
    const source = from === null ? "" : ` ← ${columns[from].form.slice(0, 14)}`;
    const [width, stubWidth] = [label, label + source].map((text) => measure(text, style.label) + 2 * style.air);
    const length = width + 3 * style.air;
    arcs.push({ from, to: places.get(String(dependent)), label, source, width, stubWidth, length, marks, below, data });
  };
  tree.words.forEach((word, index) => {
    const number = index + 1;
    if (word.head === null || rivals?.word === number) return;
    const changed = !plain && word.changed?.some((column) => column === "head" || column === "deprel");
    const doubtful = !plain && word.doubtful;
    const marks = classes({ doubtful, changed, current: cursor === number, moved: moved?.has(number) });
    const label = `${moved?.has(number) ? "↻ " : ""}${word.deprel}${doubtful ? "?" : ""}`;
    add(word.head, number, label, marks, false, { "data-relation": number, "data-head": word.head });
  });
  rivals?.options.forEach((option, index) => {
    const tag = rivals.options.some((other) => other.upos !== option.upos) ? ` ${option.upos}` : "";
    add(option.head, rivals.word, `${index + 1} · ${option.deprel}${tag}`, "rival", index > 0, {
      "data-option": index,
    });
  });
  if (!rivals) for (const [dependent, head, label] of tree.enhanced) add(head, dependent, label, "enhanced", true);
  return arcs;
}

function drawArc({ arc, stub, start, end, label, level }, x, base, style) {
  const away = arc.below ? 1 : -1;
  const top = base + away * (level * style.level + 3);
  const [from, to] = [x(start ?? end), x(end)];
  const turn = Math.sign(to - from) * CORNER;
  const bend = top - away * CORNER;
  const arch = `M${from},${base}V${bend}Q${from},${top} ${from + turn},${top}H${to - turn}Q${to},${top} ${to},${bend}`;
  const line = `${stub ? `M${to},${top}` : arch}V${base + away * 4}`;
  const tip = `M${to},${base}l-3.5,${away * 7}h7z`;
  const width = stub ? arc.stubWidth : arc.width;
  const height = style.label + style.air;
  const attributes = { class: `arc ${arc.marks}`, ...arc.data };
  return [
    shape("g", attributes, shape("path", { class: "line", d: line }), shape("path", { class: "tip", d: tip })),
    shape(
      "g",
      attributes,
      shape("rect", { x: x(label) - width / 2, y: top - height / 2, width, height, rx: 5 }),
      shape("text", { x: x(label), y: top + 4, "font-size": style.label }, arc.label + (stub ? arc.source : "")),
    ),
  ];
}

function drawWord({ node, form, tag, width }, x, y, { cursor, armed, flagged, plain, style, depths }) {
  const { number } = node;
  const marks = classes({
    word: number,
    "empty-node": !number,
    outside: node.outside,
    current: number && cursor === number,
    armed: armed && cursor === number,
    doubtful: node.doubtful,
    retagged: !plain && node.changed?.includes("upos"),
    flagged: flagged.has(number),
  });
  const key = number && !plain && keyOf(number);
  const capWidth = key && 4 + 2 * style.air + 8 * key.length;
  const capTop = y + depths.box + style.air / 2 + 1;
  const text = (name, size, baseline, content, more) =>
    shape("text", { class: name, x, y: baseline, "font-size": size, ...more }, content);
  return shape(
    "g",
    { class: marks, "data-word": number },
    shape("rect", { class: "box", x: x - width / 2, y: y + 1, width, height: depths.box - 1, rx: 7 }),
    text("form", style.form, y + depths.form, form, { direction: directionOf([form]) }),
    depths.norm && text("norm", style.norm, y + depths.norm, normOf(node)),
    text("upos", TAG, y + depths.tag, tag, { "data-tag": number }),
    key && shape("rect", { class: "cap", x: x - capWidth / 2, y: capTop, width: capWidth, height: style.cap, rx: 5 }),
    key && text("key", style.label, capTop + style.cap / 2 + 4, key),
  );
}

function drawBrackets(multiwords, columns, extent, y) {
  return multiwords.flatMap((token) => {
    const group = columns.filter(({ node }) => token.first <= node.number && node.number <= token.last);
    if (!group.length) return [];
    const { left, size } = extent(group);
    return [
      shape("path", { class: "bracket", d: `M${left + 4},${y}v4h${size - 8}v-4` }),
      shape("text", { class: "bracket-text", x: left + size / 2, y: y + 16, "font-size": TAG }, visible(token.form)),
    ];
  });
}

/** Adds one line of the drawing to `layers`, from `top` down, and gives its lower edge. */
function drawLine(line, top, layers, context) {
  const { x, style, depths, cursor } = context;
  const levels = (below) =>
    Math.max(0, ...line.arcs.filter((item) => item.arc.below === below).map((item) => item.level));
  const columns = context.columns
    .slice(line.first, line.last + 1)
    .map((column, index) => ({ ...column, centre: line.centres[line.first + index] }));
  const extent = (group) => {
    const [from, to] = [group[0].centre - group[0].width / 2, group.at(-1).centre + group.at(-1).width / 2];
    return { left: Math.min(x(from), x(to)), size: to - from };
  };
  const y = top + levels(false) * style.level + style.label + style.air / 2;
  for (const [, group] of Map.groupBy(columns, (column) => column.sentence)) {
    const { left, size } = extent(group);
    layers.bands.push(shape("rect", { class: "band", x: left - 3, y, width: size + 6, height: depths.box + 1, rx: 9 }));
  }
  for (const column of columns) {
    layers.words.push(drawWord(column, x(column.centre), y, context));
    if (!column.endsLine) continue;
    const place = { x: x(column.centre + (column.width + BREAK_MARK) / 2), y: y + depths.form };
    layers.words.push(shape("text", { class: "line-break", ...place, "font-size": style.form }, "↵"));
  }
  const cells = drawRows(context.rows, columns, extent, y + depths.bottom);
  const brackets = drawBrackets(context.multiwords, columns, extent, y + depths.bottom + cells.height);
  layers.words.push(...cells.parts, ...brackets);
  const base = y + depths.bottom + cells.height + (brackets.length ? 20 : 0);
  for (const item of line.arcs) {
    const [arc, label] = drawArc(item, x, item.arc.below ? base : y, style);
    layers.arcs.push(arc);
    layers.labels.push(label);
  }
  const bottom = base + (levels(true) ? levels(true) * style.level + 12 : 0);
  const current = cursor && columns.find(({ node }) => node.number === cursor);
  // An unseen mark of what is scrolled into view with the word in work.
  if (current) {
    layers.bands.push(shape("rect", { class: "reach", x: x(current.centre), y: top, width: 1, height: bottom - top }));
  }
  return bottom;
}

/**
 * `view` has the `width` to fit. It may have a `style`, a `zoom`, `rows` to go under the words, and `cursor`, `armed`,
 * `moved` and `rivals`, or `plain` for no marks.
 */
export function draw(tree, view) {
  const { style = ROOMY, zoom = 1, plain } = view;
  const flagged = new Set(plain ? [] : tree.flags.filter((flag) => !flag.waived).map((flag) => flag.word));
  const rows = measureRows(view.rows ?? attributeRows(tree));
  const columns = columnsOf(tree, flagged, widthsNeeded(rows), style);
  const lines = layOut(columns, arcsOf(tree, columns, view, style), view.width - 2 * MARGIN);
  const width = Math.max(...lines.map((line) => line.width)) + 2 * MARGIN;
  const forms = tree.words.map((word) => word.form);
  const mirrored = directionOf(forms) === "rtl";
  const x = (offset) => (mirrored ? width - MARGIN - offset : MARGIN + offset);
  const depths = depthsOf(style, tree.words.some(normOf), !plain);
  const context = { ...view, style, depths, flagged, rows, columns, multiwords: tree.multiwords, x };
  const layers = { bands: [], arcs: [], labels: [], words: [] };
  const height = 2 + lines.reduce((top, line) => drawLine(line, top, layers, context), 2);
  const size = { width: width * zoom, height: height * zoom, viewBox: `0 0 ${width} ${height}` };
  const about = { role: "img", "aria-label": `The tree of: ${forms.join(" ")}`, "data-lines": lines.length };
  return shape("svg", { class: "tree", ...about, ...size }, ...Object.values(layers).flat());
}
