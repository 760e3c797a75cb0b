// The two forms: filling, reading and submitting them.

import { reasons, verdict } from "./answer.js";
import { element, inWords } from "./elements.js";
import { EXAMPLES, SCORE_NAMES } from "./examples.js";
import { curlCommand, keyForm, predict, revealKeyFieldIfNeeded } from "./service.js";

const sections = [...document.querySelectorAll("section")];
const copyOf = (id) => document.getElementById(id).content.cloneNode(true);

function addScore(name) {
  const row = copyOf("score");
  const [label, slider, box] = row.querySelectorAll("label, input");
  label.textContent = inWords(name);
  label.htmlFor = box.id = box.name = name;
  box.addEventListener("input", () => (slider.value = Number(box.value) || 1));
  slider.addEventListener("input", () => (box.value = slider.value));
  slider.addEventListener("change", () => box.form.requestSubmit());
  document.querySelector("#scores").append(row);
}

function fill(form, values) {
  for (const [name, value] of Object.entries(values)) {
    form.elements[name].value = value;
    form.elements[name].dispatchEvent(new Event("input", { bubbles: true }));
  }
}

function read(form) {
  // The service judges the scores, so anything but digits goes as it was typed.
  const score = (typed) => (/^\d+$/.test(typed) ? Number(typed) : typed || null);
  const fields = [...form.querySelectorAll("[name]")];
  return Object.fromEntries(
    fields.map(({ name, value }) => [name, name === "text" ? value : score(value.trim())]),
  );
}

function markInvalid(fields, problems) {
  const blamed = fields.filter(({ id }) => problems.some(({ field }) => field === id));
  for (const field of fields) field.ariaInvalid = blamed.includes(field);
  blamed[0]?.focus();
}

function setUp(section) {
  section.append(copyOf("outcome"));
  const model = section.dataset.model;
  const find = (selector) => section.querySelector(selector);
  const [form, outcome, copy] = ["form", ".outcome", ".command button"].map(find);
  let changes = 0;

  function showCommand() {
    find("pre").textContent = curlCommand(model, read(form));
    copy.textContent = "Copy";
  }

  function outdate() {
    showCommand();
    outcome.classList.add("outdated");
    return ++changes;
  }

  form.addEventListener("input", outdate);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const [change, body] = [outdate(), read(form)];
    const { answer, problems = [] } = await predict(model, body);
    if (change !== changes) return; // it answers an input that is no longer on the page
    const errors = problems.map(({ message }) => element("p.error", message));
    find(".verdict").replaceChildren(...(answer ? verdict(answer) : errors));
    find(".reasons").replaceChildren(...(answer ? reasons(answer, body) : []));
    outcome.classList.remove("outdated");
    showCommand();
    if (answer && event.submitter) find(".verdict").scrollIntoView({ block: "nearest" });
    markInvalid([...keyForm.elements, ...form.querySelectorAll("[name]")], problems);
  });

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
  keyFieldSettled.then(showCommand);
}

function showChosenModel() {
  const chosen = sections.find(({ dataset }) => location.hash === `#${dataset.model}`) ?? sections[0];
  for (const section of sections) section.hidden = section !== chosen;
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${chosen.dataset.model}`;
  }
}

const keyFieldSettled = Promise.allSettled([revealKeyFieldIfNeeded()]);
SCORE_NAMES.forEach(addScore);
fill(document.querySelector("#scores").form, EXAMPLES.cancer.Benign);
sections.forEach(setUp);
showChosenModel();
addEventListener("hashchange", showChosenModel);
keyForm.addEventListener("submit", (event) => {
  event.preventDefault();
  document.querySelector("section:not([hidden]) form").requestSubmit();
});
