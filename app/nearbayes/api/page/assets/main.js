// The page's entry: its tabs, and the key that they share.

import { setUpList } from "./list.js";
import { isServed, keyForm } from "./service.js";
import { setUpSingle } from "./single.js";

const sections = [...document.querySelectorAll("section")];
const linkTo = (section) => document.querySelector(`nav a[href="#${section.dataset.tab}"]`);

function showChosenTab() {
  const offered = sections.filter((section) => !linkTo(section).hidden);
  const chosen = offered.find((section) => linkTo(section).hash === location.hash) ?? offered[0];
  for (const section of sections) {
    section.hidden = section !== chosen;
    linkTo(section).ariaCurrent = section === chosen;
  }
}

async function hideTabsOfAbsentModel() {
  const [sms, cancer] = await Promise.all(["sms", "cancer"].map(isServed));
  if (!sms && !cancer) return; // A service has at least one, so a proxy must be hiding the route.
  const served = { sms, cancer };
  for (const section of sections) linkTo(section).hidden = !served[section.dataset.model];
  showChosenTab();
}

for (const section of sections) (section.dataset.tab === "many" ? setUpList : setUpSingle)(section);
showChosenTab();
hideTabsOfAbsentModel();
addEventListener("hashchange", showChosenTab);
keyForm.addEventListener("submit", (event) => {
  event.preventDefault();
  document.querySelector("section:not([hidden]) .primary").click();
});
