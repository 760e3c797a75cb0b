// The slider for the threshold. For a single answer, its track is a gauge of the probability.

import { copyOf, withShare } from "./elements.js";
import { percent, positiveChance, toneOf } from "./wording.js";

/** `onChange` is called on the slider's `eventType`, and on a reset. */
export function thresholdControl(control, onChange, eventType = "input") {
  control.append(copyOf("threshold"));
  const [gauge, slider, caption, reset, hint] = control.querySelectorAll(".gauge, input, span, button, .hint");
  let chosen = null; // Until the user chooses, the service's own threshold holds.

  function choose(threshold) {
    chosen = threshold;
    reset.disabled = chosen === null;
    onChange();
  }

  slider.addEventListener(eventType, () => choose(slider.value / 100));
  reset.addEventListener("click", () => {
    slider.focus();
    choose(null);
  });

  return {
    chosen: () => chosen,
    show({ threshold }) {
      slider.value = threshold * 100;
      caption.textContent = slider.ariaValueText = percent(threshold);
      hint.hidden = threshold >= 0.5;
    },
    showGauge(answer) {
      control.hidden = Boolean(answer.correction); // A correction holds at any threshold.
      gauge.className = `gauge ${toneOf(answer.label)}`;
      withShare(gauge, positiveChance(answer));
    },
  };
}
