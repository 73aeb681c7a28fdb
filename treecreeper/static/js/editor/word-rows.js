// Draws rows of short texts under the words. A row takes room only in the lines of the drawing where it has a cell.
//
// A row is { name, cells, click }. `click(word)` is optional, and gets the number of the cell's first word.
// A cell is { word, text }, where `text` is a string or a list of lines. It may also have:
//   last               the number of the last word of a run, which makes the cell a bar under all of them
//   doubtful, changed  marks like those of an arc
//   title              a tooltip

import { classes } from "../dom.js";
import { measure } from "./ruler.js";
import { shape } from "./shapes.js";
import { visible } from "./text.js";

const SIZE = 11;
const LINE = 13;
const PADDING = 3;
const LONGEST = 22;

function shorten(text) {
  const characters = [...visible(text)];
  return characters.length > LONGEST ? `${characters.slice(0, LONGEST - 1).join("")}…` : characters.join("");
}

function measured(cell) {
  const whole = [cell.text].flat().filter(Boolean);
  const lines = whole.map(shorten);
  if (cell.doubtful && lines.length) lines.push(`${lines.pop()}?`);
  const width = Math.max(0, ...lines.map((line) => measure(line, SIZE)));
  return { ...cell, lines, width, title: cell.title ?? whole.join(" ") };
}

export const measureRows = (rows) =>
  rows.map((row) => ({ ...row, cells: row.cells.map(measured).filter((cell) => cell.lines.length) }));

/** The width that each word needs for its cells, by its number. The words of a run share their cell's width. */
export function widthsNeeded(rows) {
  const widths = [];
  for (const { word, last = word, width } of rows.flatMap((row) => row.cells)) {
    for (let number = word; number <= last; number++) {
      widths[number] = Math.max(widths[number] ?? 0, width / (last - word + 1));
    }
  }
  return widths;
}

function drawCell(row, cell, { left, size }, top, height) {
  const { doubtful, changed, last } = cell;
  const x = left + size / 2;
  const style = classes({ cell: true, run: last, doubtful, changed, clickable: row.click });
  return shape(
    "g",
    { class: style, "data-row": row.name, "data-cell": row.click && cell.word },
    shape("title", {}, `${row.name}: ${cell.title}`),
    shape("rect", { x: left + 1, y: top, width: size - 2, height: height - 2, rx: 4 }),
    ...cell.lines.map((line, index) => shape("text", { x, y: top + SIZE + index * LINE, "font-size": SIZE }, line)),
  );
}

/** The cells under one line of `columns`, from `top` down. `extent` gives the left edge and size of some columns. */
export function drawRows(rows, columns, extent, top) {
  const parts = [];
  let y = top;
  for (const row of rows) {
    const under = ({ word, last = word }) => columns.filter(({ node }) => word <= node.number && node.number <= last);
    const shown = row.cells.map((cell) => [cell, under(cell)]).filter(([, group]) => group.length);
    if (!shown.length) continue;
    const height = LINE * Math.max(...shown.map(([cell]) => cell.lines.length)) + PADDING;
    for (const [cell, group] of shown) parts.push(drawCell(row, cell, extent(group), y, height));
    y += height;
  }
  return { parts, height: y - top };
}
