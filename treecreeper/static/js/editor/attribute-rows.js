// A tree's MISC attributes as rows under its words. A span is [first word, last word, label].

/** Neighbours with the same label share one bar, which keeps a row of languages quiet. */
export function runsOf({ kind, spans }) {
  const runs = [];
  for (const [first, last, label] of spans) {
    const before = runs.at(-1);
    if (kind === "labels" && before?.[1] === first - 1 && before[2] === label) before[1] = last;
    else runs.push([first, last, label]);
  }
  return runs;
}

export function attributeRow(attribute) {
  const { name, kind } = attribute;
  const cellOf = ([first, last, label]) => ({
    word: first,
    ...(kind === "text" ? { text: `→ ${label}` } : { text: label, last }),
    title: `${name}: ${label}`,
  });
  return { name: `misc:${name}`, cells: runsOf(attribute).map(cellOf) };
}

export const attributeRows = (tree) => (tree.attributes ?? []).map(attributeRow);
