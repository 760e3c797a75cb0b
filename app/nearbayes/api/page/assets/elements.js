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

export const copyOf = (template) => document.getElementById(template).content.cloneNode(true);

/** Sets a form's fields, as if they had been typed. */
export function fill(form, values) {
  for (const [name, value] of Object.entries(values)) {
    form.elements[name].value = value;
    form.elements[name].dispatchEvent(new Event("input", { bubbles: true }));
  }
}
