// Keys and touch buttons, as presses and releases of actions.

import { byId } from "./dom.js";
import { preferences } from "./preferences.js";

/** @import { Action } from "./preferences.js" */

/**
 * Times are those of the events, so a slow frame does not turn a tap into a held key.
 * @typedef {object} Listener
 * @property {(action: Action) => boolean} wants whether its key is the game's now, and not the page's
 * @property {(action: Action, time: number) => void} press
 * @property {(action: Action, time: number) => void} release
 */

/** A thumb may slide from one of these to another. */
const SLIDING = ["left", "right", "softDrop"];

/** @param {string} code */
function actionOf(code) {
  const actions = /** @type {Action[]} */ (Object.keys(preferences.keys));
  return actions.find((action) => preferences.keys[action].includes(code));
}

/** @param {KeyboardEvent} event */
function isForPage({ target, metaKey, ctrlKey, altKey }) {
  /** @param {string} name */
  const isBound = (name) => actionOf(`${name}Left`) || actionOf(`${name}Right`);
  const isShortcut = metaKey || (ctrlKey && !isBound("Control")) || (altKey && !isBound("Alt"));
  return isShortcut || (target instanceof Element && target.closest("input, select, dialog[open]"));
}

/**
 * @param {Listener} listener
 * @returns {() => void} what releases everything
 */
export function listen(listener) {
  /** By key or finger. @type {Map<string | number, Action>} */
  const held = new Map();
  const pad = byId("pad");

  /**
   * @param {string | number} source
   * @param {Action | undefined} action what it holds from now on
   * @param {number} time
   */
  function hold(source, action, time) {
    const before = held.get(source);
    if (before === action) return;
    held.delete(source);
    if (before && ![...held.values()].includes(before)) listener.release(before, time);
    if (action) {
      held.set(source, action);
      listener.press(action, time);
    }
    if (typeof source === "string") return;
    for (const button of pad.querySelectorAll("button")) {
      const isHeld = [...held.values()].some((it) => it === button.dataset.control);
      button.classList.toggle("held", isHeld);
    }
  }

  function releaseAll() {
    for (const source of [...held.keys()]) hold(source, undefined, performance.now());
  }

  addEventListener("keydown", (event) => {
    const action = actionOf(event.code);
    // macOS reports no releases while Command is down.
    if (event.metaKey) releaseAll();
    if (!action || isForPage(event)) return;
    // A key that is still down when a match ends must not scroll, or press a button.
    if (held.has(event.code)) event.preventDefault();
    if (!listener.wants(action)) return;
    event.preventDefault();
    if (!event.repeat) hold(event.code, action, event.timeStamp);
  });
  addEventListener("keyup", (event) => {
    if (held.has(event.code)) event.preventDefault();
    hold(event.code, undefined, event.timeStamp);
  });
  addEventListener("blur", releaseAll);

  /** @param {PointerEvent} event */
  function under({ clientX, clientY }) {
    const button = document.elementFromPoint(clientX, clientY)?.closest("button");
    return /** @type {Action | undefined} */ (button?.dataset.control);
  }
  pad.onpointerdown = (event) => {
    event.preventDefault();
    pad.setPointerCapture(event.pointerId);
    hold(event.pointerId, under(event), event.timeStamp);
  };
  pad.onpointermove = (event) => {
    const [from, to] = [held.get(event.pointerId), under(event)];
    const slides = [from, to].every((action) => action && SLIDING.includes(action));
    if (slides) hold(event.pointerId, to, event.timeStamp);
  };
  pad.onpointerup = (event) => hold(event.pointerId, undefined, event.timeStamp);
  pad.onpointercancel = pad.onpointerup;
  pad.oncontextmenu = (event) => event.preventDefault();
  return releaseAll;
}
