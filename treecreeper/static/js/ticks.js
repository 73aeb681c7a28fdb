// Stores each tick of a rewrite's preview at once, so that a reload or a link loses none.

import { problem } from "./dom.js";

const table = document.querySelector("[data-ticks]");
let sending = Promise.resolve();

async function store(box, ticked) {
  const body = new URLSearchParams({ csrf_token: box.form.elements.csrf_token.value, shown: box.value });
  if (ticked) body.set("ticked", box.value);
  const reply = await fetch(table.dataset.ticks, { method: "POST", body, keepalive: true }).catch(() => null);
  if (reply?.ok && !reply.redirected) {
    const summary = new DOMParser().parseFromString(await reply.text(), "text/html");
    document.querySelector("#rewrite-summary").replaceChildren(...summary.body.childNodes);
  } else {
    box.checked = !ticked;
    table.before(problem(`The tick of tweet ${box.dataset.tweet} could not be stored. Reload the page.`));
  }
}

function send(box) {
  const ticked = box.checked;
  sending = sending.then(() => store(box, ticked));
}

table.addEventListener("change", (event) => send(event.target));
// On a slow line, some are changed before this script has arrived.
for (const box of table.querySelectorAll("[type=checkbox]")) {
  if (box.checked !== box.defaultChecked) send(box);
}
