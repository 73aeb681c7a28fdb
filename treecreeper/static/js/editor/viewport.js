// Fits the drawing to the screen, and keeps the word in work in view.

import { byId } from "../dom.js";
import { COMPACT, draw, ROOMY } from "./drawing.js";
import { showIn } from "./shapes.js";
import { editor, nameOfTree, update } from "./store.js";
import { zoom } from "./zoom.js";

const [work, holder] = [byId("work"), byId("drawing")];
// Pixels for the post's text and the edges of its card.
const KEPT_FREE = 70;
let room = null;
let fitted = {};
let followed = {};
let isInPanel = false;

// Asking the page for a size in the middle of a change would lay it out once more for each key.
const measureRoom = () => ({ width: holder.clientWidth, height: work.clientHeight - KEPT_FREE });
export function roomToDraw() {
  if (!room?.width) room = measureRoom();
  return room;
}

/** Compact where that spares a line or the scrolling. It then stays so, or it would jump with each edit. */
function drawToFit(tree, view) {
  const { width, height } = roomToDraw();
  const drawn = (style) => draw(tree, { ...view, style, width: width / zoom(), zoom: zoom() });
  const key = `${tree.tweet.id} ${width} ${height} ${zoom()}`;
  const isNew = fitted.key !== key;
  if (isNew) fitted = { key, isCompact: false };
  if (fitted.isCompact) return drawn(COMPACT);
  const roomy = drawn(ROOMY);
  const lines = ([, attributes]) => attributes["data-lines"];
  // One who zooms in wants it larger.
  if (zoom() > 1) return roomy;
  const isTooTall = roomy[1].height > height;
  if (!isTooTall && !(isNew && lines(roomy) > 1)) return roomy;
  const compact = drawn(COMPACT);
  fitted.isCompact = isTooTall || lines(compact) < lines(roomy);
  return fitted.isCompact ? compact : roomy;
}

export const showTree = (tree, view) => showIn(holder, drawToFit(tree, view));

/** Scrolls to the word in work when it, or its place, has changed. One who works in the table is left there. */
export function followCursor() {
  const reach = holder.querySelector(".reach");
  const tree = nameOfTree(editor.tree);
  const area = [...(reach?.attributes ?? [])].map(({ value }) => value);
  const place = JSON.stringify([editor.cursor, editor.armed, editor.mode?.kind, room, zoom(), area]);
  const before = followed;
  followed = { tree, place };
  if (tree !== before.tree) work.scrollTop = 0;
  else if (isInPanel || place === before.place) return;
  // First the word with its arcs and rows. Where those are taller than the screen, the word matters most.
  for (const part of [reach, holder.querySelector(".word.current")]) {
    part?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
}

export function watchViewport() {
  new ResizeObserver(() => {
    const now = measureRoom();
    if (!editor.tree || JSON.stringify(now) === JSON.stringify(room)) return;
    room = now;
    update();
  }).observe(work);
  const notePlace = ({ target }) => (isInPanel = Boolean(target.closest?.("#views")));
  for (const kind of ["pointerdown", "focusin", "keydown"]) addEventListener(kind, notePlace, { capture: true });
}
