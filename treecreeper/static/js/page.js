// The small behaviours of all pages.

import { call, project, user } from "./api.js";
import { byId, html, onEnter, problem } from "./dom.js";
import { showSaveState } from "./save-state.js";

const FIRST_POLL_MS = 100;
const SLOWEST_POLL_MS = 400;
const OUTCOME_KEY = "treecreeper:outcome";
const PACE_KNOWN_MS = 10_000;
const firstSeen = new WeakMap();
let formTouched = false;
const each = (selector, action) => document.querySelectorAll(selector).forEach(action);
const isActive = (state) => state === "queued" || state === "running";

/** By the pace of the job's present stage since the page first saw it. */
function timeLeft(element, { stage, done, total }) {
  if (firstSeen.get(element)?.stage !== stage) firstSeen.set(element, { stage, done, at: Date.now() });
  const first = firstSeen.get(element);
  const watched = Date.now() - first.at;
  if (watched < PACE_KNOWN_MS || done <= first.done) return "";
  const minutes = Math.round((watched * (total - done)) / (done - first.done) / 60_000);
  return minutes > 1 ? `, about ${minutes} minutes left` : "";
}

/** Polls a job. `points` is how many points its training curves had when they were last drawn. */
async function follow(element, points = null, pause = FIRST_POLL_MS) {
  const { status, data: job } = await call(`/projects/${project}/jobs/${element.dataset.job}`);
  if (status === 200) {
    const bar = element.querySelector("progress");
    bar.max = job.total || 1;
    bar.value = job.state === "done" ? bar.max : job.done;
    const running = job.total
      ? `${job.stage}: ${job.done.toLocaleString()} of ${job.total.toLocaleString()}${timeLeft(element, job)}`
      : job.stage || "starting";
    const text = { queued: "waiting for a worker", running }[job.state] ?? (job.message || job.state);
    element.querySelector(".job-text").textContent = text;
    element.dataset.state = job.state;
    if (points !== null && job.points !== points) {
      each(`img[data-curve="${element.dataset.job}"]`, (image) => {
        image.src = `${image.src.split("?")[0]}?points=${job.points}`;
      });
    }
  }
  if (!isActive(element.dataset.state)) return showResult(element);
  setTimeout(follow, pause, element, job.points ?? points, Math.min(1.5 * pause, SLOWEST_POLL_MS));
}

/** A job shows its result by itself, unless a reload would lose what the user has typed. */
function showResult(element) {
  const then = element.closest("[data-then]")?.dataset.then;
  if (element.closest("[data-bulk]") && !formTouched) {
    const outcome = { text: element.querySelector(".job-text").textContent, done: element.dataset.state === "done" };
    sessionStorage.setItem(OUTCOME_KEY, JSON.stringify(outcome));
    location.reload();
  } else if (element.closest("[data-reload]") || (then && !formTouched)) location.reload();
  else if (then) element.append(html("a", { href: then, class: "button" }, "Show the result"));
  element.parentElement.querySelector("[data-while-active]")?.remove();
}

function showKeptOutcome() {
  const outcome = JSON.parse(sessionStorage.getItem(OUTCOME_KEY));
  if (!outcome) return;
  sessionStorage.removeItem(OUTCOME_KEY);
  byId("held").after(
    outcome.done ? html("p", { class: "notice", role: "status" }, outcome.text) : problem(outcome.text),
  );
}

byId("theme").addEventListener("click", () => {
  const page = document.documentElement.dataset;
  const dark = page.theme === "system" ? matchMedia("(prefers-color-scheme: dark)").matches : page.theme === "dark";
  page.theme = dark ? "light" : "dark";
  localStorage.setItem("treecreeper:theme", page.theme);
});
// The server acts once on a form that is sent twice. But the second click of a double click can also land on the next
// page, whose form is another.
addEventListener(
  "click",
  (event) => {
    if (event.detail < 2 || !event.target.closest("form[method=post] button")) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);
addEventListener("input", () => (formTouched = true));
each("[data-back]", (control) => control.addEventListener("click", () => history.back()));
each("[data-press]", (control) => control.click());
each("[data-confirm]", (control) =>
  control.addEventListener("click", (event) => confirm(control.dataset.confirm) || event.preventDefault()),
);
each("[data-key]", (control) =>
  addEventListener("keydown", (event) => {
    if (event.key === control.dataset.key && !event.repeat && !event.ctrlKey && !event.metaKey) control.click();
  }),
);
each("[data-enter]", (area) => onEnter(area, () => area.form.requestSubmit()));
const trees = document.querySelectorAll("[data-tree]");
if (trees.length) import("./trees.js").then(({ drawTrees }) => drawTrees(trees));
each(".job", (element) => isActive(element.dataset.state) && follow(element));
showKeptOutcome();
byId("new-link")?.select();
if (user) showSaveState();
