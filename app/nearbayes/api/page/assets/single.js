// The tabs that judge one message or one sample.

import { reasons, verdict } from "./answer.js";
import { copyOf, element, fill } from "./elements.js";
import { EXAMPLES } from "./examples.js";
import { failure } from "./problems.js";
import { addScores, missingScores, readScores } from "./scores.js";
import { curlCommand, keyFieldSettled, predict } from "./service.js";
import { handleSubmissions } from "./submitting.js";
import { thresholdControl } from "./threshold.js";

const FORMS = {
  sms: {
    read: (form) => ({ text: form.elements.text.value }),
    missing: ({ text }) => (text.trim() ? null : failure("Enter a message, or try an example.", "text")),
  },
  cancer: { read: readScores, missing: missingScores },
};

export function setUpSingle(section) {
  section.append(copyOf("outcome"));
  const model = section.dataset.tab;
  const { read, missing } = FORMS[model];
  const find = (selector) => section.querySelector(selector);
  const [form, copy] = ["form", ".command button"].map(find);
  const threshold = thresholdControl(find(".threshold"), refresh);

  function showCommand() {
    const body = read(form);
    find(".command").hidden = Boolean(missing(body));
    find("pre").textContent = curlCommand(model, body, threshold.chosen());
    copy.textContent = "Copy";
  }

  /** A slider updates the answer on show, and doesn't ask for the first. */
  function refresh() {
    if (section.matches(".answered")) form.requestSubmit();
  }

  handleSubmissions(section, {
    ask() {
      const body = read(form);
      showCommand();
      return missing(body) ?? predict(model, body, threshold.chosen());
    },
    draw(answer) {
      find(".verdict").replaceChildren(...verdict(answer));
      find(".reasons").replaceChildren(...reasons(answer, read(form)));
      threshold.show(answer);
    },
  });

  if (model === "cancer") addScores(find("fieldset"), refresh);
  for (const [name, values] of Object.entries(EXAMPLES[model])) {
    const button = Object.assign(element("button", name), { type: "button" });
    button.addEventListener("click", () => {
      fill(form, values);
      find(".primary").click();
    });
    find(".examples").append(button);
  }

  copy.hidden = !navigator.clipboard; // absent over plain HTTP from another machine
  copy.addEventListener("click", async () => {
    await navigator.clipboard.writeText(find("pre").textContent);
    copy.textContent = "Copied";
  });
  form.addEventListener("input", showCommand);
  keyFieldSettled.then(showCommand);
}
