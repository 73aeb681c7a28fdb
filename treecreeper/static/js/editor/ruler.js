// Measures text without laying it out in the page.

const context = document.createElement("canvas").getContext("2d");
const { fontFamily } = getComputedStyle(document.body);
const widths = new Map();

export function measure(text, size) {
  const key = `${size} ${text}`;
  if (!widths.has(key)) {
    context.font = `${size}px ${fontFamily}`;
    widths.set(key, context.measureText(text).width);
  }
  return widths.get(key);
}
