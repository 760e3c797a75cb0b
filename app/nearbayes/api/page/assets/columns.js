// Finding a table's columns by the names that core/column_names.py knows.

import { FileProblem } from "./files.js";

// Each field has its usual names, then names that count only when no column has a usual one.
const NAMES = {
  text: ["(text|sms|message|msg)s?|(text|sms|message|msg)?(text|message|body|content)", "txt|sentence"],
  label: [
    "(true|class|spam)?labels?|class|diagnosis|target|truth|(is)?(spam|malignant)",
    "category|type|classification|outcome|result|y",
  ],
};
const REMARKS_AND_PUNCTUATION = /\([^()]*\)|\[[^[\]]*\]|[^\p{Letter}\p{Number}]/gu;

const plainName = (cell) => cell.normalize("NFKC").toLowerCase().replaceAll(REMARKS_AND_PUNCTUATION, "");

/** The place of the column that holds `field`, or undefined. */
export function columnOf(header, field) {
  for (const names of NAMES[field] ?? [field]) {
    const pattern = new RegExp(`^(${names})$`);
    const places = [...header.keys()].filter((at) => pattern.test(plainName(header[at])));
    if (places.length > 1) throw new FileProblem(`Several columns could be the ${field}. Rename all but one.`);
    if (places.length) return places[0];
  }
  return undefined;
}
