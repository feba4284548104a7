// The room's chat and results. On a narrow screen it is behind a button.

import { byId, el } from "./dom.js";

const LINES = 100;

const [panel, button, list] = [byId("chat"), byId("show-chat"), byId("log")];
const form = /** @type {HTMLFormElement} */ (byId("say"));
const input = /** @type {HTMLInputElement} */ (form.elements[0]);

/**
 * @param {string | null} name null for the server
 * @param {string} text
 */
export function log(name, text) {
  const isAtEnd = list.scrollTop + list.clientHeight >= list.scrollHeight - 8;
  const writer = name !== null && el("bdi", { className: "player" }, name);
  const className = writer ? "" : "quiet";
  list.append(el("li", { className }, writer, writer && ": ", el("bdi", {}, text)));
  if (list.children.length > LINES) list.firstChild?.remove();
  if (isAtEnd) list.scrollTop = list.scrollHeight;
  if (writer && panel.offsetWidth === 0) button.classList.add("unread");
}

/** @param {boolean} isOpen */
export function openChat(isOpen) {
  panel.classList.toggle("open", isOpen);
  button.ariaExpanded = String(isOpen);
  button.classList.remove("unread");
  list.scrollTop = list.scrollHeight;
  if (isOpen) input.focus();
  else input.blur();
}

/**
 * @param {(text: string) => void} say
 * @param {() => boolean} isSteering whether the keys are needed for a piece afterwards
 */
export function setUpChat(say, isSteering) {
  button.onclick = () => openChat(!panel.classList.contains("open"));
  input.onkeydown = (event) => {
    if (event.key === "Escape") openChat(false);
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    if (input.value.trim()) say(input.value);
    input.value = "";
    if (isSteering()) openChat(false);
  };
}
