// Forms that change something, and taking a decision back.

import { say, write } from "./messages.js";
import * as server from "./server.js";
import { main, parameters, refresh, viewName } from "./views.js";

const undoButton = document.getElementById("undo");
const decisions = []; // Those taken on this page, the latest last.
let isActing = false;

/** Nothing is decided while the proposal on the screen may not be the chosen one. */
export const isBusy = () =>
  isActing || main.matches("[aria-busy]") || Boolean(main.querySelector(".detail[aria-busy]"));

/** A browser rewrites line breaks, so a field that nobody touched is not sent. */
function valuesOf(form, submitter) {
  const given = {};
  for (const field of form.querySelectorAll("input, select, textarea")) {
    if (field.localName !== "textarea" || field.value !== field.defaultValue) {
      given[field.name] = field.value;
    }
  }
  if (submitter?.name) given[submitter.name] = submitter.value;
  return given;
}

function choose(id) {
  const given = parameters(location.hash);
  if (viewName() !== "inbox" || given.has("show")) return;
  given.set("id", id);
  history.replaceState(null, "", `#/inbox?${given}`);
}

async function perform(action, given, dialog) {
  if (isBusy()) return;
  isActing = true;
  main.classList.add("acting");
  try {
    const done = await server.act(action, given);
    dialog?.close();
    if (done.undo) decisions.push(done.undo);
    else if (action === "accept") decisions.length = 0; // Undo must not reach past what is final.
    if (action === "undo") {
      if (decisions.includes(given.id)) decisions.splice(decisions.indexOf(given.id), 1);
      choose(given.id);
    }
    undoButton.hidden = !done.undo && !(action === "undo" && decisions.length);
    say(done.message);
  } catch (error) {
    undoButton.hidden = true;
    // What was typed stays in its dialog, to be corrected.
    if (dialog) write(dialog.querySelector("[role=alert]"), error.message);
    else say(error.message, "bad");
  }
  const refreshed = refresh();
  if (viewName() === "inbox") await refreshed;
  isActing = false;
  main.classList.remove("acting");
}

export function submit(form, submitter) {
  return perform(form.dataset.action, valuesOf(form, submitter), form.closest("dialog"));
}

export function undoLast() {
  undoButton.hidden = !decisions.length;
  if (decisions.length) return perform("undo", { id: decisions.at(-1) });
  say("There is nothing to undo here. Earlier decisions are in the inbox, under Decided.");
}
