// Every word has a key of its own: a to z, then A to Z, then the same again after each ";".

const LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
export const NEXT_PAGE = ";";

export function keyOf(number) {
  const page = Math.floor((number - 1) / LETTERS.length);
  return NEXT_PAGE.repeat(page) + LETTERS[(number - 1) % LETTERS.length];
}

/** The word that a key press names, or 0. On a keyboard without Latin letters, the key's place counts. */
export function wordOf(event, page) {
  let letter = event.key;
  if (/^\P{ASCII}$/u.test(letter) && /^Key[A-Z]$/.test(event.code)) {
    letter = event.shiftKey ? event.code[3] : event.code[3].toLowerCase();
  }
  const place = letter.length === 1 ? LETTERS.indexOf(letter) : -1;
  return place < 0 ? 0 : page * LETTERS.length + place + 1;
}
