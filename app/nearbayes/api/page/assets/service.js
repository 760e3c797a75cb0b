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

/** It asks a route that needs no key. */
export const isServed = (model) => fetch(`v2/models/${model}/ready`).then(({ status }) => status !== 404, () => true);

/** An option that is null or absent is left to the service. */
function urlOf(path, options) {
  const url = new URL(`predict/${path}`, document.baseURI);
  url.search = new URLSearchParams(Object.entries(options).filter(([, value]) => value != null));
  return url.href;
}

const explainedUrl = (model, options) => urlOf(model, { explain: true, ...options });

export function curlCommand(model, body, options) {
  const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  const lines = [`curl ${quoted(explainedUrl(model, options))}`, `-d ${quoted(JSON.stringify(body))}`];
  if (!keyForm.hidden) lines.push('-H "Authorization: Bearer $API_KEY"');
  return lines.join(" \\\n  ");
}

/** The service explains its own refusals, so one with no explanation is from something in between. */
function proxyFailure(status) {
  if ([502, 503, 504].includes(status)) {
    return failure(`A proxy couldn't reach the service (error ${status}). It may be restarting: try again in a moment.`);
  }
  return failure(`Something other than the service answered (status ${status}). Reload the page, or check the proxy.`);
}

/** Resolves to { answer }, or to { problems }: each a message, and its field if it has one. */
async function post(url, body) {
  const token = key.value.trim();
  if (/[^ -~]/.test(token)) return failure("An API key has only ASCII characters.", "key");
  let response;
  try {
    response = await fetch(url, {
      method: "POST",
      headers: { "Content-Type": "application/json", ...(token && { "X-API-Key": token }) },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(30_000),
    });
  } catch {
    return failure("The service didn't answer. Try again in a moment.");
  }
  const content = await response.json().catch(() => null);
  if (response.ok && content) return { answer: content };
  if (response.status === 413) return { ...failure(TOO_LONG), tooLarge: true };
  if (response.status === 401) {
    keyForm.hidden = false;
    return failure(token ? "That API key wasn't accepted." : "Enter an API key first.", "key");
  }
  if (!content?.detail) return proxyFailure(response.status);
  if (!Array.isArray(content.detail)) return failure(content.detail);
  return { problems: content.detail.map(reworded), tooLarge: content.detail[0].type === "too_long" };
}

export const predict = (model, body, options) => post(explainedUrl(model, options), body);

/**
 * Like `predict`. The answer has the service's threshold, flag and versions, and `rows`:
 * the messages, each with its prediction or with an `error`.
 */
export async function predictMany(messages, options, isWanted) {
  const items = messages.map(({ text, sender }) => ({ text, sender }));
  const characters = items.reduce((sum, { text }) => sum + text.length, 0);
  const fits = items.length <= BATCH_ITEMS && characters <= BATCH_CHARACTERS;
  const reply = fits ? await post(urlOf("sms/batch", { partial: true, ...options }), { items }) : { tooLarge: true };
  if (reply.answer) {
    const { predictions, ...shared } = reply.answer;
    const row = ({ error, ...prediction }, at) => ({
      ...messages[at],
      ...prediction,
      flag: shared.flag,
      error: error && reworded(error[0]).message,
    });
    return { answer: { ...shared, rows: predictions.map(row) } };
  }
  if (!reply.tooLarge || !isWanted()) return reply;
  if (messages.length === 1) return { answer: { rows: [{ ...messages[0], error: TOO_LONG }] } };

  const middle = Math.ceil(messages.length / 2);
  const first = await predictMany(messages.slice(0, middle), options, isWanted);
  if (!first.answer || !isWanted()) return first;
  const second = await predictMany(messages.slice(middle), options, isWanted);
  if (!second.answer) return second;
  return { answer: { ...first.answer, ...second.answer, rows: [...first.answer.rows, ...second.answer.rows] } };
}
