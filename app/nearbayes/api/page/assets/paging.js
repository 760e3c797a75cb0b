// Drawing a long list a part at a time.

import { counted } from "./wording.js";

const AT_A_TIME = 200;

/** Returns the function that fills `container` with items. The button `more` draws further ones. */
export function pagedList(container, more, draw) {
  let items = [];

  function drawUpTo(count) {
    container.append(...items.slice(container.children.length, count).map(draw));
    const left = items.length - container.children.length;
    more.hidden = !left;
    more.textContent = `Show more (${counted(left, "row")} left)`;
  }

  more.addEventListener("click", () => {
    const before = container.children.length;
    drawUpTo(before + AT_A_TIME);
    container.querySelector(`:scope > :nth-child(n + ${before + 1}) :is(summary, button)`)?.focus();
  });

  return (newItems, { keepPlace = false } = {}) => {
    const count = Math.max(AT_A_TIME, keepPlace ? container.children.length : 0);
    items = newItems;
    container.replaceChildren();
    drawUpTo(count);
  };
}
