// One row of the table: its answer, its reasons, and the mark that says it is wrong.

import { withDirection } from "./direction.js";
import { copyOf, element } from "./elements.js";
import { messageReasons } from "./reasons.js";
import { predict } from "./service.js";
import { labelInWords, percent, positiveChance, toneOf } from "./wording.js";

const NOTES = {
  text: "Corrected by its text",
  host: "Corrected by its link's site",
  link: "Corrected by its link",
  phone: "Corrected by its phone number",
  sender: "Corrected by its sender",
  unfamiliar_text: "Unfamiliar text",
};
const LABEL_OF_CATEGORY = { personal: "ham", service: "ham", promotion: "spam", scam: "spam" };

/** Whether a row's answer is already the one that `mark` asks for. */
function agrees(row, mark) {
  if (mark === row.label) return true;
  return row.category ? mark === row.category : LABEL_OF_CATEGORY[mark] === row.label;
}

const oppositeOf = ({ label, flag }) => (label === "spam" ? "ham" : (flag ?? "spam"));

function answerCell(row) {
  if (row.error) return [element("span.error", row.error)];
  const notes = [row.category, row.correction, ...row.warnings].filter(Boolean);
  return [
    element(`strong.${toneOf(row.label)}`, labelInWords(row)),
    ...notes.map((note) => element("small", NOTES[note] ?? note)),
  ];
}

/** Explaining is slow, so a row asks for its reasons only when they are opened. */
async function showReasons(area, { text, sender, flag }) {
  const { answer, problems } = await predict("sms", { text, sender }, { flag });
  area.replaceChildren(...(answer ? messageReasons(answer, text) : [element("p.error", problems[0].message)]));
}

export function showMark(line, row, corrections) {
  const mark = corrections.markOf(row.text);
  const isWrong = Boolean(mark) && !agrees(row, mark);
  line.querySelector("input").checked = isWrong;
  Object.assign(line.querySelector("select"), { hidden: !isWrong, value: mark });
}

function setUpMark(line, row, corrections) {
  const [box, choice] = line.querySelectorAll("input, select");
  box.ariaLabel = `Line ${row.line} is wrong`;
  choice.ariaLabel = `Right label for line ${row.line}`;
  for (const option of choice.options) option.disabled = agrees(row, option.value);
  box.addEventListener("input", () => {
    if (box.checked) corrections.mark(row.text, oppositeOf(row));
    else corrections.unmark(row.text);
  });
  choice.addEventListener("input", () => corrections.mark(row.text, choice.value));
}

export function tableRow(row, corrections) {
  const line = copyOf("row").firstElementChild;
  const find = (selector) => line.querySelector(selector);
  const [number, , answer, chance] = line.cells;
  number.append(row.line);
  if (row.sender) find(".sender").append("From ", element("bdi", row.sender));
  find(".text").append(row.text);
  withDirection(find(".text"));
  answer.append(...answerCell(row));
  if (row.error) {
    find("details").remove();
    find("label").hidden = true;
    return line;
  }
  chance.append(percent(positiveChance(row)));
  find("summary").ariaLabel = `Reasons for line ${row.line}`;
  find("details").addEventListener("toggle", ({ target }) => {
    if (target.open) showReasons(find(".reasons"), row);
  });
  setUpMark(line, row, corrections);
  showMark(line, row, corrections);
  return line;
}
