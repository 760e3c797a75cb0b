// Asking the service, and the curl command that asks the same.

import { clearProblem, failure, reworded, TOO_LONG } from "./problems.js";

// Well inside the service's default limits. It may have lower ones, and then says so.
const BATCH_ITEMS = 1000;
const BATCH_CHARACTERS = 500_000;

export const keyForm = document.querySelector("#key-form");
const key = keyForm.elements.key;
key.addEventListener("input", () => clearProblem(key));

async function revealKeyFieldIfNeeded() {
  if ((await fetch("models")).status === 401) keyForm.hidden = false;
}

export const keyFieldSettled = Promise.allSettled([revealKeyFieldIfNeeded()]);

function urlOf(model, threshold) {
  const url = new URL(`predict/${model}?explain=true`, document.baseURI);
  if (threshold !== null) url.searchParams.set("threshold", threshold);
  return url.href;
}

export function curlCommand(model, body, threshold) {
  const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  const lines = [`curl ${quoted(urlOf(model, threshold))}`, `-d ${quoted(JSON.stringify(body))}`];
  if (!keyForm.hidden) lines.push('-H "Authorization: Bearer $API_KEY"');
  return lines.join(" \\\n  ");
}

/** Resolves to { answer }, or to { problems }: each a message, and its field if it has one. */
async function post(url, body) {
  const token = key.value.trim();
  if (/[^ -~]/.test(token)) return failure("An API key has only ASCII characters.", "key");
  let response, content;
  try {
    response = await fetch(url, {
      method: "POST",
      headers: { "Content-Type": "application/json", ...(token && { "X-API-Key": token }) },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(30_000),
    });
    if (response.status === 413) return { ...failure(TOO_LONG), tooLarge: true }; // a proxy's isn't JSON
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
  return { problems: content.detail.map(reworded), tooLarge: content.detail[0].type === "too_long" };
}

export const predict = (model, body, threshold) => post(urlOf(model, threshold), body);

/** Like `predict`. The answer is `messages`, each with its prediction or with an `error`. */
export async function predictMany(messages, isWanted) {
  const items = messages.map(({ text }) => ({ text }));
  const characters = items.reduce((sum, { text }) => sum + text.length, 0);
  const fits = items.length <= BATCH_ITEMS && characters <= BATCH_CHARACTERS;
  const reply = fits ? await post("predict/sms/batch?partial=true", { items }) : { tooLarge: true };
  if (reply.answer) {
    const row = ({ error, ...prediction }, at) => ({
      ...messages[at],
      ...prediction,
      error: error && reworded(error[0]).message,
    });
    return { answer: reply.answer.predictions.map(row) };
  }
  if (!reply.tooLarge || !isWanted()) return reply;
  if (messages.length === 1) return { answer: [{ ...messages[0], error: TOO_LONG }] };

  const middle = Math.ceil(messages.length / 2);
  const first = await predictMany(messages.slice(0, middle), isWanted);
  if (!first.answer || !isWanted()) return first;
  const second = await predictMany(messages.slice(middle), isWanted);
  return second.answer ? { answer: [...first.answer, ...second.answer] } : second;
}
