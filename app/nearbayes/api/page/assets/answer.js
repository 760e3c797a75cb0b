// Drawing an answer: the verdict, and the reasons for it.

import { element, inWords, withShare } from "./elements.js";

const WARNINGS = {
  missing_bare_nuclei: "Bare nuclei wasn't scored, so this answer rests on the other scores.",
  unfamiliar_sample:
    "This sample is unlike those the model learnt from. Check the scores, and trust the answer less.",
  unfamiliar_text:
    "The model knows too little of this text to judge it well. It may be empty, very short or in another language.",
};

const toneOf = (label) => (["spam", "malignant"].includes(label) ? "positive" : "negative");

function percent(share) {
  if (share > 0.999 && share < 1) return "over 99.9%";
  if (share < 0.001 && share > 0) return "under 0.1%";
  return `${Number((share * 100).toFixed(1))}%`;
}

export function verdict({ label, category, probabilities, threshold, warnings }) {
  const [positive, chance] = Object.entries(probabilities).at(-1);
  const tone = toneOf(label);
  const side = label === positive ? "reaches" : "is below";
  const gauge = element(
    `div.gauge.${tone}`,
    withShare(element("div.fill"), chance),
    withShare(element("div.threshold", element("span", `threshold ${percent(threshold)}`)), threshold),
  );
  gauge.ariaHidden = true; // the sentence says the same
  return [
    element(
      `div.headline.${tone}`,
      element("h3", label === "ham" ? "Not spam" : inWords(label)),
      category ? element("span.category", category) : "",
    ),
    element(
      "p",
      `The probability that it is ${positive} is `,
      element("strong", percent(chance)),
      `, which ${side} the threshold of ${percent(threshold)}.`,
    ),
    gauge,
    label === positive && chance < 0.5
      ? element("p.hint", "A threshold below 50% misses fewer cases, at the cost of more false alarms.")
      : "",
    ...warnings.map((code) => element("p.notice", WARNINGS[code] ?? code)),
  ];
}

export function reasons({ explanation, model_version }, { text }) {
  return [
    ...(explanation.pieces ? tellingPieces(text, explanation.pieces) : vote(explanation)),
    element("p.hint", `Model version ${model_version}`),
  ];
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
    element("table", cells("th", "Label", "Distance", "Scores, in the form's order"), ...neighbours.map(row)),
  );
}
