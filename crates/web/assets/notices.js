// Questions before joining, and what is said when the connection ends. Each has a way on.

import { byId, el } from "./dom.js";

/** @import { Refusal } from "./connection.js" */

/**
 * A button's text, and its address or what it does with the fields.
 * @typedef {[string, string | ((fields: Record<string, string>) => void)]} Way
 * @typedef {{ title: string, text: string, ways: Way[], name?: string, password?: boolean }} Notice
 */

const TOAST_MS = 4500;
const overlay = byId("notice");
const form = /** @type {HTMLFormElement} */ (overlay.firstElementChild);
let toastTimer = 0;

/** @param {string} text */
export function toast(text) {
  byId("toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => byId("toast").replaceChildren(), TOAST_MS);
}

/**
 * The server's messages are written for a terminal.
 * @param {string} message
 */
export function sentence(message) {
  const text = message.replace(/`([^`]*)`/g, "“$1”");
  return `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
}

/** @param {Notice} notice */
export function showNotice({ title, text, ways, name, password }) {
  byId("notice-title").textContent = title;
  byId("notice-text").textContent = text;
  const [nameField, passwordField] = form.querySelectorAll("input");
  nameField.value = name ?? "";
  nameField.disabled = name === undefined;
  passwordField.disabled = !password;
  const buttons = ways.map(([label, way], index) => {
    const className = index === 0 ? "button primary" : "button";
    if (typeof way === "string") return el("a", { className, href: way }, label);
    return el("button", { className, value: String(index) }, label);
  });
  form.lastElementChild?.replaceChildren(...buttons);
  form.onsubmit = (event) => {
    event.preventDefault();
    const [, way] = ways[Number(event.submitter?.getAttribute("value"))];
    const fields = [...new FormData(form)].map(([key, value]) => [key, String(value)]);
    overlay.hidden = true;
    if (typeof way !== "string") way(Object.fromEntries(fields));
  };
  overlay.hidden = false;
  const field = [nameField, passwordField].find((it) => !it.disabled);
  (field ?? buttons[0])?.focus();
  field?.select();
}

/**
 * @param {Refusal} refusal
 * @param {object} ways
 * @param {Record<string, any>} ways.join what was refused
 * @param {unknown} ways.create the settings of a room that is opened again
 * @param {(changes: Record<string, unknown>) => void} ways.again joins again
 * @param {() => void} ways.resume the same, with the seat's token
 * @param {boolean} ways.hasMenu
 * @returns {Notice}
 */
export function explain({ code, message }, { join, create, again, resume, hasMenu }) {
  /** @type {(title: string, text: string, ...ways: Way[]) => Notice} */
  const notice = (title, text, ...ways) => {
    return { title, text, ways: hasMenu ? [...ways, ["Other games", "/play"]] : ways };
  };
  /** @type {Way} */
  const retry = ["Try again", resume];
  switch (code) {
    case "room_full":
      return notice("This room is full", "You can watch, and take a seat when one is free.", [
        "Watch",
        () => again({ watch: true }),
      ]);
    case "wrong_password": {
      const title = join.password ? "That password is wrong" : "This room has a password";
      return { ...notice(title, "Ask whoever opened the room.", ["Enter", again]), password: true };
    }
    case "name_taken":
    case "bad_name": {
      const text = code === "bad_name" ? sentence(message) : "An account here has that name.";
      return { ...notice("Choose another name", text, ["Play", again]), name: join.name };
    }
    case "no_such_room":
      if (join.watch) return notice("This room has closed", "Its last member has left.");
      return notice(
        "Nobody is in this room now",
        "If you open it again, the same link brings the others to you.",
        ["Open it again", () => again({ create })],
      );
    case "kicked":
      return notice("The host removed you from the room", "", [
        "Watch",
        () => again({ watch: true }),
      ]);
    case "replaced":
      return notice("You are playing in another window", "", ["Play here", resume]);
    case "bad_key":
      return notice("You are no longer logged in", "", ["Log in", "/login"]);
    case "shutdown":
      return notice("The server has stopped", "Whoever runs it has to start it again.", retry);
    case "lost":
      return notice("The server cannot be reached", "It has stopped, or you are offline.", retry);
    default:
      return notice("That did not work", sentence(message), retry);
  }
}
