// The form that shows what will be saved as corrections, and opens and saves their file.

import { withDirection } from "./direction.js";
import { copyOf } from "./elements.js";
import { pickFilesWith } from "./files.js";
import { pagedList } from "./paging.js";
import { showingFileProblems, showProblems } from "./problems.js";
import { counted } from "./wording.js";

export function setUpCorrectionsForm(form, corrections) {
  const find = (selector) => form.querySelector(selector);
  const list = find("ul");
  const showEntries = pagedList(list, find(".more"), listItem);
  let serviceHasCorrections = false;

  function listItem({ label, kind, value, remove }) {
    const item = copyOf("correction");
    item.querySelector("strong").append(label);
    item.querySelector("small").append(kind === "text" ? "" : kind);
    item.querySelector("p").append(value);
    withDirection(item.querySelector("p"));
    item.querySelector("button").ariaLabel = `Remove ${value}`;
    item.querySelector("button").addEventListener("click", () => {
      remove();
      list.focus(); // The button is gone, and the keyboard would lose its place.
    });
    return item;
  }

  function fileState() {
    const state = [corrections.openedName, corrections.hasUnsavedChanges() && "Not saved"];
    return state.filter(Boolean).join(" · ");
  }

  function show() {
    const entries = corrections.entries();
    showEntries(entries.toReversed(), { keepPlace: true }); // The newest comes first.
    showProblems(form, []);
    find(".file-state").textContent = fileState();
    find(".notice").hidden = !serviceHasCorrections || Boolean(corrections.openedName);
    find(".primary").textContent = entries.length ? `Save ${counted(entries.length, "correction")}` : "Save corrections";
  }

  const open = ([file]) => showingFileProblems(form, () => corrections.open(file));

  corrections.addEventListener("change", show);
  pickFilesWith(find(".open"), { accept: ".csv,.tsv", multiple: false }, open);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (corrections.openedName || corrections.entries().length) corrections.save();
    else showProblems(form, [{ message: "Tick an answer as wrong first." }]);
  });
  addEventListener("beforeunload", (event) => {
    if (corrections.hasUnsavedChanges()) event.preventDefault();
  });

  return {
    open,
    /** An answer tells whether the service has a table, which a file of new marks would undo. */
    learnFrom({ corrections_version }) {
      serviceHasCorrections = Boolean(corrections_version);
      show();
    },
  };
}
