// The verdict: an answer's label, how it was reached, and its warnings.

import { element } from "./elements.js";
import { correctionNote } from "./reasons.js";
import { labelInWords, percentsApart, positiveChance, positiveInWords, toneOf } from "./wording.js";

const WARNINGS = {
  missing_bare_nuclei: "Bare nuclei wasn't scored, so this answer rests on the other scores.",
  unfamiliar_sample:
    "This sample is unlike those the model learnt from. Check the scores, and trust the answer less.",
  unfamiliar_text:
    "This text has no words, or is in a language that the model hasn't learnt. Trust the answer less.",
};
const NO_DIAGNOSIS = "For research only: not a diagnostic device.";

export function verdict(answer) {
  const { label, flag, category, correction, probabilities, warnings } = answer;
  return [
    element(
      `div.headline.${toneOf(label)}`,
      element("h3", labelInWords(answer)),
      category && category !== flag ? element("span.category", category) : "",
    ),
    correction ? correctionNote(correction) : comparison(answer),
    "malignant" in probabilities ? element("p.notice", NO_DIAGNOSIS) : "",
    ...warnings.map((code) => element("p.notice", WARNINGS[code] ?? code)),
  ];
}

function comparison(answer) {
  const [shownChance, shownThreshold] = percentsApart(positiveChance(answer), answer.threshold);
  const relation = toneOf(answer.label) === "positive" ? "reaches" : "is below";
  return element(
    "p",
    `The probability that it is ${positiveInWords(answer)} is `,
    element("strong", shownChance),
    `, which ${relation} the threshold of ${shownThreshold}.`,
  );
}
