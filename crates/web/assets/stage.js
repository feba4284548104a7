// Lays out a match's boards in the window: your own as large as fits, and the others around it.

import { Board } from "./board.js";
import { byId, el, setText } from "./dom.js";

/** @import { Layout, SeatState } from "./board.js" */
/** @import { RuleData } from "./falling.js" */

// In CSS pixels.
const GAP = 10;
const CAPTION = 28;
const FIGURES = 22;
const LARGEST_CELL = 38;
/** From this width, the hold and the queue are drawn large. */
const WIDE = 640;

/**
 * The columns in which so many boards have the largest cells.
 * @param {number} count
 * @param {Board} board
 * @param {number} width
 * @param {number} height
 * @param {number} captions the height of each board's texts
 */
function fitGrid(count, { across, down }, width, height, captions) {
  let best = { columns: 1, cell: 0 };
  for (let columns = 1; columns <= count; columns++) {
    const wide = (width + GAP) / columns - GAP;
    const high = height / Math.ceil(count / columns) - captions;
    const cell = Math.min(wide / across, high / down, LARGEST_CELL);
    if (cell > best.cell) best = { columns, cell };
  }
  return best;
}

export class Stage {
  #element = byId("boards");
  #observer = new ResizeObserver(() => this.fit());
  #rules;
  #count;
  #own;
  /** @type {Board[]} */
  #boards = [];
  /** @type {SeatState[]} */
  #seats = [];
  #stats = el("dl", { id: "stats" });

  /**
   * @param {RuleData} rules
   * @param {number} count of seats
   * @param {number | null} own
   */
  constructor(rules, count, own) {
    this.#rules = rules;
    this.#count = count;
    this.#own = own;
    const tops = Object.values(rules.pieces).map(({ spawn }) => spawn[1] + 2);
    /** The rows that are drawn: enough for a new piece. */
    this.rows = Math.max(rules.height + 2, ...tops);
    this.fit();
    this.#observer.observe(this.#element);
  }

  /**
   * The boards of a countdown.
   * @param {RuleData} rules
   * @param {string[]} names
   * @param {string} me
   */
  static empty(rules, names, me) {
    const stage = new Stage(rules, names.length, names.includes(me) ? names.indexOf(me) : null);
    const counts = { pieces: 0, lines: 0, attack: 0, score: 0 };
    const empty = { board: [], piece: null, next: [], hold: null, incoming: [], place: null };
    for (const [seat, name] of names.entries()) stage.draw(seat, { name, ...empty, ...counts });
    return stage;
  }

  destroy() {
    this.#observer.disconnect();
    this.#element.replaceChildren();
  }

  fit() {
    const { clientWidth: width, clientHeight: height } = this.#element;
    const isWide = width >= WIDE;
    const full = {
      ...this.#rules,
      spare: this.rows - this.#rules.height,
      panel: isWide ? 4.5 : 3,
      isAlone: this.#count === 1,
    };
    const others = this.#count - (this.#own === null ? 0 : 1);
    const areFull = this.#own === null ? others <= (isWide ? 3 : 1) : isWide && others === 1;
    const small = areFull ? full : { ...full, hold: false, previews: 0 };
    /** @type {(seat: number) => Layout} */
    const layout = (seat) => (seat === this.#own ? { ...full, hasStats: true } : small);
    this.#boards = Array.from({ length: this.#count }, (_, seat) => new Board(layout(seat)));

    const own = this.#boards[this.#own ?? -1];
    const rest = this.#boards.filter((board) => board !== own);
    const grid = el("div", { id: "others", hidden: others === 0 }, ...rest.map((it) => it.element));
    this.#element.replaceChildren(...(own ? [own.element] : []), grid);
    /** @type {(board: Board, cell: number) => number} */
    const resize = (board, cell) => {
      // Whole device pixels keep the edges sharp.
      const pixels = Math.max(2, Math.floor(cell * devicePixelRatio));
      board.resize(pixels);
      board.element.style.setProperty("--cell", `${pixels / devicePixelRatio}px`);
      board.element.style.setProperty("--panel-cells", `${board.panel}`);
      board.element.style.width = `${(board.across * pixels) / devicePixelRatio}px`;
      return pixels / devicePixelRatio;
    };

    let [free, largest] = [width, LARGEST_CELL];
    const hasFigures = isWide && others <= 3;
    if (own) {
      const share = others === 0 ? 1 : isWide ? 0.5 : others <= 3 ? 0.8 : 0.72;
      const captions = CAPTION + (hasFigures && others > 0 ? FIGURES : 0);
      largest = resize(own, fitGrid(1, own, share * width - GAP / 2, height, captions).cell);
      free -= largest * own.across + GAP;
      own.element.id = "own";
      own.element.append(this.#stats);
    }
    if (others > 0) {
      const captions = hasFigures ? CAPTION + FIGURES : CAPTION;
      const { columns, cell } = fitGrid(others, rest[0], free, height, captions);
      grid.style.gridTemplateColumns = `repeat(${columns}, auto)`;
      grid.classList.toggle("with-figures", hasFigures);
      for (const board of rest) resize(board, Math.min(cell, largest));
    }
    for (const [seat, state] of this.#seats.entries()) if (state) this.#boards[seat].draw(state);
  }

  /**
   * @param {number} seat
   * @param {SeatState} state
   */
  draw(seat, state) {
    this.#seats[seat] = state;
    this.#boards[seat]?.draw(state);
  }

  /** @param {[string, string][]} all each a label and a value; a low board has room for fewer */
  showStats(all) {
    const figures = all.slice(0, Math.max(1, (this.#rules.height - 3) / 2.5));
    const cells = this.#stats.children;
    while (cells.length > 2 * figures.length) this.#stats.lastChild?.remove();
    while (cells.length < 2 * figures.length) this.#stats.append(el("dt"), el("dd"));
    for (const [index, text] of figures.flat().entries()) setText(cells[index], text);
  }
}
