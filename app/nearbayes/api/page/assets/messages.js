// Taking messages from pasted lines or from files. Each is { line, text }, perhaps with a sender.

import { columnOf } from "./columns.js";
import { parseCsv } from "./csv.js";
import { FileProblem, textOf } from "./files.js";

const TABLE = /\.[ct]sv$/i;
const HEADER_WITH_TABS = /^[\w ]*(\t[\w ]+)+[\r\n]/; // Excel saves such a table as .txt.
const NUMBERS = /^[\s+(]*\d[\d\s().:/-]*$/;
const OTHER_FORMAT = /\.(json|jsonl|ndjson|xml|xlsx?|ods)$/i;

const linesOf = (text) => text.split(/\r\n?|\n/).map((line) => ({ text: line }));

function rowsOf(text) {
  const { header, rows } = parseCsv(text);
  const textAt = columnOf(header, "text");
  const senderAt = columnOf(header, "sender");
  // A row of an export may say "SMS" too, but beside a number.
  if (textAt === undefined || header.some((cell) => NUMBERS.test(cell))) {
    throw new FileProblem("The first row must name the columns, with one named text. Or paste the messages.");
  }
  // The header counts as a blank line, so that each row has the number that a spreadsheet shows.
  return [{ text: "" }, ...rows.map((cells) => ({ text: cells[textAt], sender: cells[senderAt] }))];
}

async function entriesOf(file) {
  if (OTHER_FORMAT.test(file.name)) {
    throw new FileProblem("The page opens plain text and CSV. Save it as CSV, or use the command nearbayes predict.");
  }
  const text = await textOf(file);
  return TABLE.test(file.name) || HEADER_WITH_TABS.test(text) ? rowsOf(text) : linesOf(text);
}

const numbered = (entries) => entries.map((entry, at) => ({ ...entry, line: at + 1 })).filter(({ text }) => text.trim());

export const messagesInLines = (lines) => numbered(linesOf(lines));

export async function messagesInFiles(files) {
  const messages = numbered((await Promise.all(files.map(entriesOf))).flat());
  if (!messages.length) throw new FileProblem("That file has no messages.");
  return messages;
}
