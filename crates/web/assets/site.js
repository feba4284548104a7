// What every page gets: copy buttons, links to send, and a list of rooms that stays fresh.

import { el } from "./dom.js";
import { myImitator } from "./my-imitator.js";

const REFRESH_MS = 3000;

/**
 * Makes a button copy a text, and say so.
 * @param {HTMLElement} button
 * @param {() => string} text
 */
export function copies(button, text) {
  const label = button.textContent;
  button.addEventListener("click", () => {
    // `navigator.clipboard` needs HTTPS, which a server among friends seldom has.
    /** @param {ClipboardEvent} event */
    const put = (event) => {
      event.clipboardData?.setData("text/plain", text());
      event.preventDefault();
    };
    const source = button.parentElement?.querySelector("input, code") ?? button;
    // Safari copies only while something is selected.
    if (source instanceof HTMLInputElement) source.select();
    else getSelection()?.selectAllChildren(source);
    document.addEventListener("copy", put, { once: true });
    const isCopied = document.execCommand("copy");
    document.removeEventListener("copy", put);
    if (isCopied) getSelection()?.removeAllRanges();
    button.focus();
    button.textContent = isCopied ? "Copied" : "Not allowed";
    setTimeout(() => {
      button.textContent = label;
    }, 1500);
  });
}

/** @param {HTMLElement} list */
async function refresh(list) {
  if (document.hidden || list.contains(document.activeElement)) return;
  const page = await (await fetch(location.pathname)).text();
  const fresh = new DOMParser().parseFromString(page, "text/html").getElementById(list.id);
  if (fresh && !fresh.isEqualNode(list)) list.replaceChildren(...fresh.childNodes);
}

for (const box of document.querySelectorAll(".copyable")) {
  const text = box.textContent ?? "";
  copies(box.appendChild(el("button", { type: "button" }, "Copy")), () => text);
}

for (const box of document.querySelectorAll(".send")) {
  const [copy, share] = box.querySelectorAll("button");
  const link = /** @type {HTMLInputElement} */ (box.querySelector("input"));
  link.onfocus = () => link.select();
  copies(copy, () => link.value);
  share.hidden = !navigator.share;
  // Closing the sheet without sharing counts as a failure.
  share.onclick = () => navigator.share({ url: link.value }).catch(() => {});
}

const [toMine, mine] = [document.getElementById("my-imitator"), myImitator()];
if (toMine && mine) Object.assign(toMine, { href: `/imitators/${mine.id}`, hidden: false });

const rooms = document.getElementById("rooms");
// While the server is away, the last list stays.
if (rooms) setInterval(() => refresh(rooms).catch(() => {}), REFRESH_MS);
