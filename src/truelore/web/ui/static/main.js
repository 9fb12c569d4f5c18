// Connect the page's events to what they do.

import { submit, undoLast } from "./actions.js";
import { chooseRow, onKey } from "./keys.js";
import { say } from "./messages.js";
import { focus, jumpTo, main, refresh, show } from "./views.js";

async function openRow(row) {
  if (!(await chooseRow(row))) return;
  focus(main.querySelector(".detail h2"));
  if (matchMedia("(max-width: 56rem)").matches) main.querySelector(".detail").scrollIntoView();
}

function go(hash) {
  if (location.hash === hash) show();
  else location.hash = hash;
}

function commandFor(element) {
  const { opens, closes, detail, jump } = element.dataset;
  if (element.id === "undo") return undoLast;
  if (element.matches(".skip")) return () => focus(main.querySelector("h1"));
  if (opens) return () => document.getElementById(opens).showModal();
  if (closes !== undefined) return () => element.closest("dialog").close();
  if (detail) return () => openRow(element);
  if (jump) return () => focus(jumpTo(Number(jump)));
  return element.matches("[href^='#/']") && (() => go(element.hash));
}

document.addEventListener("click", (event) => {
  const element = event.target.closest("a, button");
  const command = element && !(event.ctrlKey || event.metaKey) && commandFor(element);
  if (command) {
    event.preventDefault();
    command();
  }
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  event.preventDefault();
  if (form.dataset.action) submit(form, event.submitter);
  else go(`#/${form.dataset.view}?${new URLSearchParams(new FormData(form))}`);
});

document.addEventListener("keydown", onKey);
addEventListener("hashchange", () => {
  say("");
  show();
});
// The reader comes back from an editor or a terminal, where anything may have changed.
addEventListener("focus", refresh);
show();
