// The tab that judges many messages: taking them from the box or from files.

import { fill } from "./elements.js";
import { EXAMPLES } from "./examples.js";
import { failure, showProblems } from "./problems.js";
import { predictMany } from "./service.js";
import { handleSubmissions } from "./submitting.js";
import { resultsTable } from "./table.js";

const MOST_MESSAGES = 20_000;
const MOST_MEGABYTES = 4;
const FOR_MORE = "For more, use the command nearbayes predict.";

function messagesIn(lines) {
  const numbered = lines.split("\n").map((text, at) => ({ line: at + 1, text }));
  return numbered.filter(({ text }) => text.trim());
}

async function judge(messages, isWanted) {
  if (!messages.length) return failure("Enter some messages, or try the example.", "lines");
  if (messages.length > MOST_MESSAGES) {
    return failure(`The page takes ${MOST_MESSAGES.toLocaleString("en")} messages at most. ${FOR_MORE}`, "lines");
  }
  return predictMany(messages, isWanted);
}

/** Resolves to { lines }, or to { problems }. */
async function readFiles(files) {
  if (files.reduce((sum, { size }) => sum + size, 0) > MOST_MEGABYTES * 1e6) {
    return failure(`The page opens ${MOST_MEGABYTES} MB at most. ${FOR_MORE}`, "lines");
  }
  const decoder = new TextDecoder("utf-8", { fatal: true });
  const texts = await Promise.all(files.map((file) => file.arrayBuffer().then((bytes) => decoder.decode(bytes))))
    .catch(() => null);
  if (texts && !texts.some((text) => text.includes("\0"))) return { lines: texts.join("\n") };
  return failure("That isn't a plain text file in UTF-8. Save it as one, or paste its messages.", "lines");
}

export function setUpList(section) {
  const find = (selector) => section.querySelector(selector);
  const [form, picker] = ["form", "[type=file]"].map(find);

  function check(lines) {
    fill(form, { lines });
    find(".primary").click();
  }

  async function open(files) {
    if (!files.length) return;
    const { lines, problems } = await readFiles(files);
    if (problems) showProblems(form, problems);
    else check(lines);
  }

  handleSubmissions(section, {
    ask: (isWanted) => judge(messagesIn(form.elements.lines.value), isWanted),
    draw: resultsTable(find(".answer")),
  });

  find(".example").addEventListener("click", () => {
    check(Object.values(EXAMPLES.sms).map(({ text }) => text).join("\n"));
  });
  find(".open").addEventListener("click", () => picker.click());
  picker.addEventListener("change", () => {
    open([...picker.files]);
    picker.value = ""; // so that the same file can be chosen again
  });
  // On the whole window, as a file that misses the box would replace the page, marks and all.
  for (const type of ["dragover", "drop"]) {
    addEventListener(type, (event) => {
      if (section.hidden || !event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      if (type === "drop") open([...event.dataTransfer.files]);
    });
  }
}
