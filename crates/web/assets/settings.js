// The settings dialog, and the line of keys under the boards.

import { byId, el } from "./dom.js";
import { defaultHandling, preferences, savePreferences } from "./preferences.js";

/** @import { Action } from "./preferences.js" */

/** @type {[Action, string][]} */
const ACTIONS = [
  ["left", "Left"],
  ["right", "Right"],
  ["softDrop", "Soft drop"],
  ["hardDrop", "Hard drop"],
  ["clockwise", "Rotate right"],
  ["anticlockwise", "Rotate left"],
  ["rotate180", "Rotate 180"],
  ["hold", "Hold"],
  ["pause", "Pause"],
  ["restart", "Restart"],
  ["chat", "Chat"],
];
const HELP = "Choose a key to change it.";

/** What is printed on the keys. */
const legends = new Map(
  Object.entries({ ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Escape: "Esc" }),
);

const dialog = /** @type {HTMLDialogElement} */ (byId("settings"));
const inputs = dialog.querySelectorAll("input");
/** The place whose key is being asked for. @type {{ action: Action, slot: number } | null} */
let asked = null;
/** @type {Action[]} */
let shownActions = [];

/** @param {string} code */
function legend(code) {
  return (
    legends.get(code) ?? code.replace(/^(Key|Digit)/, "").replace(/(.+)(Left|Right)$/, "$2 $1")
  );
}

/** @param {Action[]} actions those that there are in this room */
export function showKeys(actions = shownActions) {
  shownActions = actions;
  const hints = ACTIONS.flatMap(([action, label]) => {
    const [code] = preferences.keys[action];
    if (!code || !actions.includes(action)) return [];
    return el("span", {}, el("kbd", {}, legend(code)), ` ${label.toLowerCase()}`);
  });
  byId("keys").replaceChildren(...hints);
  for (const button of byId("pad").querySelectorAll("button")) {
    button.disabled = !actions.some((action) => action === button.dataset.control);
  }
}

function showBindings(help = HELP) {
  const focused = asked ? `key-${asked.action}-${asked.slot}` : document.activeElement?.id;
  const rows = ACTIONS.map(([action, label]) => {
    const buttons = [0, 1].map((slot) => {
      const code = preferences.keys[action][slot];
      const isAsked = asked?.action === action && asked.slot === slot;
      const text = isAsked ? "Press a key" : code ? legend(code) : "–";
      const onclick = () => {
        asked = { action, slot };
        showBindings("Backspace removes the key, and Tab keeps it.");
      };
      const [id, className] = [`key-${action}-${slot}`, isAsked ? "primary" : ""];
      return el(
        "button",
        { type: "button", id, className, ariaLabel: `${label}: ${text}`, onclick },
        text,
      );
    });
    return el("div", { className: "setting" }, el("span", {}, label), ...buttons);
  });
  byId("bindings").replaceChildren(...rows);
  byId("binding-help").textContent = help;
  if (focused) document.getElementById(focused)?.focus();
}

/** @param {KeyboardEvent} event */
function bind(event) {
  if (!asked || event.repeat) return;
  const [{ action, slot }, { code }, { keys }] = [asked, event, preferences];
  asked = null;
  if (code === "Tab" || code === "") return showBindings();
  event.preventDefault();
  // Or releasing Space would press the button again.
  addEventListener("keyup", (release) => release.preventDefault(), { once: true });
  const loser = ACTIONS.find(([other]) => other !== action && keys[other].includes(code));
  if (loser) keys[loser[0]] = keys[loser[0]].filter((it) => it !== code);
  keys[action].splice(slot, 1, code);
  keys[action] = [...new Set(keys[action])].filter((it) => it !== "Backspace");
  savePreferences();
  showKeys();
  showBindings(loser ? `${legend(code)} was taken from “${loser[1]}”.` : HELP);
}

function showValues() {
  for (const input of inputs) {
    const value = Reflect.get(preferences, input.name);
    if (input.type === "checkbox") input.checked = value;
    else input.value = value;
  }
  showBindings();
}

/**
 * @param {() => void} opened
 * @param {() => void} changed
 */
export function setUpSettings(opened, changed) {
  byId("show-settings").onclick = () => {
    opened();
    asked = null;
    showValues();
    dialog.showModal();
  };
  for (const input of inputs) {
    input.oninput = () => {
      if (!input.validity.valid) return;
      const values = { checkbox: input.checked, number: input.valueAsNumber };
      Reflect.set(preferences, input.name, Reflect.get(values, input.type) ?? input.value.trim());
      savePreferences();
      changed();
    };
  }
  byId("reset").onclick = () => {
    Object.assign(preferences, defaultHandling());
    savePreferences();
    showValues();
    showKeys();
  };
  dialog.addEventListener("keydown", bind);
  // Only some browsers tell the keyboard's layout. Elsewhere keys have their US names.
  Reflect.get(navigator, "keyboard")
    ?.getLayoutMap()
    .then((/** @type {Map<string, string>} */ layout) => {
      for (const [code, printed] of layout) legends.set(code, printed.toUpperCase());
      showKeys();
    })
    .catch(() => {});
}
