// The mouse on the drawing: drag from a head to its dependent, or click words, relations and tags.

import { byId, svg } from "../dom.js";
import * as act from "./actions.js";
import { options } from "./choices.js";
import { editor, update } from "./store.js";

const DRAG_PIXELS = 6;
const stage = byId("drawing");
const numberAt = (target, name) => Number(target?.closest(`[data-${name}]`)?.dataset[name] ?? Number.NaN);
let pressed = null;

function click(target) {
  if (numberAt(target, "option") >= 0) options()[numberAt(target, "option")].run();
  else if (numberAt(target, "relation")) act.openPicker("deprel", numberAt(target, "relation"));
  else if (numberAt(target, "tag") && !editor.armed) act.openPicker("upos", numberAt(target, "tag"));
  // A second click lets go. Making a root of a double click would be too easy a slip.
  else if (numberAt(target, "word") && !(editor.armed && numberAt(target, "word") === editor.cursor)) act.select(numberAt(target, "word"));
  else update({ armed: false, mode: null });
}

export function listenToMouse() {
  stage.addEventListener("pointerdown", (event) => {
    if (event.button === 0) pressed = { target: event.target, x: event.clientX, y: event.clientY, line: null };
  });
  addEventListener("pointermove", (event) => {
    if (!pressed || !numberAt(pressed.target, "word")) return;
    if (!pressed.line && Math.hypot(event.clientX - pressed.x, event.clientY - pressed.y) < DRAG_PIXELS) return;
    const picture = stage.querySelector("svg");
    const inPicture = (x, y) => new DOMPoint(x, y).matrixTransform(picture.getScreenCTM().inverse());
    const [{ x: x1, y: y1 }, { x: x2, y: y2 }] = [inPicture(pressed.x, pressed.y), inPicture(event.clientX, event.clientY)];
    pressed.line ??= svg("path", { class: "drag" });
    pressed.line.setAttribute("d", `M${x1},${y1}Q${(x1 + x2) / 2},${Math.min(y1, y2) - 70} ${x2},${y2}`);
    picture.append(pressed.line);
  });
  addEventListener("pointerup", (event) => {
    if (!pressed) return;
    const { target, line } = pressed;
    pressed = null;
    line?.remove();
    const [head, dependent] = [target, document.elementFromPoint(event.clientX, event.clientY)].map((end) => numberAt(end, "word"));
    if (line && dependent && dependent !== head) act.attach(dependent, head);
    else if (!line || dependent) click(target);
  });
}
