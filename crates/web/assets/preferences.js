// What this browser keeps: the settings, and anything else by name.

/**
 * A browser may refuse storage, and then nothing is kept.
 * @param {string} key
 * @param {"localStorage" | "sessionStorage"} area
 * @returns {any}
 */
export function recall(key, area = "localStorage") {
  try {
    return JSON.parse(window[area].getItem(`stackbout.${key}`) ?? "null");
  } catch {
    return null;
  }
}

/**
 * @param {string} key
 * @param {unknown} value
 * @param {"localStorage" | "sessionStorage"} area
 */
export function keep(key, value, area = "localStorage") {
  try {
    window[area].setItem(`stackbout.${key}`, JSON.stringify(value));
  } catch {}
}

/** Keys are places on the keyboard, as `KeyboardEvent.code` names them. */
export const defaultHandling = () => ({
  das: 167,
  arr: 33,
  softDrop: 33,
  keys: {
    left: ["ArrowLeft"],
    right: ["ArrowRight"],
    softDrop: ["ArrowDown"],
    hardDrop: ["Space"],
    clockwise: ["ArrowUp", "KeyX"],
    anticlockwise: ["KeyZ"],
    rotate180: ["KeyA"],
    hold: ["KeyC", "ShiftLeft"],
    pause: ["KeyP", "Escape"],
    restart: ["KeyR"],
    chat: ["KeyT"],
  },
});

export const preferences = {
  name: "",
  sound: true,
  ghost: true,
  colourBlind: false,
  touch: matchMedia("(pointer: coarse)").matches,
  ...defaultHandling(),
};

/** @typedef {keyof typeof preferences.keys} Action */

/**
 * Takes the stored values that are of the same kind as the defaults.
 * @param {any} into
 * @param {any} stored
 */
function adopt(into, stored) {
  for (const [key, usual] of Object.entries(into)) {
    if (key === "keys") adopt(usual, stored?.keys);
    else if (stored?.[key]?.constructor === usual.constructor) into[key] = stored[key];
  }
}

function showPalette() {
  document.documentElement.classList.toggle("sb-colour-blind", preferences.colourBlind);
}

export function savePreferences() {
  keep("preferences", preferences);
  showPalette();
}

/** @param {string} name */
export function keepName(name) {
  preferences.name = name.trim();
  savePreferences();
}

adopt(preferences, recall("preferences"));
showPalette();
