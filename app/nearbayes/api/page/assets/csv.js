// Saving rows as CSV, by the rules of files/results.py.

import { element } from "./elements.js";

const FORMULA = /^(?![+-]?[\d.]*$)\s*[=+@-]/; // a plain signed number is harmless

function cell(value) {
  const text = String(value ?? "");
  const guarded = FORMULA.test(text) ? `'${text}` : text;
  return /[",\r\n]/.test(guarded) ? `"${guarded.replaceAll('"', '""')}"` : guarded;
}

export function downloadCsv(name, rows) {
  const lines = rows.map((row) => `${row.map(cell).join(",")}\n`);
  const href = URL.createObjectURL(new Blob(lines, { type: "text/csv" }));
  Object.assign(element("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}
