// The mouse on the drawing: drag from a head to its dependent, or click words, relations and tags.

import { byId, svg } from "../dom.js";
import * as act from "./actions.js";
import { options } from "./choices.js";
import { clickCell } from "./rows.js";
import { editor, nameOfTree, update } from "./store.js";

const DRAG_PIXELS = 6;
const stage = byId("drawing");
const numberAt = (target, name) => Number(target?.closest(`[data-${name}]`)?.dataset[name] ?? Number.NaN);
const tokensShown = () => `${nameOfTree(editor.tree)} ${editor.tree?.words.map((word) => word.anchor)}`;
let pressed = null;

function click(target) {
  const [option, relation, tag, word] = ["option", "relation", "tag", "word"].map((name) => numberAt(target, name));
  const cell = numberAt(target, "cell");
  if (option >= 0) options()[option].run();
  else if (cell) clickCell(editor.tree, target.closest("[data-row]").dataset.row, cell);
  else if (word && editor.mode?.controller?.clickWord) editor.mode.controller.clickWord(word);
  else if (relation) act.openPicker("deprel", relation);
  else if (tag) act.openPicker("upos", tag);
  // Another click on the word lets go. Making a root of it would be too easy a slip.
  else if (word && !(editor.armed && word === editor.cursor)) act.select(word);
  else update({ armed: false, mode: null });
}

export function listenToMouse() {
  stage.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    pressed = { target: event.target, x: event.clientX, y: event.clientY, line: null, tokens: tokensShown() };
  });
  // Only mouse events count clicks.
  stage.addEventListener("mousedown", (event) => {
    if (pressed) pressed.isRepeat = event.detail > 1;
  });
  addEventListener("pointermove", (event) => {
    if (!pressed || !numberAt(pressed.target, "word")) return;
    if (!pressed.line && Math.hypot(event.clientX - pressed.x, event.clientY - pressed.y) < DRAG_PIXELS) return;
    const picture = stage.querySelector("svg");
    const inPicture = (x, y) => new DOMPoint(x, y).matrixTransform(picture.getScreenCTM().inverse());
    const from = inPicture(pressed.x, pressed.y);
    const to = inPicture(event.clientX, event.clientY);
    const bend = `${(from.x + to.x) / 2},${Math.min(from.y, to.y) - 70}`;
    pressed.line ??= svg("path", { class: "drag" });
    pressed.line.setAttribute("d", `M${from.x},${from.y}Q${bend} ${to.x},${to.y}`);
    picture.append(pressed.line);
  });
  addEventListener("pointerup", (event) => {
    if (!pressed) return;
    const { target, line, isRepeat, tokens } = pressed;
    pressed = null;
    line?.remove();
    // What was pressed is known by its number, which holds only over the same words.
    if (tokens !== tokensShown() || (isRepeat && !line)) return;
    const head = numberAt(target, "word");
    const dependent = numberAt(document.elementFromPoint(event.clientX, event.clientY), "word");
    if (line && dependent && dependent !== head) act.attach(dependent, head);
    else if (!line || dependent) click(target);
  });
}
