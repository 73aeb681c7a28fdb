// Draws the trees that a page lists: search results, examples and findings.

import { put } from "./dom.js";
import { draw } from "./editor/drawing.js";
import { build } from "./editor/shapes.js";

export function drawTrees(holders) {
  for (const holder of holders) {
    const width = (holder.closest(".examples") ?? holder).clientWidth - 4;
    const picture = build(draw(JSON.parse(holder.dataset.tree), { width, plain: true }));
    put(holder, picture);
    for (const number of JSON.parse(holder.dataset.marked)) {
      picture.querySelector(`[data-word="${number}"]`)?.classList.add("marked");
      picture.querySelectorAll(`[data-relation="${number}"]`).forEach((part) => part.classList.add("current"));
    }
  }
}
