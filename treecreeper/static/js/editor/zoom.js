// How large the tree is drawn. The browser keeps the user's choice.

import { update } from "./store.js";

const KEY = "treecreeper:zoom";
// Nothing is under 1, where the smallest labels have 11 pixels.
const STEPS = [1, 1.15, 1.3, 1.5, 1.75, 2];
let step = Math.max(0, STEPS.indexOf(Number(localStorage.getItem(KEY))));

export const zoom = () => STEPS[step];

export function zoomBy(steps) {
  step = Math.min(STEPS.length - 1, Math.max(0, step + steps));
  localStorage.setItem(KEY, zoom());
  update();
}
