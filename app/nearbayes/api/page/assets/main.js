// The page's entry: its tabs, and the key that they share.

import { setUpList } from "./list.js";
import { keyForm } from "./service.js";
import { setUpSingle } from "./single.js";

const sections = [...document.querySelectorAll("section")];

function showChosenTab() {
  const chosen = sections.find(({ dataset }) => location.hash === `#${dataset.tab}`) ?? sections[0];
  for (const section of sections) section.hidden = section !== chosen;
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${chosen.dataset.tab}`;
  }
}

for (const section of sections) (section.dataset.tab === "many" ? setUpList : setUpSingle)(section);
showChosenTab();
addEventListener("hashchange", showChosenTab);
keyForm.addEventListener("submit", (event) => {
  event.preventDefault();
  document.querySelector("section:not([hidden]) .primary").click();
});
