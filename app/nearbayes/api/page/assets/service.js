// Asking the service, and the curl command that asks the same.

import { inWords } from "./elements.js";

export const keyForm = document.querySelector("#key-form");
const key = keyForm.elements.key;

const urlOf = (model) => new URL(`predict/${model}?explain=true`, document.baseURI).href;
const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

export function curlCommand(model, body) {
  const lines = [`curl ${quoted(urlOf(model))}`, `-d ${quoted(JSON.stringify(body))}`];
  if (!keyForm.hidden) lines.push('-H "Authorization: Bearer $API_KEY"');
  return lines.join(" \\\n  ");
}

export async function revealKeyFieldIfNeeded() {
  if ((await fetch("models")).status === 401) keyForm.hidden = false;
}

/** Resolves to { answer }, or to { problems }: each a message, and its field if it has one. */
export async function predict(model, body) {
  const failure = (message, field) => ({ problems: [{ message, field }] });
  const token = key.value.trim();
  if (/[^ -~]/.test(token)) return failure("An API key has only ASCII characters.", "key");
  let response, content;
  try {
    response = await fetch(urlOf(model), {
      method: "POST",
      headers: { "Content-Type": "application/json", ...(token && { "X-API-Key": token }) },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(30_000),
    });
    content = await response.json();
  } catch {
    return failure("The service didn't answer. Try again in a moment.");
  }
  if (response.ok) return { answer: content };
  if (response.status === 401) {
    keyForm.hidden = false;
    return failure(token ? "That API key wasn't accepted." : "Enter an API key first.", "key");
  }
  if (!Array.isArray(content.detail)) return failure(content.detail ?? `Error ${response.status}`);
  return {
    problems: content.detail.map(({ loc, msg }) => ({
      message: `${inWords(loc.at(-1))}: ${msg}`,
      field: loc.at(-1),
    })),
  };
}
