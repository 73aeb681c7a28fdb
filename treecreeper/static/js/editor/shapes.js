// A drawing is plain data, [tag, attributes, ...children], until it is shown. So it can be made without a browser, and
// only the parts that differ from the last drawing need new elements.

import { svg } from "../dom.js";

const isGiven = ([, value]) => value !== false && value !== null && value !== undefined;

/** `children` are shapes or texts, or false for none. */
export function shape(tag, attributes, ...children) {
  return [tag, Object.fromEntries(Object.entries(attributes).filter(isGiven)), ...children.filter(Boolean)];
}

export function build(item) {
  if (typeof item === "string") return item;
  const [tag, attributes, ...children] = item;
  return svg(tag, attributes, children.map(build));
}

const sources = new WeakMap();

/** Shows a drawing in `holder`. Parts that are there already stay, which saves laying them out again. */
export function showIn(holder, [tag, attributes, ...parts]) {
  const picture = holder.firstElementChild ?? holder.appendChild(svg(tag));
  for (const [name, value] of Object.entries(attributes)) {
    if (picture.getAttribute(name) !== String(value)) picture.setAttribute(name, value);
  }
  const present = Map.groupBy([...picture.children], (element) => sources.get(element));
  const wanted = parts.map((part) => {
    const source = JSON.stringify(part);
    const element = present.get(source)?.shift() ?? build(part);
    sources.set(element, source);
    return element;
  });
  for (const element of [...present.values()].flat()) element.remove();
  let next = picture.firstElementChild;
  for (const element of wanted) {
    if (element === next) next = next.nextElementSibling;
    else picture.insertBefore(element, next);
  }
}
