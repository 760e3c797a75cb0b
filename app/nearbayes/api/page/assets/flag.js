// The choice between flagging all spam and flagging scams only.

export function flagControl(form, onChange) {
  const box = form.elements.flag;
  let chosen = null; // Until the user chooses, the service's own setting holds.

  box.addEventListener("input", () => (chosen = box.checked ? "scam" : "spam"));
  // This comes after "input", on which the form forgets any request that is under way.
  box.addEventListener("change", onChange);

  return {
    chosen: () => chosen,
    show(answer) {
      box.checked = answer.flag === "scam";
    },
  };
}
