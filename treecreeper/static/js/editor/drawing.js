// Draws a tree as an SVG arc diagram.

import { classes, svg } from "../dom.js";
import { layOut } from "./layout.js";
import { measure } from "./ruler.js";
import { directionOf, visible } from "./text.js";
import { keyOf } from "./word-keys.js";
import { drawRows, measureRows, widthsNeeded } from "./word-rows.js";

const LEVEL = 19;
const MARGIN = 8;
const CORNER = 8;
// The height of the line for standard spellings, in a tree that has any.
const NORM_LINE = 19;
const normOf = (node) => visible(node.misc.match(/(?:^|\|)Norm=([^|]*)/)?.[1] ?? "");

/** The words and empty nodes in order. */
function columnsOf(tree, flagged, cellWidths) {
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
    const cells = (cellWidths[node.number] ?? 0) - 4;
    const width = Math.max(measure(form, 17), measure(normOf(node), 14), measure(tag, 11) + 2, cells, 22) + 10;
    return {
      node,
      form,
      tag,
      width,
      joined,
      startsSentence: opensSentence && sentences.size > 1,
      sentence: sentences.size,
    };
  });
}

function arcsOf(tree, columns, { cursor, moved, rivals, plain }) {
  const places = new Map(columns.map((column, index) => [column.node.id, index]));
  const arcs = [];
  const add = (head, dependent, label, style, below, data = {}) => {
    const from = String(head) === "0" ? null : places.get(String(head));
    if (from === undefined || from === places.get(String(dependent))) return;
    const source = from === null ? "" : ` ← ${columns[from].form.slice(0, 14)}`;
    const [width, stubWidth] = [label, label + source].map((text) => measure(text, 12) + 8);
    arcs.push({ from, to: places.get(String(dependent)), label, source, width, stubWidth, style, below, data });
  };
  tree.words.forEach((word, index) => {
    const number = index + 1;
    if (word.head === null || rivals?.word === number) return;
    const changed = !plain && word.changed?.some((column) => column === "head" || column === "deprel");
    const doubtful = !plain && word.doubtful;
    const style = classes({ doubtful, changed, current: cursor === number, moved: moved?.has(number) });
    const label = `${moved?.has(number) ? "↻ " : ""}${word.deprel}${doubtful ? "?" : ""}`;
    add(word.head, number, label, style, false, { "data-relation": number, "data-head": word.head });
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

function drawArc({ arc, stub, start, end, label, level }, x, base) {
  const away = arc.below ? 1 : -1;
  const top = base + away * (level * LEVEL + 3);
  const [from, to] = [x(start ?? end), x(end)];
  const turn = Math.sign(to - from) * CORNER;
  const bend = top - away * CORNER;
  const arch = `M${from},${base}V${bend}Q${from},${top} ${from + turn},${top}H${to - turn}Q${to},${top} ${to},${bend}`;
  const line = `${stub ? `M${to},${top}` : arch}V${base + away * 4}`;
  const tip = `M${to},${base}l-3.5,${away * 7}h7z`;
  const width = stub ? arc.stubWidth : arc.width;
  const attributes = { class: `arc ${arc.style}`, ...arc.data };
  return [
    svg("g", attributes, svg("path", { class: "line", d: line }), svg("path", { class: "tip", d: tip })),
    svg(
      "g",
      attributes,
      svg("rect", { x: x(label) - width / 2, y: top - 8, width, height: 16, rx: 5 }),
      svg("text", { x: x(label), y: top + 4 }, arc.label + (stub ? arc.source : "")),
    ),
  ];
}

function drawWord({ node, form, tag, width }, x, y, { cursor, armed, flagged, plain, normHeight }) {
  const { number } = node;
  const style = classes({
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
  const capWidth = key && 12 + 8 * key.length;
  return svg(
    "g",
    { class: style, "data-word": number },
    svg("rect", { class: "box", x: x - width / 2, y: y + 1, width, height: 40 + normHeight, rx: 7 }),
    svg("text", { class: "form", x, y: y + 20, direction: directionOf([form]) }, form),
    normHeight > 0 && svg("text", { class: "norm", x, y: y + 38 }, normOf(node)),
    svg("text", { class: "upos", x, y: y + 35 + normHeight, "data-tag": number }, tag),
    key &&
      svg("rect", { class: "cap", x: x - capWidth / 2, y: y + 44 + normHeight, width: capWidth, height: 18, rx: 5 }),
    key && svg("text", { class: "key", x, y: y + 57 + normHeight }, key),
  );
}

/** `view` has the `width` to fit, and may have `cursor`, `armed`, `moved`, `rivals`, `rows`, or `plain` for no marks. */
export function draw(tree, view) {
  const flagged = new Set(view.plain ? [] : tree.flags.filter((flag) => !flag.waived).map((flag) => flag.word));
  const wordRows = measureRows(view.rows ?? []);
  const columns = columnsOf(tree, flagged, widthsNeeded(wordRows));
  const rows = layOut(columns, arcsOf(tree, columns, view), view.width - 2 * MARGIN);
  const width = Math.max(...rows.map((row) => row.width)) + 2 * MARGIN;
  const forms = tree.words.map((word) => word.form);
  const mirrored = directionOf(forms) === "rtl";
  const x = (offset) => (mirrored ? width - MARGIN - offset : MARGIN + offset);
  const span = (from, to) => ({ left: Math.min(x(from), x(to)), size: Math.abs(to - from) });
  const [bands, lines, labels, words] = [[], [], [], []];
  const normHeight = tree.words.some(normOf) ? NORM_LINE : 0;
  let y = 0;
  for (const row of rows) {
    const levels = (below) =>
      Math.max(0, ...row.arcs.filter((item) => item.arc.below === below).map((item) => item.level));
    const shown = columns
      .map((column, index) => ({ ...column, centre: row.centres[index] }))
      .slice(row.first, row.last + 1);
    const extent = (group) => span(group[0].centre - group[0].width / 2, group.at(-1).centre + group.at(-1).width / 2);
    y += levels(false) * LEVEL + 16;
    let bottom = y + normHeight + (view.plain ? 43 : 65);
    for (const [, group] of Map.groupBy(shown, (column) => column.sentence)) {
      const { left, size } = extent(group);
      bands.push(svg("rect", { class: "band", x: left - 3, y, width: size + 6, height: 42 + normHeight, rx: 9 }));
    }
    words.push(shown.map((column) => drawWord(column, x(column.centre), y, { ...view, flagged, normHeight })));
    const cells = drawRows(wordRows, shown, extent, bottom);
    words.push(cells.parts);
    bottom += cells.height;
    const brackets = tree.multiwords.flatMap((token) => {
      const group = shown.filter(({ node }) => token.first <= node.number && node.number <= token.last);
      if (!group.length) return [];
      const { left, size } = extent(group);
      return [
        svg("path", { class: "bracket", d: `M${left + 4},${bottom}v4h${size - 8}v-4` }),
        svg("text", { class: "bracket-text", x: left + size / 2, y: bottom + 16 }, visible(token.form)),
      ];
    });
    words.push(brackets);
    bottom += brackets.length ? 20 : 0;
    for (const item of row.arcs) {
      const [line, label] = drawArc(item, x, item.arc.below ? bottom : y);
      lines.push(line);
      labels.push(label);
    }
    y = bottom + (levels(true) ? levels(true) * LEVEL + 12 : 0);
  }
  const size = { width, height: y + 2, viewBox: `0 0 ${width} ${y + 2}` };
  const description = `The tree of: ${forms.join(" ")}`;
  return svg("svg", { class: "tree", role: "img", "aria-label": description, ...size }, bands, lines, labels, words);
}
