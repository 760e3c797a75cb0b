// The reasons for an answer: the pieces of a message that counted, or the nearest samples' vote.

import { withDirection } from "./direction.js";
import { element, withShare } from "./elements.js";
import { positiveInWords, toneOf } from "./wording.js";

const CORRECTED_BY = {
  text: "this text",
  host: "the site that it links to",
  link: "a link in it",
  phone: "a phone number in it",
  sender: "its sender",
};
const SENDER_FORMS = { phone: "a phone number", short_code: "a short code", name: "a name", email: "an email address" };

const toneOfPiece = ({ weight }) => (weight > 0 ? "positive" : "negative");

export const correctionNote = (kind) =>
  element("p", `A correction decided this, not the model: the service's corrections list ${CORRECTED_BY[kind]}.`);

export function messageReasons(answer, text) {
  if (answer.correction) return [correctionNote(answer.correction)];
  const { pieces, sender } = answer.explanation;
  const shares = sender?.weight ? [...pieces, sender] : pieces;
  if (!shares.length) return [element("p.hint", "Nothing in this text counted either way.")];

  const strongest = Math.max(...shares.map(({ weight }) => Math.abs(weight)));
  const toScale = (built, { weight }) => withShare(built, Math.abs(weight) / strongest);
  const row = (share) =>
    element(
      "li",
      share === sender ? element("em", `From ${SENDER_FORMS[sender.form]}`) : element("bdi", share.text),
      toScale(element("span.bar"), share),
      element("span.weight", `${share.weight > 0 ? "+" : "−"}${Math.abs(share.weight).toFixed(2)}`),
    );
  const strongestFirst = shares.toSorted((a, b) => Math.abs(b.weight) - Math.abs(a.weight));
  const list = (tone, title) => {
    const rows = strongestFirst.filter((share) => toneOfPiece(share) === tone).map(row);
    const content = rows.length ? element("ul", ...rows) : element("p.hint", "Nothing");
    return element(`div.${tone}`, element("h5", `${title} ${positiveInWords(answer)}`), content);
  };
  return [
    element("h4", "What counted"),
    markedMessage(text, pieces, toScale),
    element("div.pieces", list("positive", "Toward"), list("negative", "Away from")),
  ];
}

function markedMessage(text, pieces, toScale) {
  const characters = [...text]; // Offsets count code points, not UTF-16 units.
  const between = (start, end) => characters.slice(start, end).join("");
  const message = element("p.message");
  let done = 0;
  for (const piece of pieces.toSorted((a, b) => a.start - b.start)) {
    const marked = element(`mark.${toneOfPiece(piece)}`, between(piece.start, piece.end));
    message.append(between(done, piece.start), toScale(marked, piece));
    done = piece.end;
  }
  message.append(between(done));
  return withDirection(message);
}

export function sampleReasons({ explanation: { votes, neighbours } }) {
  const voters = Object.values(votes).reduce((sum, count) => sum + count);
  const tally = ([label, count]) =>
    element(
      `div.tally.${toneOf(label)}`,
      element("span", element("strong", count), ` ${label}`),
      element("span.dots", ...Array.from({ length: count }, () => element("i"))),
    );
  return [
    element("h4", `How the ${voters} nearest training samples vote`),
    ...Object.entries(votes).map(tally),
    element(
      "p.hint",
      "The label follows the probability, which can also weigh how near each class's samples are. " +
        "Close to the threshold, the vote may point the other way.",
    ),
    neighbours ? neighbourTable(neighbours) : "",
  ];
}

function neighbourTable(neighbours) {
  const cells = (tag, ...contents) => element("tr", ...contents.map((each) => element(tag, each)));
  const row = ({ label, distance, scores }) =>
    cells(
      "td",
      element(`span.${toneOf(label)}`, label),
      distance.toFixed(2),
      element("code", Object.values(scores).map((each) => `${each ?? "?"}`.padStart(2)).join(" ")),
    );
  return element(
    "details",
    element("summary", "Show these samples"),
    element("table.samples", cells("th", "Label", "Distance", "Scores, in the form's order"), ...neighbours.map(row)),
  );
}
