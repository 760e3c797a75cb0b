// The table of many answers: its summary, its order and its download.

import { downloadCsv } from "./csv.js";
import { pagedList } from "./paging.js";
import { showMark, tableRow } from "./table-row.js";
import { counted, inFigures, labelInWords, positiveChance } from "./wording.js";

const chanceOf = (row) => (row.error ? -1 : positiveChance(row));
const answerOf = ({ label, category }) => `${label ?? ""} ${category ?? ""}`;
const { compare } = new Intl.Collator();
const ORDERS = {
  line: (a, b) => a.line - b.line,
  text: (a, b) => compare(a.text, b.text),
  answer: (a, b) => compare(answerOf(a), answerOf(b)),
  chance: (a, b) => chanceOf(a) - chanceOf(b),
};

function summary({ rows, flag }) {
  const count = (label) => rows.filter((row) => row.label === label).length;
  const parts =
    flag === "scam"
      ? [counted(count("spam"), "scam"), counted(count("ham"), "other")]
      : [`${inFigures(count("spam"))} spam`, `${inFigures(count("ham"))} not spam`];
  if (count(undefined)) parts.push(`${inFigures(count(undefined))} not checked`);
  return `${counted(rows.length, "message")}: ${parts.join(", ")}`;
}

function downloadResults(rows) {
  const hasSenders = rows.some(({ sender }) => sender !== undefined);
  const columns = Object.entries({
    text: (row) => row.text,
    ...(hasSenders && { sender: (row) => row.sender }),
    prediction: (row) => row.label,
    probability: (row) => row.probabilities?.spam,
    category: (row) => row.category,
    correction: (row) => row.correction,
    warnings: (row) => row.warnings?.join(" "),
    error: (row) => row.error,
  });
  downloadCsv("predictions.csv", {
    header: columns.map(([name]) => name),
    rows: rows.map((row) => columns.map(([, cellOf]) => cellOf(row))),
  });
}

/** Sets up the table in `area`, and returns the function that fills it. */
export function resultsTable(area, corrections) {
  const find = (selector) => area.querySelector(selector);
  const body = find("tbody");
  const headings = [...area.querySelectorAll("th[data-order]")];
  const showRows = pagedList(body, find(".more"), (row) => tableRow(row, corrections));
  let rows = [];

  function showSorted() {
    const heading = headings.find(({ ariaSort }) => ariaSort);
    const sign = heading.ariaSort === "ascending" ? 1 : -1;
    rows.sort((a, b) => sign * ORDERS[heading.dataset.order](a, b));
    showRows(rows);
  }

  for (const heading of headings) {
    heading.addEventListener("click", () => {
      const direction = heading.ariaSort === "ascending" ? "descending" : "ascending";
      for (const each of headings) each.ariaSort = each === heading ? direction : null;
      showSorted();
    });
  }
  corrections.addEventListener("change", () => {
    for (const line of body.rows) showMark(line, rows[line.sectionRowIndex], corrections);
  });
  find(".download").addEventListener("click", () => downloadResults(rows));

  return (answer) => {
    rows = answer.rows;
    find("[role=status]").textContent = summary(answer);
    find("[data-order=chance] button").textContent = `${labelInWords({ label: "spam", flag: answer.flag })} probability`;
    showSorted();
  };
}
