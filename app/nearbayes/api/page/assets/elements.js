/** Builds "tag.class.class". Strings become text nodes, so pasted markup stays text. */
export function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const built = document.createElement(tag);
  built.classList.add(...classes);
  built.append(...children);
  return built;
}

/** Hands a share from 0 to 1 to the style sheet. */
export function withShare(built, share) {
  built.style.setProperty("--share", share);
  return built;
}

export const inWords = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
