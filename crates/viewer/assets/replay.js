// A replay with its buttons, slider and keys.

import { Boards } from "./board.js";
import { el, formatCount, setText } from "./dom.js";
import { Timeline } from "./timeline.js";

/** @import { ReplayData } from "./timeline.js" */

const SPEEDS = [0.25, 0.5, 1, 2, 4, 8, 32];
/** Bots without a pace play faster than this many milliseconds a round, and are slowed to it. */
const UNPACED_ROUND = 160;
const LONGEST_WAIT = 2000;
/** Browsers limit how often a page may change its address, which `onMove` is for. */
const REST_MILLIS = 200;

/** Enough for a piece on top of a full board. Under `block-out` a stack can go higher, unseen. */
const MOST_SPARE_ROWS = 4;

const KEY_HELP = [
  ["← →", "step"],
  ["Shift", "ten moves"],
  ["Space", "play"],
  ["[ ]", "attacks and spins"],
  ["Home End", "start and end"],
  ["− +", "speed"],
];

export class ReplayViewer {
  #element = el("div", { className: "sb-viewer" });
  #slider = el("input", { type: "range", min: "0", ariaLabel: "Move" });
  #position = el("span", { className: "sb-position" });
  #speed = el("select", { ariaLabel: "Speed" }, ...SPEEDS.map((it) => el("option", {}, `${it}×`)));
  #toggle = this.#button("play", "Play", () => this.#playOrPause());
  #listeners = new AbortController();
  #boards;
  #onMove;
  /** The milliseconds for each move, or null to keep the recording's own times. */
  #pace;
  #move = 0;
  /** The animation frame that is awaited, while it plays. */
  #frame = 0;
  #restTimer = 0;

  /**
   * Keys work anywhere on the page, until `destroy`.
   * @param {Element} parent
   * @param {ReplayData} data
   * @param {object} [options]
   * @param {number} [options.move] where it opens; 0 is the start
   * @param {(move: number) => void} [options.onMove] told of each move on which it comes to rest
   * @param {number} [options.reserved] the pixels of the window's height that boards leave free
   */
  constructor(parent, data, { move = 0, onMove = () => {}, reserved = 260 } = {}) {
    this.timeline = new Timeline(data);
    this.#onMove = onMove;
    const { end, times, tallest } = this.timeline;
    const rounds = Math.max(1, ...this.timeline.seatsAt(end).map((seat) => seat.pieces));
    const isUnpaced = times[end - 1] < UNPACED_ROUND * rounds;
    this.#pace = isUnpaced ? (UNPACED_ROUND * rounds) / Math.max(1, end - 1) : null;

    parent.append(this.#element);
    const layout = { ...data, spare: Math.min(tallest - data.height, MOST_SPARE_ROWS) };
    this.#boards = new Boards(this.#element, layout, { reserved });
    this.#element.append(this.#controls(), this.#help());
    const { signal } = this.#listeners;
    document.addEventListener("keydown", (event) => this.#press(event), { signal });
    this.#show(move);
  }

  get move() {
    return this.#move;
  }

  /**
   * Stops on a move, or on the nearest that there is.
   * @param {number} move
   */
  seek(move) {
    this.#show(move);
    this.pause();
  }

  play() {
    if (this.#frame) return;
    if (this.#move === this.timeline.end) this.#show(0);
    this.#label("pause", "Pause");
    let last = performance.now();
    let credit = 0;
    /** @param {number} now */
    const advance = (now) => {
      // A hidden tab gets no frames, and should not jump when it comes back.
      credit += Math.min(Math.max(0, now - last), 100) * SPEEDS[this.#speed.selectedIndex];
      last = now;
      let move = this.#move;
      while (move < this.timeline.end && credit >= this.#waitAfter(move)) {
        credit -= this.#waitAfter(move);
        move += 1;
      }
      if (move !== this.#move) this.#show(move);
      if (move === this.timeline.end) this.pause();
      else this.#frame = requestAnimationFrame(advance);
    };
    this.#frame = requestAnimationFrame(advance);
  }

  pause() {
    this.#stop();
    this.#label("play", "Play");
    this.#restTimer = setTimeout(() => this.#onMove(this.#move), REST_MILLIS);
  }

  destroy() {
    this.#stop();
    this.#listeners.abort();
    this.#boards.destroy();
    this.#element.remove();
  }

  #stop() {
    cancelAnimationFrame(this.#frame);
    clearTimeout(this.#restTimer);
    this.#frame = 0;
  }

  #playOrPause() {
    if (this.#frame) this.pause();
    else this.play();
  }

  /** @param {number} move */
  #waitAfter(move) {
    const { times } = this.timeline;
    if (move + 1 >= times.length) return UNPACED_ROUND;
    return this.#pace ?? Math.min(times[move + 1] - times[move], LONGEST_WAIT);
  }

  /** @param {number} wanted */
  #show(wanted) {
    const { end, times } = this.timeline;
    const move = Math.min(Math.max(Math.trunc(wanted) || 0, 0), end);
    this.#move = move;
    this.#boards.draw(this.timeline.seatsAt(move));

    let position = `Move ${formatCount(move)} of ${formatCount(end - 1)}`;
    if (move === 0) position = "Start";
    if (move === end) position = "End";
    if (this.#pace === null) {
      const seconds = Math.floor(times[Math.min(move, end - 1)] / 1000);
      position += ` · ${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
    }
    setText(this.#position, position);
    this.#slider.value = String(move);
    this.#slider.ariaValueText = position;
  }

  /**
   * @param {string} icon
   * @param {string} label
   * @param {() => void} onclick
   */
  #button(icon, label, onclick) {
    const className = `sb-${icon}`;
    return el("button", { type: "button", className, title: label, ariaLabel: label, onclick });
  }

  /**
   * @param {string} icon
   * @param {string} label
   */
  #label(icon, label) {
    Object.assign(this.#toggle, { className: `sb-${icon}`, title: label, ariaLabel: label });
  }

  #controls() {
    this.#slider.max = String(this.timeline.end);
    this.#slider.oninput = () => this.seek(this.#slider.valueAsNumber);
    this.#speed.selectedIndex = SPEEDS.indexOf(1);
    const buttons = el(
      "div",
      { className: "sb-buttons" },
      this.#button("start", "Start", () => this.seek(0)),
      this.#button("back", "Previous move", () => this.seek(this.#move - 1)),
      this.#toggle,
      this.#button("forward", "Next move", () => this.seek(this.#move + 1)),
      this.#button("end", "End", () => this.seek(this.timeline.end)),
      this.#speed,
    );
    const properties = { className: "sb-controls", role: "group", ariaLabel: "Replay" };
    return el("div", properties, buttons, this.#slider, this.#position);
  }

  #help() {
    const entries = KEY_HELP.map(([keys, effect]) =>
      el("span", {}, ...keys.split(" ").map((key) => el("kbd", {}, key)), ` ${effect}`),
    );
    return el("p", { className: "sb-help" }, ...entries);
  }

  /** @param {number} steps */
  #changeSpeed(steps) {
    const index = this.#speed.selectedIndex + steps;
    if (index in SPEEDS) this.#speed.selectedIndex = index;
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    // Some keyboards type brackets with AltGr, which comes as Ctrl and Alt, or with Option.
    const isShortcut =
      event.metaKey || ((event.ctrlKey || event.altKey) && !"[]".includes(event.key));
    const typing = `input:not([type=range]), select, textarea, pre${event.key === " " ? ", button, summary" : ""}`;
    if (isShortcut || (event.target instanceof Element && event.target.matches(typing))) return;

    const { end, highlights } = this.timeline;
    const move = this.#move;
    const stride = event.shiftKey ? 10 : 1;
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      ArrowLeft: () => this.seek(move - stride),
      ArrowRight: () => this.seek(move + stride),
      Home: () => this.seek(0),
      End: () => this.seek(end),
      " ": () => this.#playOrPause(),
      "[": () => this.seek(highlights.findLast((it) => it < move) ?? 0),
      "]": () => this.seek(highlights.find((it) => it > move) ?? end),
      "-": () => this.#changeSpeed(-1),
      "+": () => this.#changeSpeed(1),
      "=": () => this.#changeSpeed(1),
    };
    const action = actions[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }
}
