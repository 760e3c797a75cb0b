// The gauge of an answer's probability, with a slider for the threshold on it.

import { withShare } from "./elements.js";
import { percent, positiveChance, toneOf } from "./wording.js";

export function thresholdControl(control, onChange) {
  const [gauge, slider, caption, reset, hint] = control.querySelectorAll(".gauge, input, span, button, .hint");
  let chosen = null; // for the service's own

  function choose(threshold) {
    chosen = threshold;
    reset.disabled = chosen === null;
    onChange();
  }

  slider.addEventListener("input", () => choose(slider.value / 100));
  reset.addEventListener("click", () => {
    slider.focus();
    choose(null);
  });

  return {
    chosen: () => chosen,
    show(answer) {
      control.hidden = Boolean(answer.correction); // which holds at any threshold
      gauge.className = `gauge ${toneOf(answer.label)}`;
      withShare(gauge, positiveChance(answer));
      slider.value = answer.threshold * 100;
      caption.textContent = slider.ariaValueText = percent(answer.threshold);
      hint.hidden = answer.threshold >= 0.5;
    },
  };
}
