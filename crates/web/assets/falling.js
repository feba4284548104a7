// Moves a piece on a board. Every shape, kick and time comes from the server, as `RuleData`.

/** @import { Cell } from "./shapes.js" */

/**
 * Offsets are from the lower left corner of the piece's box.
 * @typedef {object} Facing
 * @property {Cell[]} cells
 * @property {[number, number, boolean][][]} kicks for 1, 2 and 3 quarters clockwise: each shift to
 *   try, and whether it makes a mini a full spin
 * @property {Cell[]} corners around a T's middle, first the two that it points between
 */

/**
 * What `/play/rules` gives. Times are in nanoseconds.
 * @typedef {object} RuleData
 * @property {number} width
 * @property {number} height
 * @property {number} previews
 * @property {boolean} hold
 * @property {boolean} rotate180
 * @property {Record<string, { spawn: Cell, canSpin: boolean, facings: Facing[] }>} pieces
 * @property {boolean} dropsOnly a piece cannot move under anything
 * @property {boolean} blocksOut a piece whose spawn is blocked cannot start
 * @property {boolean} clutch unless rows have just cleared
 * @property {boolean} startsBelowStack
 * @property {boolean} skipsFirstRow
 * @property {boolean} allSpins
 * @property {number} lead how many pieces may be played ahead of the server's answer
 * @property {boolean} cancel attacks remove incoming garbage
 * @property {boolean} comboBlocking garbage waits while rows clear
 * @property {number | null} garbageCap
 * @property {[number, number | null][]} fallTimes for one row, from so many lines on
 * @property {number} lockDelay
 * @property {number} maxResets of the lock delay
 * @property {number} typeAhead for how long keys wait for a piece
 * @property {number} maxTypedAhead
 * @property {number} lateDrop for how long a hard drop is ignored after a piece locked by itself
 * @property {number} travel the part of a turn's time that is left for the network
 * @property {number} warning before a forced drop
 */

/** @typedef {"mini" | "full" | null} Spin */
/** @typedef {{ piece: string, facing: number, x: number, y: number, spin: Spin }} Falling */

/** A board, with the rules by which pieces move on it. */
export class Field {
  /**
   * @param {RuleData} rules
   * @param {string[]} rows from the floor, up to the highest filled cell
   */
  constructor(rules, rows) {
    this.rules = rules;
    this.rows = rows;
  }

  /** @param {Cell} cell */
  isBlocked([x, y]) {
    return x < 0 || y < 0 || x >= this.rules.width || (this.rows[y]?.[x] ?? ".") !== ".";
  }

  /**
   * @param {Falling} falling
   * @returns {Cell[]}
   */
  cells({ piece, facing, x, y }) {
    return this.rules.pieces[piece].facings[facing].cells.map(([dx, dy]) => [x + dx, y + dy]);
  }

  /**
   * @param {Falling} falling
   * @param {boolean} needsSky whether nothing may be above it either
   */
  #fits(falling, needsSky) {
    /** @param {Cell} cell */
    const isCovered = ([x, y]) => this.rows.some((row, above) => above > y && row[x] !== ".");
    return !this.cells(falling).some((it) => this.isBlocked(it) || (needsSky && isCovered(it)));
  }

  /**
   * @param {string} piece
   * @returns {Falling}
   */
  #atSpawn(piece) {
    const [x, y] = this.rules.pieces[piece].spawn;
    return { piece, facing: 0, x, y, spin: null };
  }

  /** @param {string} piece */
  canStart(piece) {
    return !this.rules.blocksOut || this.#fits(this.#atSpawn(piece), false);
  }

  /** @param {string} piece */
  spawn(piece) {
    const falling = this.#atSpawn(piece);
    while (!this.#fits(falling, !this.rules.startsBelowStack)) falling.y += 1;
    const isFarAbove = this.rules.skipsFirstRow && this.rows.length + 2 <= this.rules.height;
    return (isFarAbove && this.move(falling, 0, -1)) || falling;
  }

  /**
   * @param {Falling} from
   * @param {number} dx
   * @param {number} dy
   * @returns {Falling | null} null if it is blocked
   */
  move(from, dx, dy, facing = from.facing) {
    const to = { piece: from.piece, facing, x: from.x + dx, y: from.y + dy, spin: null };
    return this.#fits(to, this.rules.dropsOnly) ? to : null;
  }

  /**
   * @param {Falling} from
   * @param {number} quarters clockwise
   */
  rotate(from, quarters) {
    const { facings, canSpin } = this.rules.pieces[from.piece];
    for (const [dx, dy, upgrades] of facings[from.facing].kicks[quarters - 1]) {
      const to = this.move(from, dx, dy, (from.facing + quarters) % facings.length);
      if (to) return { ...to, spin: canSpin ? this.#spin(to, upgrades) : null };
    }
    return null;
  }

  /**
   * @param {Falling} at
   * @param {boolean} upgrades
   * @returns {Spin}
   */
  #spin(at, upgrades) {
    const { corners } = this.rules.pieces[at.piece].facings[at.facing];
    const blocked = corners.map(([dx, dy]) => this.isBlocked([at.x + dx, at.y + dy]));
    if (blocked.filter(Boolean).length >= 3) {
      return upgrades || (blocked[0] && blocked[1]) ? "full" : "mini";
    }
    const canMove = [-1, 1].some((step) => this.move(at, step, 0) || this.move(at, 0, step));
    return this.rules.allSpins && !canMove ? "mini" : null;
  }

  /**
   * Where a hard drop puts the piece.
   * @param {Falling} falling
   * @returns {Falling}
   */
  landing(falling) {
    const lower = this.move(falling, 0, -1);
    return lower ? this.landing(lower) : falling;
  }

  /**
   * The field once the piece has locked, and the rows that this cleared.
   * @param {Falling} falling
   */
  lock(falling) {
    const rows = [...this.rows];
    for (const [x, y] of this.cells(falling)) {
      while (rows.length <= y) rows.push(".".repeat(this.rules.width));
      rows[y] = rows[y].slice(0, x) + falling.piece + rows[y].slice(x + 1);
    }
    const cleared = [...rows.keys()].filter((y) => !rows[y].includes("."));
    const kept = rows.filter((row) => row.includes("."));
    return { field: Field.of(this.rules, kept), cleared };
  }

  /**
   * @param {RuleData} rules
   * @param {string[]} rows from the floor; empty ones at the top are left out
   */
  static of(rules, rows) {
    return new Field(rules, rows.slice(0, rows.findLastIndex((row) => /[^.]/.test(row)) + 1));
  }
}
