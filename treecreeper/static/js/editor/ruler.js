// Measures text without laying it out in the page. Where there is no page, it guesses on the wide side.

// In ems. The first that fits a character counts.
const GUESSES = [
  [/[\p{M}\p{Cf}]/u, 0],
  [/[\p{Extended_Pictographic}\u2e80-\ud7ff\uf900-\ufaff\uff00-\uff60\u{10000}-\u{3ffff}]/u, 1.25],
  [/[mwMW@%←…—]/u, 1],
  [/\p{Lu}/u, 0.75],
  [/[ iljtfr.,:;'!|]/u, 0.36],
  [/[\0-\u052f]/u, 0.6],
  [/[^]/u, 0.9],
];
const context = globalThis.document?.createElement("canvas").getContext("2d");
const fontFamily = context && getComputedStyle(document.body).fontFamily;
const widths = new Map();

function widthOf(text, size) {
  if (!context) return [...text].reduce((sum, each) => sum + size * GUESSES.find(([kind]) => kind.test(each))[1], 0);
  context.font = `${size}px ${fontFamily}`;
  return context.measureText(text).width;
}

export function measure(text, size) {
  const key = `${size} ${text}`;
  if (!widths.has(key)) widths.set(key, widthOf(text, size));
  return widths.get(key);
}
