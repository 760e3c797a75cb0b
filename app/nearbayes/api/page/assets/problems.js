// What went wrong, in the reader's words, beside the field that it concerns.

import { element } from "./elements.js";
import { FileProblem } from "./files.js";

export const OPTIONAL_SCORE = "bare_nuclei";
export const TOO_LONG = "This message is longer than the service takes.";
const TOO_MANY_CHARACTERS = {
  text: "A message can have at most 10,000 characters.",
  sender: "A sender can have at most 254 characters.",
};

export const failure = (message, field) => ({ problems: [{ message, field }] });

export const scorePrompt = (field) =>
  `Enter a whole number from 1 to 10${field === OPTIONAL_SCORE ? ", or leave it empty" : ""}.`;

/** Rewords one of the API's problems, which are written for programmers. */
export function reworded({ loc, msg, type }) {
  const field = loc.at(-1);
  const wording = {
    score: scorePrompt(field),
    string_too_long: TOO_MANY_CHARACTERS[field],
  };
  return { message: wording[type] ?? msg, field };
}

export function clearProblem(control) {
  document.getElementById(`${control.id}-problem`)?.remove();
  control.removeAttribute("aria-invalid");
  control.removeAttribute("aria-describedby");
}

/** Replaces the problems of `form` and of the key. One with no field goes under the form's button. */
export function showProblems(form, problems) {
  const controls = [document.getElementById("key"), ...form.elements];
  controls.forEach(clearProblem);
  const shown = problems.map(({ message, field }) => {
    const control = controls.find(({ name }) => name === field) ?? form.querySelector(".primary");
    const note = Object.assign(element("p.error", message), { id: `${control.id}-problem`, role: "alert" });
    if (field) control.ariaInvalid = true;
    control.setAttribute("aria-describedby", note.id);
    (control.closest("label") ?? control).after(note);
    return { control, note };
  });
  shown[0]?.control.focus({ preventScroll: true });
  shown[0]?.note.scrollIntoView({ block: "nearest" });
}

/** Runs `read`, and shows in `form` what is wrong with the file, if anything is. */
export async function showingFileProblems(form, read) {
  try {
    await read();
  } catch (error) {
    if (!(error instanceof FileProblem)) throw error;
    showProblems(form, [{ message: error.message }]);
  }
}
