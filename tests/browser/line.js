// A line to the server that tests can spoil, and a record of what was on screen whenever the user asked to submit.
//
// localStorage.line is "up", "slow", "held" (nothing moves until it changes), "down", or "deaf" (answers are lost).

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const realFetch = window.fetch;

window.fetch = async (...request) => {
  while (localStorage.line === "held") await pause(20);
  if (localStorage.line === "slow") await pause(150);
  if (localStorage.line === "down") throw new TypeError("The line is down.");
  const response = await realFetch(...request);
  if (localStorage.line === "slow") await pause(150);
  if (localStorage.line === "deaf") throw new TypeError("The answer was lost.");
  return response;
};

window.onScreen = () => {
  const words = [...document.querySelectorAll("#editor:not([hidden]) #drawing .word")].map((word) => {
    const arc = document.querySelector(`#drawing [data-relation="${word.dataset.word}"]:has(text)`);
    const label = (element) => element?.textContent.replace(/^[⚑↻] | ← .*$/g, "").replace(/\?$/, "") ?? "_";
    return [word.querySelector(".form").textContent, label(word.querySelector(".upos")), arc?.dataset.head, label(arc)];
  });
  const cells = (row) => [...row.querySelectorAll("input")].map((input) => input.value || "_");
  return {
    tweet: Number(document.getElementById("editor")?.dataset.tweet),
    bar: document.getElementById("save-state").textContent,
    words,
    table: [...document.querySelectorAll('#panel tr[data-key^="word"]:not(.gone)')].map(cells),
  };
};

const record = () =>
  localStorage.setItem(`shown:${performance.timeOrigin + performance.now()}`, JSON.stringify(onScreen()));
addEventListener("keydown", ({ key }) => key === "Enter" && record(), true);
addEventListener("click", ({ detail, target }) => detail === 1 && target.closest(".primary") && record(), true);
