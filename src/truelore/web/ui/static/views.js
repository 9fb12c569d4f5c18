// Show the view that the address names, then fill in its slower parts.

import { say, write } from "./messages.js";
import * as server from "./server.js";

export const main = document.getElementById("content");

const product = document.title;
const loading = new Map(); // Each element's request under way.
const shown = new WeakMap(); // Each element's markup, as the server last gave it.
// The server has escaped all text. This is the one place where a string becomes markup.
const policy = window.trustedTypes?.createPolicy("views", { createHTML: (html) => html });
const markup = (html) => (policy ? policy.createHTML(html) : html);

const TALL_MESSAGE_PX = 112;
const KEPT_VIEWS = 20;
const left = new Map(); // The views that the reader has left, by their entry in the history.
let entry; // That of the view on the screen, once it is shown.
let opener; // The button whose dialog is open, or what has taken its place.
history.scrollRestoration = "manual";

const address = () => (location.hash.startsWith("#/") && location.hash.slice(2)) || "health";
export const parameters = (hash) => new URLSearchParams(hash.split("?")[1]);
export const viewName = () => address().split("?")[0];

function failure(element, message) {
  const notice = document.createElement("p");
  notice.className = "notice bad";
  notice.setAttribute("role", "alert");
  write(notice, message);
  element.replaceChildren(notice);
  if (element === main) {
    const heading = document.createElement("h1");
    heading.textContent = "This cannot be shown";
    heading.tabIndex = -1;
    element.prepend(heading);
  }
}

/** Note which row of a list the reader is at. Return a function that finds it in the new list. */
function markRow(list) {
  const steps = () => [...list.querySelectorAll("li [data-step]")];
  const held = opener ?? document.activeElement;
  const old = list.contains(held) && held.closest("li");
  const place = old ? steps().indexOf(old.querySelector("[data-step]")) : -1;
  if (place < 0) return () => {};
  const { top } = old.getBoundingClientRect();
  return () => {
    const same = steps().find((each) => each.closest("li").isEqualNode(old));
    const step = same ?? steps()[Math.min(place, steps().length - 1)];
    if (step) scrollBy(0, step.closest("li").getBoundingClientRect().top - top);
    if (opener) opener = step ?? main.querySelector("h1");
    else focus(step ?? main.querySelector("h1"));
  };
}

/** Fetch an element's content, and return whether it changed. A newer call cancels this one. */
export async function fill(element, source, { quietly = false, after = 0 } = {}) {
  loading.get(element)?.abort();
  const request = new AbortController();
  loading.set(element, request);
  if (!quietly || "rechecks" in element.dataset) element.setAttribute("aria-busy", "true");
  try {
    if (after) await new Promise((resolve) => setTimeout(resolve, after));
    const html = await server.view(source, request.signal);
    if (quietly && (html === shown.get(element) || element.querySelector("dialog[open]"))) {
      return false;
    }
    const findRow = quietly && element !== main && markRow(element);
    element.innerHTML = markup(html);
    shown.set(element, html);
    if (findRow) findRow();
    const news = element.querySelector("[data-say]");
    if (news) say(news.textContent, "heard");
  } catch (error) {
    if (request.signal.aborted) return false;
    shown.delete(element);
    failure(element, error.message);
  } finally {
    if (loading.get(element) === request) {
      loading.delete(element);
      element.removeAttribute("aria-busy");
    }
  }
  return true;
}

/** Open the dialog that a button names. It takes the keys at once, though its form may be slow. */
export async function ask(button) {
  const [dialog, request] = [document.createElement("dialog"), new AbortController()];
  Object.assign(dialog, { textContent: "Loading…", ariaLabel: "Loading", ariaBusy: "true" });
  let isOutOfDate = false;
  dialog.onclose = () => {
    request.abort();
    dialog.remove();
    focus(opener);
    opener = undefined;
    if (isOutOfDate || dialog.querySelector("[role=alert]")?.textContent) refresh();
  };
  opener = button;
  main.appendChild(dialog).showModal();
  const holder = document.createElement("div");
  try {
    holder.innerHTML = markup(await server.view(button.dataset.asks, request.signal));
  } catch (error) {
    if (request.signal.aborted) return;
    isOutOfDate = true;
    dialog.close();
    return say(error.message, "bad");
  }
  Object.assign(dialog, { ariaLabel: holder.firstElementChild.ariaLabel, ariaBusy: null });
  dialog.replaceChildren(...holder.firstElementChild.childNodes);
  dialog.querySelector("textarea, input:not([type=hidden]), button").focus();
}

function fillParts(options) {
  const parts = [...main.querySelectorAll("[data-load]")];
  return Promise.all(parts.map((part) => fill(part, part.dataset.load, options)));
}

/** Point out the innermost block of a document that holds this line. */
export function jumpTo(line) {
  const blocks = [...main.querySelectorAll("article [data-line]")];
  const block = blocks.findLast((each) => Number(each.dataset.line) <= line) ?? blocks[0];
  main.querySelector(".goal")?.classList.remove("goal");
  block?.classList.add("goal");
  block?.scrollIntoView({ block: "center" });
  return block;
}

export function focus(element) {
  if (!element) return;
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus({ preventScroll: true });
}

/** Make a row of the inbox the chosen one, and scroll the list, and nothing around it, to it. */
export function select(row) {
  const list = row.closest(".queue");
  for (const each of list.querySelectorAll("a")) {
    each.ariaCurrent = each === row ? "true" : null;
    each.tabIndex = each === row ? 0 : -1;
  }
  main.querySelector(".detail").dataset.load = row.dataset.detail;
  history.replaceState({ entry }, "", row.hash);
  const [inner, outer] = [row.getBoundingClientRect(), list.getBoundingClientRect()];
  list.scrollTop += Math.min(inner.top - outer.top, 0) + Math.max(inner.bottom - outer.bottom, 0);
}

/** On a narrow screen the whole page scrolls, and a proposal's start may be far above. */
export function revealProposal() {
  const detail = main.querySelector(".detail");
  if (detail?.getBoundingClientRect().top < TALL_MESSAGE_PX) detail.scrollIntoView();
}

/** The row that the address names; once that has left the list, whichever took its place. */
function wantedRow(list) {
  const [rows, wanted] = [[...list.querySelectorAll("a")], parameters(location.hash)];
  return (
    rows.find((row) => parameters(row.hash).get("id") === wanted.get("id")) ??
    rows.find((row) => Number(parameters(row.hash).get("at")) >= Number(wanted.get("at"))) ??
    rows.at(-1)
  );
}

async function replace(options) {
  const position = main.querySelector(".queue")?.scrollTop ?? 0;
  if (!(await fill(main, address(), options))) return false;
  document.title = `${main.querySelector("h1").textContent} · ${product}`;
  const list = main.querySelector(".queue");
  if (list) {
    list.scrollTop = position;
    select(wantedRow(list));
  }
  return true;
}

const start = () =>
  main.querySelector(".queue [aria-current], [data-focus]") ?? main.querySelector("h1");

/** Keep the view that is being left as it stands, so that Back can return to it at once. */
function leave() {
  for (const request of loading.values()) request.abort();
  const held = opener ?? document.activeElement;
  opener = undefined;
  main.querySelector("dialog[open]")?.close();
  if (!entry) return;
  const boxes = [document.scrollingElement, ...main.querySelectorAll(".queue, .body, .margin")];
  const scrolled = boxes.map((box) => [box, box.scrollTop]);
  const view = { nodes: [...main.childNodes], html: shown.get(main), title: document.title };
  left.delete(entry);
  left.set(entry, { ...view, held, scrolled });
  if (left.size > KEPT_VIEWS) left.delete(left.keys().next().value);
}

function returnTo({ nodes, html, title, held, scrolled }) {
  main.replaceChildren(...nodes);
  main.removeAttribute("aria-busy");
  shown.set(main, html);
  document.title = title;
  focus(main.contains(held) ? held : start());
  for (const [box, top] of scrolled) box.scrollTop = top;
  return refresh();
}

/** Show the address's view: where the reader left it after Back or Forward, or from its top. */
export async function show() {
  const wanted = history.state?.entry;
  const earlier = wanted !== entry && left.get(wanted);
  leave();
  entry = earlier ? wanted : undefined;
  for (const tab of document.querySelectorAll(".tabs a")) {
    tab.ariaCurrent = tab.dataset.view === viewName() ? "page" : null;
  }
  if (earlier) return returnTo(earlier);
  if (!(await replace())) return;
  entry = Math.random();
  history.replaceState({ entry }, "");
  scrollTo(0, 0);
  const line = main.querySelector("[data-goal]")?.dataset.goal;
  focus((line && jumpTo(Number(line))) || start());
  await fillParts();
}

/** Bring what is shown up to date. What has not changed is left alone, and so is the reader. */
export async function refresh() {
  if (document.querySelector("dialog[open]") || main.hasAttribute("aria-busy")) return;
  const steps = () => [...main.querySelectorAll("[data-step]")];
  const held = document.activeElement;
  const place = steps().indexOf(held.closest("li")?.querySelector("[data-step]"));
  for (const list of main.querySelectorAll("[data-rechecks]")) list.ariaBusy = "true";
  const isNew = await replace({ quietly: true });
  const restore = () => {
    if (held.isConnected || document.activeElement !== document.body) return;
    const near = !main.querySelector(".queue") && steps()[Math.min(place, steps().length - 1)];
    focus(near || start());
  };
  restore();
  await fillParts({ quietly: !isNew });
  restore();
}
