// What every page gets: copy buttons, and a list of rooms that stays fresh.

import { el } from "./dom.js";

const REFRESH_MS = 3000;

/**
 * Makes a button copy a text, and say so.
 * @param {HTMLElement} button
 * @param {() => string} text
 */
export function copies(button, text) {
  const label = button.textContent;
  // Browsers offer the clipboard only over HTTPS and on their own machine.
  button.hidden = !navigator.clipboard;
  button.addEventListener("click", async () => {
    button.textContent = await navigator.clipboard.writeText(text()).then(
      () => "Copied",
      () => "Not allowed",
    );
    setTimeout(() => {
      button.textContent = label;
    }, 1500);
  });
}

/** @param {HTMLElement} list */
async function refresh(list) {
  if (document.hidden || list.contains(document.activeElement)) return;
  const page = await (await fetch("/rooms")).text();
  const fresh = new DOMParser().parseFromString(page, "text/html").getElementById(list.id);
  if (fresh && !fresh.isEqualNode(list)) list.replaceChildren(...fresh.childNodes);
}

for (const box of document.querySelectorAll(".copyable")) {
  const text = box.textContent ?? "";
  copies(box.appendChild(el("button", { type: "button" }, "Copy")), () => text);
}

const rooms = document.getElementById("rooms");
// While the server is away, the last list stays.
if (rooms) setInterval(() => refresh(rooms).catch(() => {}), REFRESH_MS);
