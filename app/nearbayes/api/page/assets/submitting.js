// What every tab does with its form: ask, show that it is asking, and show the answer or the problems.

import { clearProblem, showProblems } from "./problems.js";

const STATES = { current: "", running: "Checking…", outdated: "Out of date: check again" };

/** A slider or a tick updates the answer on show, and doesn't ask for the first. */
export function refresh(section) {
  if (section.matches(".answered")) section.querySelector("form").requestSubmit();
}

/** `ask` gives { answer } or { problems }, and can call its argument to learn if it is still wanted. */
export function handleSubmissions(section, { ask, draw }) {
  const find = (selector) => section.querySelector(selector);
  const form = find("form");
  let changes = 0;

  function enter(state) {
    section.dataset.state = state;
    find(".state").textContent = STATES[state];
  }

  form.addEventListener("input", ({ target }) => {
    changes++;
    clearProblem(target);
    enter(section.matches(".answered") ? "outdated" : "current");
  });

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const change = ++changes;
    const isWanted = () => change === changes; // Otherwise its input is no longer on the page.
    enter("running");
    const { answer, problems = [] } = await ask(isWanted);
    if (!isWanted()) return;
    enter("current");
    section.classList.toggle("answered", Boolean(answer));
    if (answer) draw(answer);
    else find("[role=status]").replaceChildren();
    showProblems(form, problems);
    // A slider submits with no submitter, and must stay under the finger.
    if (answer && event.submitter) find(".summary").scrollIntoView({ block: "nearest" });
  });
}
