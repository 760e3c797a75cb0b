// The nine scores: a box for each, and a slider that fills it.

import { copyOf, fill } from "./elements.js";
import { SCORE_NAMES } from "./examples.js";
import { failure, OPTIONAL_SCORE, scorePrompt } from "./problems.js";
import { inWords } from "./wording.js";

export function addScores(fieldset, onSlide) {
  for (const name of SCORE_NAMES) {
    const row = copyOf("score");
    const [label, slider, box] = row.querySelectorAll("label, input");
    label.textContent = inWords(name);
    label.htmlFor = box.id = box.name = name;
    box.addEventListener("input", () => (slider.value = Number(box.value) || 1));
    // An empty score's slider rests on 1, so choosing 1 changes nothing and fires no "input".
    for (const type of ["input", "click"]) {
      slider.addEventListener(type, (event) => {
        event.stopPropagation(); // the form hears of it from the box
        if (box.value === slider.value) return;
        fill(box.form, { [name]: slider.value });
        onSlide();
      });
    }
    fieldset.append(row);
  }
}

export function readScores(form) {
  // The service judges the scores, so anything but digits goes as it was typed.
  const score = (typed) => (/^\d{1,2}$/.test(typed) ? Number(typed) : typed || null);
  return Object.fromEntries(SCORE_NAMES.map((name) => [name, score(form.elements[name].value.trim())]));
}

export function missingScores(sample) {
  const empty = SCORE_NAMES.filter((name) => sample[name] === null);
  if (empty.length === SCORE_NAMES.length) return failure("Enter the scores, or try an example.", empty[0]);
  const needed = empty.filter((name) => name !== OPTIONAL_SCORE);
  return needed.length ? { problems: needed.map((field) => ({ message: scorePrompt(field), field })) } : null;
}
