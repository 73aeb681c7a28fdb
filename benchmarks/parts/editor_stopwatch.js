// Times each key from its press to the end of the frame that shows its effect. For a submit, that is the next tweet.
// Enter also ends typing, so the script sets `window.submits` before the one that submits.
//
// The editor asks the queue for the next tweet while the user is still at work, which hides the queue's time.
// So every other such request is held back until Enter is pressed, as if the user had submitted at once.
window.times = { key: [], fetchedAhead: [], fromQueue: [] };

let submissions = 0;
let requests = 0;
let sendHeldRequest = () => {};
const isHeld = (number) => number % 2 === 1;

const realFetch = window.fetch;
window.fetch = async (address, options) => {
  if (!address.endsWith("/next/annotate")) return realFetch(address, options);
  // Request 0 brings the first tweet, and request n the tweet that follows submission n.
  const number = requests++;
  if (isHeld(number) && submissions < number) {
    await new Promise((resolve) => (sendHeldRequest = resolve));
  }
  // The editor's time limit would count the wait for Enter.
  return realFetch(address, { ...options, signal: null });
};

function shownTweet() {
  return document.getElementById("editor").dataset.tweet;
}

function timeKey({ key, timeStamp, target }) {
  if (target.closest("dialog")) return;
  const before = shownTweet();
  let kind = "key";
  const submits = key === "Enter" && window.submits;
  if (submits) {
    window.submits = false;
    submissions += 1;
    kind = isHeld(submissions) ? "fromQueue" : "fetchedAhead";
    sendHeldRequest();
  }
  function awaitEffect() {
    if (submits && shownTweet() === before) requestAnimationFrame(awaitEffect);
    else setTimeout(() => window.times[kind].push(performance.now() - timeStamp));
  }
  requestAnimationFrame(awaitEffect);
}

addEventListener("keydown", timeKey, true);
