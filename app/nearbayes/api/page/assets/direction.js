// Which way a message reads. A browser goes by the first letter, which is often a Latin name's.

const LETTER = /\p{Letter}/u;
const RIGHT_TO_LEFT_LETTER = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/u;
const LINK_OR_CODE = /[a-z]\.[a-z]|[a-z]\d|\d[a-z]/i;
// It is under half because Latin names are common in these scripts' texts, and the reverse is rare.
const LEAST_SHARE_OF_WORDS = 0.4;

export function directionOf(text) {
  const words = text.split(/\s+/).filter((word) => LETTER.test(word) && !LINK_OR_CODE.test(word));
  const rightToLeft = words.filter((word) => RIGHT_TO_LEFT_LETTER.test(word));
  return rightToLeft.length > LEAST_SHARE_OF_WORDS * words.length ? "rtl" : "ltr";
}

/** A text box can't be told each line's direction, so a mixed list is left to the browser. */
export function directionOfLines(lines) {
  const directions = new Set(lines.split("\n").filter((line) => LETTER.test(line)).map(directionOf));
  return directions.size === 1 ? [...directions][0] : "auto";
}

/** Turns an element that holds a message the way that the message reads. */
export function withDirection(built) {
  built.dir = directionOf(built.textContent);
  return built;
}
