// Connect the page's events to what they do.

import { isBusy, submit, undoLast } from "./actions.js";
import { chooseRow, onKey } from "./keys.js";
import { closeMessage, say } from "./messages.js";
import { ask, focus, jumpTo, main, refresh, show } from "./views.js";

async function openRow(row) {
  if (await chooseRow(row)) focus(main.querySelector(".detail h2"));
}

function go(hash) {
  if (location.hash === hash) show();
  else location.hash = hash;
}

/** Each time, a dialog starts from what is saved. */
function open(dialog) {
  if (main.contains(dialog) && isBusy()) return;
  const alert = dialog.querySelector("[role=alert]");
  dialog.querySelector("form")?.reset();
  alert?.replaceChildren();
  // What was refused may be out of date.
  dialog.onclose = () => alert?.textContent && refresh();
  dialog.showModal();
}

function close() {
  closeMessage();
  focus(main.querySelector(".queue [aria-current]") ?? main.querySelector("h1"));
}

function commandFor(element) {
  const { opens, closes, detail, jump } = element.dataset;
  if (element.id === "undo") return undoLast;
  if (element.id === "close") return close;
  if (element.matches(".skip")) return () => focus(main.querySelector("h1"));
  if (opens) return () => open(document.getElementById(opens));
  if (element.dataset.asks) return () => ask(element);
  if (closes !== undefined) return () => element.closest("dialog").close();
  if (detail) return () => openRow(element);
  if (jump) return () => focus(jumpTo(Number(jump)));
  return element.matches("[href^='#/']") && (() => go(element.hash));
}

document.addEventListener("click", (event) => {
  const element = event.target.closest("a, button");
  // By its second click, a double click may be on the next proposal's button, or a dialog's.
  if (event.detail > 1 && element?.matches("button")) return event.preventDefault();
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
  say("", "heard");
  show();
});
// The reader comes back from an editor or a terminal, where anything may have changed.
addEventListener("focus", refresh);
show();
