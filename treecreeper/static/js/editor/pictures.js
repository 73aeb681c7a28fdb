// Saves the tree as an SVG or PNG file that needs no style sheet.

import { html } from "../dom.js";
import { draw } from "./drawing.js";
import { build } from "./shapes.js";

const PAINT = [
  "fill",
  "stroke",
  "stroke-width",
  "stroke-dasharray",
  "font-family",
  "font-size",
  "font-style",
  "text-anchor",
];
const PAGE_WIDTH = 1600;
const PNG_SCALE = 2;

function standalone(tree) {
  const picture = build(draw(tree, { width: PAGE_WIDTH, plain: true }));
  // Figures go on paper, whatever the theme.
  picture.style.colorScheme = "light";
  document.body.append(picture);
  for (const element of picture.querySelectorAll("rect, path, text")) {
    const style = getComputedStyle(element);
    for (const property of PAINT) element.setAttribute(property, style.getPropertyValue(property));
  }
  picture.remove();
  picture.removeAttribute("style");
  return `data:image/svg+xml;charset=utf-8,${encodeURIComponent(new XMLSerializer().serializeToString(picture))}`;
}

const save = (href, download) => html("a", { href, download }).click();

export const saveSvg = (tree) => save(standalone(tree), `tweet-${tree.tweet.id}.svg`);

export async function savePng(tree) {
  const image = html("img", { src: standalone(tree) });
  await image.decode();
  const canvas = html("canvas", { width: image.width * PNG_SCALE, height: image.height * PNG_SCALE });
  const context = canvas.getContext("2d");
  context.fillStyle = "#fff";
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.drawImage(image, 0, 0, canvas.width, canvas.height);
  save(canvas.toDataURL("image/png"), `tweet-${tree.tweet.id}.png`);
}
