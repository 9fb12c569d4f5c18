// The keyboard. A button names its own key, so a new view needs nothing here.

import { buttonFor, pressKey, undoLast } from "./actions.js";
import { closeMessage } from "./messages.js";
import { fill, focus, jumpTo, main, revealProposal, select } from "./views.js";

const VIEWS = { h: "health", i: "inbox", f: "findings", r: "releases", s: "sync" };
const REST_MS = 45;
const isOn = document.getElementById("use-keys");
let previousKey;

/** Show a row's proposal. Rows that are only passed over are not fetched. */
export async function chooseRow(row) {
  select(row);
  focus(row);
  const isShown = await fill(main.querySelector(".detail"), row.dataset.detail, { after: REST_MS });
  if (isShown) revealProposal();
  return isShown;
}

function step(by) {
  const steps = [...main.querySelectorAll("[data-step]")];
  const current =
    main.querySelector(".queue [aria-current]") ??
    document.activeElement.closest("[data-step]") ??
    document.activeElement.closest("li")?.querySelector("[data-step]");
  const next = current ? steps[steps.indexOf(current) + by] : steps[0];
  if (!next) {
    main.querySelector(by > 0 ? "[rel=next]" : "[rel=prev]")?.click();
  } else if (next.dataset.detail) {
    chooseRow(next);
  } else if (next.dataset.jump) {
    focus(next);
    jumpTo(Number(next.dataset.jump));
  } else {
    focus(next);
    next.closest("li").scrollIntoView({ block: "nearest" });
  }
}

function search() {
  const box = main.querySelector("[type=search]");
  if (box) box.select();
  else location.hash = "#/search";
}

function commandFor({ key, repeat }, isAfterG) {
  if (isAfterG) return VIEWS[key] && (() => (location.hash = `#/${VIEWS[key]}`));
  if (key === "j" || key === "k") return () => step(key === "j" ? 1 : -1);
  if (key === "/") return search;
  if (repeat) return undefined; // A key held down must not decide a whole inbox.
  if (key === "Escape") return closeMessage;
  if (key === "u") return undoLast;
  const button = buttonFor(key);
  return button && (main.contains(button) ? () => pressKey(key) : () => button.click());
}

export function onKey(event) {
  const { key, target } = event;
  const isAfterG = previousKey === "g";
  previousKey = undefined;
  if (key === "Enter" && (event.ctrlKey || event.metaKey)) return target.form?.requestSubmit();
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  if (target.matches("input, select, textarea")) {
    if (key !== "ArrowDown" && key !== "Escape") return;
    event.preventDefault();
    focus(main.querySelector("h1"));
    return key === "ArrowDown" && step(1);
  }
  const text = key === " " && target.matches(".queue a") && main.querySelector(".detail .body");
  if (text && text.scrollHeight > text.clientHeight) {
    event.preventDefault();
    return text.scrollBy(0, text.clientHeight * (event.shiftKey ? -0.8 : 0.8));
  }
  const arrow = target.matches("[data-step]") && { ArrowDown: 1, ArrowUp: -1 }[key];
  const command = arrow ? () => step(arrow) : isOn.checked && commandFor(event, isAfterG);
  previousKey = key;
  if (command) {
    event.preventDefault();
    command();
  }
}
