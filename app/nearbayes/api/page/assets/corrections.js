// The corrections to be saved: the rows of the user's own file, with the page's marks on top.

import { columnOf } from "./columns.js";
import { downloadCsv, parseCsv } from "./csv.js";
import { FileProblem, textOf } from "./files.js";

// Beside a text or a host the other columns are only notes, so those two come first.
const KINDS = ["text", "host", "link", "phone", "sender"];

/** Reads a table whole, with the columns that the page doesn't know. */
function tableOf(text) {
  const { header, rows, separator } = parseCsv(text);
  const columns = Object.fromEntries(["label", ...KINDS].map((field) => [field, columnOf(header, field)]));
  if (columns.label === undefined || KINDS.every((kind) => columns[kind] === undefined)) {
    throw new FileProblem(
      `The page opens corrections as CSV, with the column label and one or more of ${KINDS.join(", ")}.`,
    );
  }
  const filledRows = rows.filter((cells) => cells.some((cell) => cell.trim()));
  if (columns.text === undefined) {
    columns.text = header.length;
    header.push("text");
    for (const cells of filledRows) cells.push("");
  }
  return { header, rows: filledRows, separator, columns };
}

/** Fires "change" whenever it changes. */
export class Corrections extends EventTarget {
  openedName = null;
  #table = tableOf("label,text,host");
  #marks = new Map(); // It maps a text to its right label, so copies of a text can't disagree.
  #lastSaved = JSON.stringify([]);

  markOf(text) {
    return this.#marks.get(text);
  }

  mark(text, label) {
    this.#marks.set(text, label);
    this.#announce();
  }

  unmark(text) {
    this.#marks.delete(text);
    this.#announce();
  }

  /** The file takes the place of one that was opened before. The marks stay. */
  async open(file) {
    this.#table = tableOf(await textOf(file));
    this.#lastSaved = JSON.stringify(this.#table.rows);
    this.openedName = file.name;
    this.#announce();
  }

  save() {
    const rows = this.#rowsToSave();
    downloadCsv(this.openedName ?? "corrections.csv", { ...this.#table, rows });
    this.#lastSaved = JSON.stringify(rows);
    this.#announce();
  }

  hasUnsavedChanges() {
    return JSON.stringify(this.#rowsToSave()) !== this.#lastSaved;
  }

  /** Each row that would be saved, as { label, kind, value, remove }. */
  entries() {
    const { columns } = this.#table;
    return this.#rowsToSave().map((cells, place) => {
      const kind = KINDS.find((each) => cells[columns[each]]?.trim()) ?? "text";
      const remove = () => {
        this.#table.rows.splice(place, 1); // A new mark's place is past the file's rows, which all stay.
        this.unmark(cells[columns.text]);
      };
      return { label: cells[columns.label], kind, value: cells[columns[kind]], remove };
    });
  }

  /** A mark changes the label of the file's row for that text, or else is a new row at the end. */
  #rowsToSave() {
    const { header, rows, columns } = this.#table;
    const textsInFile = new Set(rows.map((cells) => cells[columns.text]));
    const newTexts = [...this.#marks.keys()].filter((text) => !textsInFile.has(text));
    const newRows = newTexts.map((text) => header.map(() => "").with(columns.text, text));
    return [...rows, ...newRows].map((cells) => {
      const label = this.#marks.get(cells[columns.text]);
      return label ? cells.with(columns.label, label) : cells;
    });
  }

  #announce() {
    this.dispatchEvent(new Event("change"));
  }
}
