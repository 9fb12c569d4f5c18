// Forms that change something, and taking the last change back.

import { isUndoOffered, offerUndo, say, write } from "./messages.js";
import * as server from "./server.js";
import { main, parameters, refresh, revealProposal, viewName } from "./views.js";

const GLANCE_MS = 400; // A key that comes sooner was not meant for the proposal now shown.
const deeds = []; // What was done on this page, the latest last. One without `undo` is final.
let acting; // The action under way.
let waitingKey; // One that was pressed while a choice was being saved.
let shownId, glance;

const proposalId = () => main.querySelector(".detail [data-id]")?.dataset.id;

new MutationObserver(() => {
  if (shownId === proposalId()) return;
  shownId = proposalId();
  clearTimeout(glance);
  main.classList.toggle("fresh", Boolean(shownId));
  glance = setTimeout(() => main.classList.remove("fresh"), GLANCE_MS);
}).observe(main, { childList: true, subtree: true });

/** Nothing is decided while the proposal on the screen may not be the chosen one. */
export const isBusy = () =>
  Boolean(acting || main.matches("[aria-busy]") || main.querySelector(".detail[aria-busy]"));

export function buttonFor(key) {
  return [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === key);
}

/** Press a button of the view by its key, if the reader has seen what it acts on. */
export function pressKey(key) {
  if (acting === "edit") waitingKey ??= key;
  else if (!isBusy() && !main.matches(".fresh")) buttonFor(key)?.click();
  else if (!acting) say("That key came before this proposal was shown, so it did nothing.");
}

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
  history.replaceState(history.state, "", `#/inbox?${given}`);
}

/** Keep `deeds` in step with an action that succeeded. */
function remember(action, given, done, undone) {
  if (undone || action === "undo") {
    const isUndone = ({ undo }) => undo?.action === "undo" && undo.id === given.id;
    const index = undone ? deeds.indexOf(undone) : deeds.findLastIndex(isUndone);
    if (index >= 0) deeds.splice(index, 1);
    if (given.id) choose(given.id);
  } else if (done.is_change) {
    const undo = done.undo?.action ? done.undo : done.undo && { action: "undo", id: done.undo };
    deeds.push({ undo, what: done.what || `“${done.message.replace(/\.$/, "")}”` });
  }
}

const lastUndoable = () => (deeds.at(-1)?.undo ? deeds.at(-1) : undefined);

async function perform(action, given, { dialog, undone }) {
  if (isBusy()) return;
  acting = action;
  main.classList.add("acting");
  let done;
  try {
    done = await server.act(action, given);
    dialog?.close();
    remember(action, given, done, undone);
    offerUndo(lastUndoable()?.what);
    say(done.message);
  } catch (error) {
    // What was typed stays in its dialog, to be corrected.
    if (dialog?.open) {
      write(dialog.querySelector("[role=alert]"), error.message);
    } else {
      offerUndo(); // The reader may take this for the last thing done.
      say(error.message, "bad");
    }
  }
  const refreshed = refresh();
  if (viewName() === "inbox") await refreshed;
  if (proposalId() !== given.id) revealProposal();
  const key = done && proposalId() === given.id && waitingKey;
  acting = waitingKey = undefined;
  main.classList.remove("acting");
  if (key) pressKey(key);
}

export function submit(form, submitter) {
  return perform(form.dataset.action, valuesOf(form, submitter), { dialog: form.closest("dialog") });
}

/** Take back the last thing done. If the page is not saying what that is, say so first. */
export function undoLast() {
  if (acting) return;
  const undone = lastUndoable();
  if (!undone) {
    const why = deeds.length ? `You cannot undo ${deeds.at(-1).what}.` : "There is nothing to undo.";
    return say(`${why} Earlier decisions are in the inbox, under Decided.`);
  }
  if (!isUndoOffered()) {
    offerUndo(undone.what);
    return say("Nothing is undone yet. This was your last change:");
  }
  const { action, ...given } = undone.undo;
  return perform(action, given, { undone });
}
