// The table of many answers: sorting it, marking its rows as wrong, and saving both.

import { downloadCsv } from "./csv.js";
import { copyOf, element } from "./elements.js";
import { labelInWords, percent, positiveChance, toneOf } from "./wording.js";

const ROWS_AT_A_TIME = 200;
const NOTES = { text: "Corrected by its text", host: "Corrected by its link", unfamiliar_text: "Unfamiliar text" };

const chanceOf = (row) => (row.error ? -1 : positiveChance(row));
const answerOf = ({ label, category }) => `${label ?? ""} ${category ?? ""}`;
const { compare } = new Intl.Collator();
const ORDERS = {
  line: (a, b) => a.line - b.line,
  text: (a, b) => compare(a.text, b.text),
  answer: (a, b) => compare(answerOf(a), answerOf(b)),
  chance: (a, b) => chanceOf(a) - chanceOf(b),
};

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function summary(rows) {
  const count = (label) => rows.filter((row) => row.label === label).length.toLocaleString("en");
  const unchecked = rows.some(({ error }) => error) ? `, ${count(undefined)} not checked` : "";
  return `${counted(rows.length, "message")}: ${count("spam")} spam, ${count("ham")} not spam${unchecked}`;
}

function answerCell({ label, category, correction, warnings, error }) {
  if (error) return [element("span.error", error)];
  const notes = [category, correction, ...warnings].filter(Boolean);
  return [
    element(`strong.${toneOf(label)}`, labelInWords(label)),
    ...notes.map((note) => element("small", NOTES[note] ?? note)),
  ];
}

function downloadResults(rows) {
  const cells = (row) => [
    row.text, row.label, row.probabilities?.spam, row.category, row.correction, row.warnings?.join(" "), row.error,
  ];
  const header = ["text", "prediction", "probability", "category", "correction", "warnings", "error"];
  downloadCsv("predictions.csv", [header, ...rows.map(cells)]);
}

function downloadCorrections(marks) {
  const rows = [...marks].map(([text, label]) => [label, text, ""]);
  downloadCsv("corrections.csv", [["label", "text", "host"], ...rows]);
}

/** Sets up the table in `area`, and returns the function that fills it. */
export function resultsTable(area) {
  const find = (selector) => area.querySelector(selector);
  const [body, more, save] = ["tbody", ".more", ".save"].map(find);
  const headings = [...area.querySelectorAll("th[data-order]")];
  const marks = new Map(); // from a text to its right label, so that copies of a text can't disagree
  let rows = [];

  function showMarks() {
    for (const line of body.rows) {
      const [box, choice] = line.querySelectorAll("input, select");
      const label = marks.get(rows[line.sectionRowIndex].text);
      box.checked = Boolean(label);
      choice.hidden = !label;
      choice.value = label;
    }
    save.disabled = !marks.size;
    save.textContent = marks.size ? `Save ${counted(marks.size, "correction")}` : "Save corrections";
  }

  function tableRow(row) {
    const line = copyOf("row");
    const [number, text, answer, chance] = line.querySelectorAll("td");
    const [box, choice] = line.querySelectorAll("input, select");
    number.append(row.line);
    text.firstElementChild.append(row.text);
    answer.append(...answerCell(row));
    chance.append(row.error ? "" : percent(chanceOf(row)));
    box.parentElement.hidden = Boolean(row.error);
    box.ariaLabel = `Line ${row.line} is wrong`;
    choice.ariaLabel = `Right label for line ${row.line}`;
    box.addEventListener("input", () => {
      if (box.checked) marks.set(row.text, row.label === "spam" ? "ham" : "spam");
      else marks.delete(row.text);
    });
    choice.addEventListener("input", () => marks.set(row.text, choice.value));
    return line;
  }

  function showMore() {
    body.append(...rows.slice(body.rows.length, body.rows.length + ROWS_AT_A_TIME).map(tableRow));
    more.hidden = body.rows.length === rows.length;
    more.textContent = `Show more (${counted(rows.length - body.rows.length, "row")} left)`;
    showMarks();
  }

  function sortBy(heading, direction) {
    for (const each of headings) each.ariaSort = each === heading ? direction : null;
    const sign = direction === "ascending" ? 1 : -1;
    rows.sort((a, b) => sign * ORDERS[heading.dataset.order](a, b));
    body.replaceChildren();
    showMore();
  }

  for (const heading of headings) {
    heading.addEventListener("click", () => {
      sortBy(heading, heading.ariaSort === "ascending" ? "descending" : "ascending");
    });
  }
  body.addEventListener("input", showMarks);
  more.addEventListener("click", () => {
    const before = body.rows.length;
    showMore();
    body.querySelector(`tr:nth-child(n + ${before + 1}) label:not([hidden]) input`)?.focus();
  });
  find(".download").addEventListener("click", () => downloadResults(rows));
  save.addEventListener("click", () => downloadCorrections(marks));

  return (answer) => {
    rows = answer;
    find("[role=status]").textContent = summary(rows);
    sortBy(headings[0], "ascending");
  };
}
