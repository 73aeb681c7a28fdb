// The flags under the choices, and fixing or waiving one.

import { project, root } from "../api.js";
import { button, hint, html } from "../dom.js";
import { ask } from "./dialogs.js";
import { complain, currentWord, edit, editor, setup, update } from "./store.js";
import { isolated } from "./text.js";

const SHOWN = 4;
const wordOf = (flag) => editor.tree.words[flag.word - 1];

/** What the keys act on: the selected word's first flag, or else the tweet's. */
function currentFlag(able) {
  const open = editor.tree.flags.filter((flag) => !flag.waived && flag[able]);
  return editor.armed ? open.find((flag) => flag.word === editor.cursor) : open[0];
}

export function fix(flag = currentFlag("fixable")) {
  if (!flag) return complain("No flag here has a fix.");
  edit({ type: "fix", word: wordOf(flag).anchor, rule: flag.rule }, `fix ${wordOf(flag).form}`);
}

const setWaiver = (flag, reason) => edit({ type: "waive", word: wordOf(flag).anchor, rule: flag.rule, reason }, `waive ${flag.rule}`);

export async function waive(flag = currentFlag("waivable")) {
  if (!flag) return complain("No flag here can be waived.");
  const reason = await ask(`${flag.message} Why is the tree right all the same?`, "Waive");
  if (reason) setWaiver(flag, reason);
}

export function toggleClass() {
  const { anchor, outside, form } = currentWord();
  edit({ type: "classify", word: anchor, syntactic: outside }, `${form}: ${outside ? "" : "non-"}syntactic`);
}

function flagView(flag) {
  const act = (label, able, key, run) =>
    editor.tree.editable && flag[able] && button([label, flag === currentFlag(able) && html("kbd", {}, key)], () => run(flag));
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
    ? editor.tree.editable && button("Withdraw", () => setWaiver(flag, null))
    : [act("Fix", "fixable", "'", fix), act("Waive…", "waivable", '"', waive)];
  return html("p", { class: `flag ${flag.waived ? "waived" : flag.severity}` }, text, actions);
}

export function flagsView() {
  const own = (flag) => Number(editor.armed && flag.word === editor.cursor);
  const flags = editor.tree.flags.filter((flag) => flag.waivable).toSorted((a, b) => own(b) - own(a));
  const gaps = new Set(editor.tree.flags.filter((flag) => !flag.waivable).map((flag) => flag.word)).size;
  const unfinished = gaps > 0 && html("p", { class: "hint" }, `Words without a head, a relation or a tag: ${gaps}. Space goes to the next.`);
  const [open, waived] = [false, true].map((state) => flags.filter((flag) => Boolean(flag.waived) === state));
  const more = open.length > SHOWN && html("p", { class: "hint" }, `and ${open.length - SHOWN} more; Space goes to the next`);
  return [unfinished, open.slice(0, SHOWN).map(flagView), more, waived.map(flagView)];
}
