// Messages for the reader, which a screen reader hears too.

const said = document.getElementById("said");
const toast = said.parentElement;
const SHOWN_MS = 8000;
let timer;

/** Put a message into an element, with what stands between backticks as code. */
export function write(element, message) {
  const pieces = message.split(/`([^`\n]+)`/).map((text, index) => {
    const piece = document.createElement(index % 2 ? "code" : "span");
    piece.textContent = text;
    return piece;
  });
  element.replaceChildren(...(message ? pieces : []));
}

/** `manner` is "shown", "bad" (stays until the next message) or "heard" (screen readers only). */
export function say(message, manner = "shown") {
  clearTimeout(timer);
  write(said, message);
  toast.dataset.manner = message ? manner : "heard";
  if (manner === "shown") timer = setTimeout(() => (toast.dataset.manner = "heard"), SHOWN_MS);
}
