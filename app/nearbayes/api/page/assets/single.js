// The tabs that judge one message or one sample.

import { directionOf } from "./direction.js";
import { copyOf, element, fill } from "./elements.js";
import { EXAMPLES } from "./examples.js";
import { flagControl } from "./flag.js";
import { failure } from "./problems.js";
import { messageReasons, sampleReasons } from "./reasons.js";
import { addScores, missingScores, readScores } from "./scores.js";
import { curlCommand, keyFieldSettled, predict } from "./service.js";
import { handleSubmissions, refresh } from "./submitting.js";
import { thresholdControl } from "./threshold.js";
import { verdict } from "./verdict.js";

function readMessage(form) {
  const sender = form.elements.sender.value.trim();
  return { text: form.elements.text.value, ...(sender && { sender }) };
}

const missingText = ({ text }) => (text.trim() ? null : failure("Enter a message, or try an example.", "text"));

const MODELS = {
  sms: { read: readMessage, missing: missingText, reasons: messageReasons },
  cancer: { read: readScores, missing: missingScores, reasons: sampleReasons },
};

export function setUpSingle(section) {
  section.append(copyOf("outcome"));
  const model = section.dataset.model;
  const { read, missing, reasons } = MODELS[model];
  const find = (selector) => section.querySelector(selector);
  const [form, copy] = ["form", ".command button"].map(find);
  const threshold = thresholdControl(find(".threshold"), () => refresh(section));
  const flag = model === "sms" ? flagControl(form, () => refresh(section)) : null;
  const options = () => ({ threshold: threshold.chosen(), flag: flag?.chosen() });

  function showCommand() {
    const body = read(form);
    find(".command").hidden = Boolean(missing(body));
    find("pre").textContent = curlCommand(model, body, options());
    copy.textContent = "Copy";
  }

  handleSubmissions(section, {
    ask() {
      const body = read(form);
      showCommand();
      return missing(body) ?? predict(model, body, options());
    },
    draw(answer) {
      find(".verdict").replaceChildren(...verdict(answer));
      // When a correction decided, the verdict has already given the only reason.
      const shownReasons = answer.correction ? [] : reasons(answer, read(form).text);
      find(".reasons").replaceChildren(...shownReasons, element("p.hint", `Model version ${answer.model_version}`));
      threshold.show(answer);
      threshold.showGauge(answer);
      flag?.show(answer);
    },
  });

  if (model === "cancer") addScores(find("fieldset"), () => refresh(section));
  else form.elements.text.addEventListener("input", ({ target }) => (target.dir = directionOf(target.value)));

  for (const [name, values] of Object.entries(EXAMPLES[model])) {
    const button = Object.assign(element("button", name), { type: "button" });
    button.addEventListener("click", () => {
      fill(form, values);
      find(".primary").click();
    });
    find(".examples").append(button);
  }

  copy.hidden = !navigator.clipboard; // There is none over plain HTTP from another machine.
  copy.addEventListener("click", async () => {
    await navigator.clipboard.writeText(find("pre").textContent);
    copy.textContent = "Copied";
  });
  form.addEventListener("input", showCommand);
  keyFieldSettled.then(showCommand);
}
