// The flags under the choices, and fixing or waiving one.

import { project, root } from "../api.js";
import { button, hint, hintLine, html, kbd } from "../dom.js";
import { ask } from "./dialogs.js";
import { chooseFix } from "./fix-choices.js";
import { complain, currentWord, edit, editor, READ_ONLY, setup, update, wordAt } from "./store.js";
import { isolated } from "./text.js";

const SHOWN = 4;
const canFix = (flag) => flag.fixable || flag.choices.length > 0;
const canWaive = (flag) => flag.waivable;

/** What the keys act on: the selected word's first flag, or else the tweet's. */
function currentFlag(ability) {
  const open = editor.tree.flags.filter((flag) => !flag.waived && ability(flag));
  return editor.armed ? open.find((flag) => flag.word === editor.cursor) : open[0];
}

export function fix(flag = currentFlag(canFix)) {
  if (!flag) return complain("No flag here has a fix.");
  if (!editor.tree.editable) return complain(READ_ONLY);
  if (!flag.fixable) return chooseFix(flag);
  edit({ type: "fix", word: wordAt(flag.word).anchor, rule: flag.rule }, `fix ${wordAt(flag.word).form}`);
}

// A rule is often waived for the same reason again.
const lastReasons = new Map();
const setWaiver = (word, rule, reason) => edit({ type: "waive", word, rule, reason }, `waive ${rule}`);

export async function waive(flag = currentFlag(canWaive)) {
  if (!flag) return complain("No flag here can be waived.");
  // The words may be numbered anew while the user writes.
  const { anchor } = wordAt(flag.word);
  const answer = ask(`${flag.message} Why is the tree right all the same?`, "Waive", lastReasons.get(flag.rule));
  document.querySelector("#dialog input").select();
  const reason = await answer;
  if (!reason) return;
  lastReasons.set(flag.rule, reason);
  setWaiver(anchor, flag.rule, reason);
}

export function toggleClass() {
  const { anchor, outside, form } = currentWord();
  edit({ type: "classify", word: anchor, syntactic: outside }, `${form}: ${outside ? "" : "non-"}syntactic`);
}

function flagView(flag) {
  const offer = (label, ability, key, run) =>
    editor.tree.editable &&
    ability(flag) &&
    button([label, flag === currentFlag(ability) && kbd(key)], () => run(flag));
  const guideline = { href: `${root}/projects/${project}/conventions#${flag.rule}`, target: "_blank" };
  const text = html(
    "span",
    { class: "grow", onclick: () => update({ cursor: flag.word, armed: true }) },
    flag.severity === "error" ? "⚑ " : "⚐ Hint: ",
    isolated(flag.message),
    setup.rules.includes(flag.rule) && [" ", html("a", guideline, "Why?")],
    flag.waived && hint(" Waived: ", isolated(flag.waived)),
  );
  const actions = flag.waived
    ? editor.tree.editable && button("Withdraw", () => setWaiver(wordAt(flag.word).anchor, flag.rule, null))
    : [offer(flag.fixable ? "Fix" : "Choose…", canFix, "'", fix), offer("Waive…", canWaive, '"', waive)];
  return html("p", { class: `flag ${flag.waived ? "waived" : flag.severity}` }, text, actions);
}

export function flagsView() {
  const { flags } = editor.tree;
  const selected = (flag) => Number(editor.armed && flag.word === editor.cursor);
  const listed = flags.filter((flag) => flag.waivable).toSorted((a, b) => selected(b) - selected(a));
  const open = listed.filter((flag) => !flag.waived);
  const waived = listed.filter((flag) => flag.waived);
  // Only the flag of a blank cannot be waived.
  const gaps = new Set(flags.filter((flag) => !flag.waivable).map((flag) => flag.word)).size;
  const unfinished =
    gaps > 0 && hintLine(`Words without a head, a relation or a tag: ${gaps}. Space goes to the next.`);
  const more = open.length > SHOWN && hintLine(`and ${open.length - SHOWN} more; Space goes to the next`);
  return [unfinished, open.slice(0, SHOWN).map(flagView), more, waived.map(flagView)];
}
