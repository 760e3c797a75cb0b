// Choosing the user's files and reading them as text.

const MOST_MEGABYTES = 30;

/** Its message tells the user what to do about their file. */
export class FileProblem extends Error {}

/** Makes `button` open the browser's file picker. */
export function pickFilesWith(button, { accept, multiple }, onChosen) {
  button.addEventListener("click", () => {
    const picker = Object.assign(document.createElement("input"), { type: "file", accept, multiple });
    picker.addEventListener("change", () => onChosen([...picker.files]));
    picker.click();
  });
}

export async function textOf(file) {
  if (file.size > MOST_MEGABYTES * 1e6) {
    throw new FileProblem(`The page opens ${MOST_MEGABYTES} MB at most. Larger files are for the command line.`);
  }
  const decode = (bytes) => new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  const text = await file.arrayBuffer().then(decode).catch(() => null);
  if (text === null || text.includes("\0")) {
    throw new FileProblem("That file isn't text in UTF-8. In a spreadsheet, save it as CSV UTF-8.");
  }
  return text;
}
