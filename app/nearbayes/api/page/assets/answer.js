// Drawing an answer: the verdict, and the reasons for it.

import { element, withShare } from "./elements.js";
import { labelInWords, percentsApart, toneOf } from "./wording.js";

const WARNINGS = {
  missing_bare_nuclei: "Bare nuclei wasn't scored, so this answer rests on the other scores.",
  unfamiliar_sample:
    "This sample is unlike those the model learnt from. Check the scores, and trust the answer less.",
  unfamiliar_text:
    "This text has no words, or is in a language that the model hasn't learnt. Trust the answer less.",
};
const NO_DIAGNOSIS = "For research only: not a diagnostic device.";
const CORRECTIONS = {
  text: "A correction decided this, not the model: the service's corrections list this text.",
  host: "A correction decided this, not the model: the service's corrections list the site that it links to.",
};

export function verdict(answer) {
  const { label, category, correction, probabilities, warnings } = answer;
  return [
    element(
      `div.headline.${toneOf(label)}`,
      element("h3", labelInWords(label)),
      category ? element("span.category", category) : "",
    ),
    correction ? element("p", CORRECTIONS[correction]) : comparison(answer),
    "malignant" in probabilities ? element("p.notice", NO_DIAGNOSIS) : "",
    ...warnings.map((code) => element("p.notice", WARNINGS[code] ?? code)),
  ];
}

function comparison({ label, probabilities, threshold }) {
  const [positive, chance] = Object.entries(probabilities).at(-1);
  const [shownChance, shownThreshold] = percentsApart(chance, threshold);
  return element(
    "p",
    `The probability that it is ${positive} is `,
    element("strong", shownChance),
    `, which ${label === positive ? "reaches" : "is below"} the threshold of ${shownThreshold}.`,
  );
}

export function reasons({ correction, explanation, model_version }, { text }) {
  const version = element("p.hint", `Model version ${model_version}`);
  if (correction) return [version];
  return [...(explanation.pieces ? tellingPieces(text, explanation.pieces) : vote(explanation)), version];
}

function tellingPieces(text, pieces) {
  if (!pieces.length) return [];
  const tone = ({ weight }) => (weight > 0 ? "positive" : "negative");
  const strongest = Math.max(...pieces.map(({ weight }) => Math.abs(weight)));
  const toScale = (built, { weight }) => withShare(built, Math.abs(weight) / strongest);
  const characters = [...text]; // offsets count code points, not UTF-16 units
  const between = (start, end) => characters.slice(start, end).join("");
  const message = Object.assign(element("p.message"), { dir: "auto" });
  let done = 0;
  for (const piece of pieces.toSorted((a, b) => a.start - b.start)) {
    const marked = element(`mark.${tone(piece)}`, between(piece.start, piece.end));
    message.append(between(done, piece.start), toScale(marked, piece));
    done = piece.end;
  }
  message.append(between(done));

  const row = (piece) =>
    element(
      "li",
      element("bdi", piece.text),
      toScale(element("span.bar"), piece),
      element("span.weight", `${piece.weight > 0 ? "+" : "−"}${Math.abs(piece.weight).toFixed(2)}`),
    );
  const list = (side, title) => {
    const rows = pieces.filter((piece) => tone(piece) === side).map(row);
    const content = rows.length ? element("ul", ...rows) : element("p.hint", "Nothing");
    return element(`div.${side}`, element("h5", title), content);
  };
  return [
    element("h4", "What counted"),
    message,
    element("div.pieces", list("positive", "Toward spam"), list("negative", "Away from spam")),
  ];
}

function vote({ votes, neighbours }) {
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
