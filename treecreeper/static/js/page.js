// The small behaviours of all pages.

import { call, project, user } from "./api.js";
import { byId, html } from "./dom.js";
import { showSaveState } from "./save-state.js";

const POLL_MS = 400;
const each = (selector, action) => document.querySelectorAll(selector).forEach(action);
const isActive = (state) => state === "queued" || state === "running";

async function follow(element, points = null) {
  const { status, data: job } = await call(`/projects/${project}/jobs/${element.dataset.job}`);
  if (status === 200) {
    const bar = element.querySelector("progress");
    bar.max = job.total || 1;
    bar.value = job.state === "done" ? bar.max : job.done;
    const running = job.total ? `${job.stage}: ${job.done.toLocaleString()} of ${job.total.toLocaleString()}` : "starting";
    const text = { queued: "waiting for a worker", running }[job.state] ?? (job.message || job.state);
    element.querySelector(".job-text").textContent = text;
    element.dataset.state = job.state;
    if (points !== null && job.points !== points) {
      each(`img[data-curve="${element.dataset.job}"]`, (image) => {
        image.src = `${image.src.split("?")[0]}?points=${job.points}`;
      });
    }
  }
  const then = element.closest("[data-then]")?.dataset.then;
  if (isActive(element.dataset.state)) setTimeout(follow, POLL_MS, element, job.points ?? points);
  else if (element.closest("[data-reload]")) location.reload();
  else if (then) element.append(html("a", { href: then }, "Show the result"));
}

byId("theme").addEventListener("click", () => {
  const page = document.documentElement.dataset;
  const dark = page.theme === "system" ? matchMedia("(prefers-color-scheme: dark)").matches : page.theme === "dark";
  page.theme = dark ? "light" : "dark";
  localStorage.setItem("treecreeper:theme", page.theme);
});
each("form[data-live]", (form) => form.addEventListener("change", () => form.requestSubmit()));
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
each("[data-enter]", (area) =>
  area.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    area.form.requestSubmit();
  }),
);
const trees = document.querySelectorAll("[data-tree]");
if (trees.length) import("./trees.js").then(({ drawTrees }) => drawTrees(trees));
each(".job", (element) => isActive(element.dataset.state) && follow(element));
byId("new-link")?.select();
if (user) showSaveState();
