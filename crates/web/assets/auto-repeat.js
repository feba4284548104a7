// The keys that are held down, and when they act next, as in `auto_repeat.rs`.

/**
 * @typedef {"left" | "right" | "softDrop" | "hardDrop" | "clockwise" | "anticlockwise"
 *   | "rotate180" | "hold"} Control
 * @typedef {{ das: number, arr: number, softDrop: number }} Handling in milliseconds
 */

/** Times are whole nanoseconds, so that they add up exactly as in the terminal. */
export const MS = 1e6;

export class AutoRepeat {
  /**
   * The one pressed last rules, and the other keeps its charge.
   * @type {{ control: Control, due: number }[]}
   */
  #shifts = [];
  #isSoftDropping = false;

  /** @param {Handling} handling */
  constructor(handling) {
    this.handling = handling;
  }

  /**
   * @param {Control} control
   * @param {number} now
   */
  press(control, now) {
    this.release(control);
    if (control === "softDrop") this.#isSoftDropping = true;
    if (control === "left" || control === "right") {
      this.#shifts.push({ control, due: now + Math.round(this.handling.das * MS) });
    }
  }

  /** @param {Control} control */
  release(control) {
    this.#shifts = this.#shifts.filter((shift) => shift.control !== control);
    this.#isSoftDropping &&= control !== "softDrop";
  }

  get nextShift() {
    return this.#shifts.at(-1);
  }

  /** @param {number} now */
  shifted(now) {
    if (this.nextShift) this.nextShift.due = now + Math.round(this.handling.arr * MS);
  }

  /**
   * The time for one row: gravity's, unless a soft drop is held and faster.
   * @param {number} gravity
   */
  fallTime(gravity) {
    const softDrop = Math.round(this.handling.softDrop * MS);
    return this.#isSoftDropping ? Math.min(gravity, softDrop) : gravity;
  }
}
