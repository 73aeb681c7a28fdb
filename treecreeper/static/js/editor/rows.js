// The rows that the editor draws under the words, such as lemmas or named entities. word-rows.js describes a row.

const sources = [];

/** `source(tree)` gives a list of rows. It is asked at each drawing, so it should be quick. */
export const addRows = (source) => sources.push(source);
export const rowsOf = (tree) => sources.flatMap((source) => source(tree));

export function clickCell(tree, name, word) {
  const row = rowsOf(tree).find((each) => each.name === name);
  row?.click(word);
}
