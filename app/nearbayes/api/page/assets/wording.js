// Labels, counts and probabilities, as the page says them.

export const inWords = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
export const toneOf = (label) => (["spam", "malignant"].includes(label) ? "positive" : "negative");
export const positiveChance = ({ probabilities }) => Object.values(probabilities).at(-1);
export const inFigures = (count) => count.toLocaleString("en");
export const counted = (count, noun) => `${inFigures(count)} ${noun}${count === 1 ? "" : "s"}`;

export function labelInWords({ label, flag }) {
  if (flag === "scam") return label === "spam" ? "Scam" : "Not a scam";
  return label === "ham" ? "Not spam" : inWords(label);
}

/** What the threshold looks for: "spam", "a scam" or "malignant". */
export const positiveInWords = ({ probabilities, flag }) =>
  flag === "scam" ? "a scam" : Object.keys(probabilities).at(-1);

export function percent(share, decimals = 1) {
  const least = 10 ** -decimals / 100;
  const written = (value) => `${(value * 100).toLocaleString("en", { maximumFractionDigits: decimals })}%`;
  if (share > 1 - least && share < 1) return `over ${written(1 - least)}`;
  if (share < least && share > 0) return `under ${written(least)}`;
  return written(share);
}

/** Two shares, with as many decimals as tell them apart. */
export function percentsApart(one, other) {
  const decimals = [1, 2, 3, 4, 5, 6].find((count) => percent(one, count) !== percent(other, count));
  return [percent(one, decimals), percent(other, decimals)];
}
