// Reading and saving CSV. A cell is guarded from spreadsheets by the rule of files/results.py.

import { element } from "./elements.js";
import { FileProblem } from "./files.js";

const FORMULA = /^(?![+-]?[\d.]*$)\s*[=+@-]/; // A plain signed number is harmless.
const BYTE_ORDER_MARK = "\ufeff"; // Without it, Excel doesn't take a file for UTF-8.
const NO_SEPARATOR = "\0"; // Text never holds this character.

const guarded = (text) => (FORMULA.test(text) ? `'${text}` : text);
const unguarded = (text) => (text.startsWith("'") && FORMULA.test(text.slice(1)) ? text.slice(1) : text);

/** The first separator in the header, outside its quotes. */
function separatorOf(text) {
  const [header] = text.replaceAll(/"[^"]*"/g, "").split(/[\r\n]/, 1);
  return header.match(/[,;\t|]/)?.[0] ?? NO_SEPARATOR;
}

/** Two stray quotes are valid CSV, but each line between them has a separator with no space after it. */
function holdsRows(cell, separator) {
  const [, ...laterLines] = cell.split("\n");
  return laterLines.length > 0 && laterLines.every((line) => new RegExp(`[${separator}][^ ]`).test(line));
}

function recordsOf(text, separator) {
  const quotedCell = ' *"(?<quoted>[^"]*(?:""[^"]*)*)"';
  const plainCell = `(?!")(?<plain>[^${separator}\r\n]*)`;
  const nextCell = new RegExp(`(?:${quotedCell}|${plainCell})(?<end>[${separator}]|\r\n?|\n|$)`, "y");
  const records = [[]];
  for (;;) {
    const found = nextCell.exec(text);
    if (!found) throw new FileProblem(`Row ${records.length} has a stray quote. Mend it, and open the file again.`);
    const { quoted, plain, end } = found.groups;
    const endsUnlikeItsBreaks = end === "\r\n" && !quoted?.includes("\r\n"); // A spreadsheet wrote it.
    if (quoted && !endsUnlikeItsBreaks && holdsRows(quoted, separator)) {
      throw new FileProblem(`Row ${records.length} has quotes around what look like rows. Mend it, or use nearbayes predict.`);
    }
    records.at(-1).push(unguarded(plain ?? quoted.replaceAll('""', '"')));
    if (!end) return records;
    if (end !== separator) records.push([]);
  }
}

/** Gives { header, rows, separator }, with every row as wide as the header. Blank rows are kept. */
export function parseCsv(text) {
  const separator = separatorOf(text);
  const [header, ...records] = recordsOf(text, separator);
  const tooWide = records.findIndex((cells) => cells.slice(header.length).some((cell) => cell.trim()));
  if (tooWide >= 0) {
    throw new FileProblem(`Row ${tooWide + 2} has more cells than the header. Put its text in quotes.`);
  }
  const tooNarrow = records.findIndex((cells) => cells.length < header.length && cells.join("").trim());
  if (tooNarrow >= 0 && header.at(-1).trim()) {
    throw new FileProblem(`Row ${tooNarrow + 2} has fewer cells than the header. Mend it, and open the file again.`);
  }
  const rows = records.map((cells) => header.map((_, at) => cells[at] ?? ""));
  return { header, rows, separator };
}

function written(value) {
  const text = guarded(String(value ?? ""));
  return /[",;|\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** Rows end as a spreadsheet's do, so that no reader takes a text's own lines for rows. */
export function downloadCsv(name, { header, rows, separator = "," }) {
  const lines = [header, ...rows].map((cells) => `${cells.map(written).join(separator)}\r\n`);
  const href = URL.createObjectURL(new Blob([BYTE_ORDER_MARK, ...lines], { type: "text/csv" }));
  Object.assign(element("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}
