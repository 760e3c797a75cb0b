// The tab that judges many messages, from its box or from files.

import { setUpCorrectionsForm } from "./corrections-form.js";
import { Corrections } from "./corrections.js";
import { directionOfLines } from "./direction.js";
import { fill } from "./elements.js";
import { EXAMPLES } from "./examples.js";
import { pickFilesWith } from "./files.js";
import { flagControl } from "./flag.js";
import { messagesInFiles, messagesInLines } from "./messages.js";
import { failure, showingFileProblems } from "./problems.js";
import { predictMany } from "./service.js";
import { handleSubmissions, refresh } from "./submitting.js";
import { resultsTable } from "./table.js";
import { thresholdControl } from "./threshold.js";
import { counted } from "./wording.js";

const MOST_MESSAGES = 20_000;

async function judge(messages, options, isWanted) {
  if (!messages.length) return failure("Enter some messages, or try the example.", "lines");
  if (messages.length > MOST_MESSAGES) {
    const limit = counted(MOST_MESSAGES, "message");
    return failure(`The page takes ${limit} at most. For more, use the command nearbayes predict.`, "lines");
  }
  return predictMany(messages, options, isWanted);
}

/** It listens on the whole window, as a file that misses the box would replace the page. */
function onDroppedFiles(section, onDrop) {
  for (const type of ["dragover", "drop"]) {
    addEventListener(type, (event) => {
      if (section.hidden || !event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      if (type === "drop") onDrop([...event.dataTransfer.files], event.target);
    });
  }
}

export function setUpList(section) {
  const find = (selector) => section.querySelector(selector);
  const form = find("form");
  const box = form.elements.lines;
  const invitation = box.placeholder;
  const corrections = new Corrections();
  const correctionsForm = setUpCorrectionsForm(find(".corrections"), corrections);
  const showTable = resultsTable(find(".answer"), corrections);
  // A list is slow to check, so its slider asks only when it is let go.
  const threshold = thresholdControl(find(".threshold"), () => refresh(section), "change");
  const flag = flagControl(form, () => refresh(section));
  // A file's messages stay out of the box, which can't hold a sender or a message of several lines.
  let messagesFromFiles = null;

  function openMessages(files) {
    return showingFileProblems(form, async () => {
      const messages = await messagesInFiles(files);
      fill(form, { lines: "" });
      messagesFromFiles = messages;
      const names = files.map(({ name }) => name).join(", ");
      box.placeholder = `${counted(messages.length, "message")} from ${names}. Paste here to check others.`;
      find(".primary").click();
    });
  }

  handleSubmissions(section, {
    ask(isWanted) {
      const options = { threshold: threshold.chosen(), flag: flag.chosen() };
      return judge(messagesFromFiles ?? messagesInLines(box.value), options, isWanted);
    },
    draw(answer) {
      showTable(answer);
      if (answer.threshold === undefined) return; // Every message was too long to send.
      threshold.show(answer);
      flag.show(answer);
      correctionsForm.learnFrom(answer);
    },
  });

  box.addEventListener("input", () => {
    messagesFromFiles = null;
    box.placeholder = invitation;
    box.dir = directionOfLines(box.value);
  });
  find(".example").addEventListener("click", () => {
    fill(form, { lines: Object.values(EXAMPLES.sms).map(({ text }) => text).join("\n") });
    find(".primary").click();
  });
  pickFilesWith(find(".open"), { accept: ".txt,.csv,.tsv,text/plain", multiple: true }, openMessages);
  onDroppedFiles(section, (files, target) => {
    if (target.closest(".corrections")) correctionsForm.open(files);
    else openMessages(files);
  });
}
