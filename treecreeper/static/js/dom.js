// Builds elements. Text always goes in as text nodes, never as markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value !== false && value !== null && value !== undefined) element.setAttribute(name, value);
  }
  return put(element, ...children);
}

export function put(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
export const byId = (id) => document.getElementById(id);

/** The second click of a double click does nothing: by then the button may stand for something else. */
export function button(label, run, attributes = {}) {
  const onclick = (event) => event.detail > 1 || run(event);
  return html("button", { type: "button", onclick, ...attributes }, label);
}

export const classes = (flags) =>
  Object.keys(flags)
    .filter((name) => flags[name])
    .join(" ");
export const hint = (...children) => html("span", { class: "hint" }, children);
export const hintLine = (...children) => html("p", { class: "hint" }, children);
export const compactRow = (...children) => html("div", { class: "row compact" }, children);
export const kbd = (key) => html("kbd", {}, key);
export const tag = (text, tone = "") => html("span", { class: `tag ${tone}` }, text);
export const problem = (...children) => html("p", { class: "problem", role: "alert" }, children);

/** Enter sends what a text area holds, and Shift+Enter starts a new line. */
export function onEnter(area, send) {
  area.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    event.stopPropagation();
    send();
  });
}
