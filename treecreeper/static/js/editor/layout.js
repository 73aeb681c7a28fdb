// Places words and arcs so that no two labels overlap. A long tweet is wrapped into lines.
//
// A column is { width, after, startsSentence, joined, endsLine }, where `after` is room to leave after it. An arc is
// { from, to, width, stubWidth, length, below }, where `from` and `to` are column indices, the widths are its label's,
// and `length` is the least that it needs. An arc from the root (null), or from another line, is a stub over its word.

const GAP = 4;
const SENTENCE_GAP = 22;
// An arc leaves its head off centre, clear of the arc that arrives there.
const PORT = 7;
// What a new line costs, in arcs that are cut: anywhere, where the post has one, and inside a multiword token.
const LINE_COST = 6;
const OWN_LINE_COST = 4;
const CUT_TOKEN_COST = 100;

const isStub = (arc, first, last) => arc.from === null || arc.from < first || arc.from > last;

/** The centres of the columns `first` to `last`, by their indices, and the width of their line. */
function place(columns, arcs, first, last) {
  const centres = [];
  let [start, width] = [0, 0];
  for (let index = first; index <= last; index++) {
    const column = columns[index];
    if (index > first) start += column.startsSentence ? SENTENCE_GAP : GAP;
    let centre = start + column.width / 2;
    let stub = 0;
    for (const arc of arcs.byEnd[index]) {
      const other = arc.from === index ? arc.to : arc.from;
      if (arc.to === index && isStub(arc, first, last)) stub = Math.max(stub, arc.stubWidth);
      else if (other >= first && other < index) centre = Math.max(centre, centres[other] + arc.length + PORT);
    }
    centres[index] = centre = Math.max(centre, stub / 2);
    start = centre + column.width / 2 + column.after;
    width = Math.max(width, start, centre + stub / 2);
  }
  return { centres, width };
}

/** The lines that fit, with as few lines and as few arcs between them as can be. */
function wrap(columns, arcs, width) {
  const crossing = columns.map(() => 0);
  for (const { from, to } of arcs.all) {
    for (let index = Math.min(from ?? to, to) + 1; index <= Math.max(from ?? to, to); index++) crossing[index]++;
  }
  const best = [{ cost: 0 }];
  columns.forEach((column, first) => {
    const lineCost = columns[first - 1]?.endsLine ? OWN_LINE_COST : LINE_COST;
    const cost = best[first].cost + lineCost + crossing[first] + (column.joined ? CUT_TOKEN_COST : 0);
    let leastWidth = 0;
    for (let last = first; last < columns.length; last++) {
      leastWidth += columns[last].width;
      // The fraction breaks ties in favour of lines of even length.
      const total = cost + 1 / (last - first + 1);
      // Placing is the slow part, so it is left until the line would be chosen.
      const isBetter = !best[last + 1] || total < best[last + 1].cost;
      if (last > first && (leastWidth > width || (isBetter && place(columns, arcs, first, last).width > width))) break;
      if (isBetter) best[last + 1] = { cost: total, first };
    }
  });
  const lines = [];
  for (let end = columns.length; end > 0; end = best[end].first) lines.unshift([best[end].first, end - 1]);
  return lines;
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
  const ranges = place(columns, arcs, 0, end).width <= width ? [[0, end]] : wrap(columns, arcs, width);
  return ranges.map(([first, last]) => {
    const placed = place(columns, arcs, first, last);
    return { first, last, ...placed, arcs: stack(allArcs, placed.centres, first, last) };
  });
}
