// Posts each file to the URL before it, and prints the answers.
import { readFileSync } from "node:fs";

for (let at = 2; at < process.argv.length; at += 2) {
  const body = readFileSync(process.argv[at + 1]);
  const response = await fetch(process.argv[at], { method: "POST", body });
  console.log(await response.text());
}
