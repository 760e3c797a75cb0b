// Taking messages from pasted lines or from files. Each is { line, text }, perhaps with a sender.

import { columnOf } from "./columns.js";
import { parseCsv } from "./csv.js";
import { FileProblem, textOf } from "./files.js";

const TABLE = /\.[ct]sv$/i;
const OTHER_FORMAT = /\.(json|jsonl|ndjson|xml|xlsx?|ods)$/i;

const linesOf = (text) => text.split(/\r\n?|\n/).map((line) => ({ text: line }));

function rowsOf(text) {
  const { header, rows } = parseCsv(text);
  const textAt = columnOf(header, "text");
  const senderAt = columnOf(header, "sender");
  if (textAt === undefined) {
    throw new FileProblem("No column is named text. Name one so in the first row, or paste the messages.");
  }
  // The header counts as a blank line, so that each row has the number that a spreadsheet shows.
  return [{ text: "" }, ...rows.map((cells) => ({ text: cells[textAt], sender: cells[senderAt] }))];
}

async function entriesOf(file) {
  if (OTHER_FORMAT.test(file.name)) {
    throw new FileProblem("The page opens plain text and CSV. Save it as CSV, or use the command nearbayes predict.");
  }
  const text = await textOf(file);
  return TABLE.test(file.name) ? rowsOf(text) : linesOf(text);
}

const numbered = (entries) => entries.map((entry, at) => ({ ...entry, line: at + 1 })).filter(({ text }) => text.trim());

export const messagesInLines = (lines) => numbered(linesOf(lines));

export async function messagesInFiles(files) {
  const messages = numbered((await Promise.all(files.map(entriesOf))).flat());
  if (!messages.length) throw new FileProblem("That file has no messages.");
  return messages;
}
