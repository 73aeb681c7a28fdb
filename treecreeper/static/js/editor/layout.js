// Places words and arcs so that no two labels overlap. A long tweet is wrapped into rows.
//
// A column is { width, startsSentence, joined }. An arc is { from, to, width, stubWidth, below }, where `from` and
// `to` are column indices. An arc from the root (null), or from another row, is drawn as a stub over its word.

const GAP = 4;
const SENTENCE_GAP = 26;
// An arc leaves its head off centre, clear of the arc that arrives there.
const PORT = 7;
const LABEL_MARGIN = 6;
// What a new row costs, in arcs that are cut, and what it costs on top inside a multiword token.
const ROW_COST = 6;
const CUT_TOKEN_COST = 100;

const isStub = (arc, first, last) => arc.from === null || arc.from < first || arc.from > last;

/** The centres of the columns `first` to `last`, and the right edge of the row up to each. */
function place(columns, arcs, first, last) {
  const centres = [];
  const edges = [];
  for (let index = first; index <= last; index++) {
    const touching = arcs.byEnd[index];
    const stubs = touching.filter((arc) => arc.to === index && isStub(arc, first, last));
    const stub = Math.max(0, ...stubs.map((arc) => arc.stubWidth));
    const gap = columns[index].startsSentence ? SENTENCE_GAP : GAP;
    const start = index === first ? 0 : centres[index - 1] + columns[index - 1].width / 2 + gap;
    let centre = Math.max(start + columns[index].width / 2, stub / 2);
    for (const arc of touching) {
      const other = arc.from === index ? arc.to : arc.from;
      if (other !== null && other >= first && other < index) {
        centre = Math.max(centre, centres[other] + arc.width + PORT + 2 * LABEL_MARGIN);
      }
    }
    centres[index] = centre;
    edges[index] = Math.max(edges[index - 1] ?? 0, centre + Math.max(columns[index].width, stub) / 2);
  }
  return { centres, edges };
}

/** The rows that fit, with as few rows and as few arcs between them as can be. */
function wrap(columns, arcs, width) {
  const crossing = columns.map(() => 0);
  for (const { from, to } of arcs.all) {
    for (let index = Math.min(from ?? to, to) + 1; index <= Math.max(from ?? to, to); index++) crossing[index]++;
  }
  const best = [{ cost: 0 }];
  columns.forEach((column, first) => {
    const cost = best[first].cost + ROW_COST + crossing[first] + (column.joined ? CUT_TOKEN_COST : 0);
    for (let last = first; last < columns.length; last++) {
      if (last > first && place(columns, arcs, first, last).edges[last] > width) break;
      // The fraction breaks ties in favour of rows of even length.
      const total = cost + 1 / (last - first + 1);
      if (!best[last + 1] || total < best[last + 1].cost) best[last + 1] = { cost: total, first };
    }
  });
  const rows = [];
  for (let end = columns.length; end > 0; end = best[end].first) rows.unshift([best[end].first, end - 1]);
  return rows;
}

/** Short arcs lie low. Each takes the first level above all that it would touch. */
function stack(arcs, centres, first, last) {
  const inside = arcs.filter((arc) => arc.to >= first && arc.to <= last);
  const whole = inside.filter((arc) => !isStub(arc, first, last));
  const reach = (head) =>
    Math.max(0, ...whole.filter((arc) => arc.from === head).map((arc) => Math.abs(arc.to - head)));
  const placed = inside.map((arc) => {
    const end = centres[arc.to];
    if (isStub(arc, first, last)) {
      const half = arc.stubWidth / 2;
      // A stub lies just above the longest arc from its word.
      return { arc, stub: true, end, label: end, left: end - half, right: end + half, span: reach(arc.to) + 0.5 };
    }
    const towards = Math.sign(arc.to - arc.from);
    const start = centres[arc.from] + towards * PORT;
    const label = end - towards * Math.min(Math.abs(end - start) / 2, arc.width / 2 + 22);
    return {
      arc,
      start,
      end,
      label,
      left: Math.min(start, end),
      right: Math.max(start, end),
      span: Math.abs(arc.to - arc.from),
    };
  });
  placed.sort((a, b) => a.span - b.span);
  placed.forEach((item, index) => {
    const under = placed
      .slice(0, index)
      .filter(
        (other) => other.arc.below === item.arc.below && other.left < item.right + 2 && item.left < other.right + 2,
      );
    item.level = 1 + Math.max(0, ...under.map((other) => other.level));
  });
  return placed;
}

export function layOut(columns, allArcs, width) {
  const arcs = { all: allArcs, byEnd: columns.map(() => []) };
  for (const arc of allArcs) {
    arcs.byEnd[arc.to].push(arc);
    if (arc.from !== null) arcs.byEnd[arc.from].push(arc);
  }
  const end = columns.length - 1;
  const ranges = place(columns, arcs, 0, end).edges[end] <= width ? [[0, end]] : wrap(columns, arcs, width);
  return ranges.map(([first, last]) => {
    const { centres, edges } = place(columns, arcs, first, last);
    return { first, last, centres, width: edges[last], arcs: stack(allArcs, centres, first, last) };
  });
}
