// Turns a replay's edits into what is drawn at each move. `edits.rs` describes them.

import { PIECES, SHAPES } from "./shapes.js";

/** @import { Layout, SeatState } from "./board.js" */
/** @import { Cell } from "./shapes.js" */

/**
 * What `ReplayData` in Rust serializes to.
 * @typedef {Layout & {
 *   players: { name: string, place: number | null, ending: string | null }[],
 *   clears: string[],
 *   edits: string,
 * }} ReplayData
 */

/**
 * A seat between two edits.
 * @typedef {object} Game
 * @property {string[]} rows from the floor
 * @property {string} queue
 * @property {string | null} hold
 * @property {number} incoming
 * @property {number} due
 * @property {number} pieces
 * @property {number} lines
 * @property {number} attack
 * @property {number} score
 * @property {boolean} finished
 */

/**
 * A placement at the moment when it locks.
 * @typedef {Pick<SeatState, "clearing" | "clear" | "sent"> & {
 *   rows: string[], queue: string, locked: Cell[], thought: number,
 * }} Lock
 */

const EDIT = {
  move: 0,
  place: 1,
  deal: 2,
  clear: 3,
  hold: 4,
  incoming: 5,
  rise: 6,
  finish: 7,
  board: 8,
  pieces: 9,
};
const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
const DIGIT_VALUES = Array.from({ length: 128 }, (_, it) =>
  DIGITS.indexOf(String.fromCharCode(it)),
);
const TILES = `.${PIECES}#`;
/** Going to a move plays at most this many. */
const KEYFRAME_MOVES = 128;

/** A place between two moves, which goes forward. */
class Cursor {
  /** The last move's placements, by seat. @type {(Lock | undefined)[]} */
  locks = [];
  /** The most garbage that waited during the last move, by seat. @type {[number, number][]} */
  meters = [];
  /** The milliseconds before the last move. */
  wait = 0;

  /**
   * @param {ReplayData} data
   * @param {Game[]} games
   * @param {number} offset into the edits
   */
  constructor(data, games, offset) {
    this.data = data;
    this.games = games;
    this.offset = offset;
    this.empty = ".".repeat(data.width);
  }

  copy() {
    const games = this.games.map((game) => ({ ...game, rows: [...game.rows] }));
    return new Cursor(this.data, games, this.offset);
  }

  get isAtEnd() {
    return this.offset >= this.data.edits.length;
  }

  playMove() {
    this.locks = [];
    this.meters = this.games.map((game) => [game.incoming, game.due]);
    if (this.isAtEnd) return;
    this.#number();
    this.wait = this.#number();
    this.playToNextMove();
  }

  playToNextMove() {
    while (!this.isAtEnd && this.data.edits[this.offset] !== DIGITS[EDIT.move]) this.#edit();
  }

  #number() {
    let number = 0;
    for (let scale = 1; ; scale *= 32) {
      const digit = DIGIT_VALUES[this.data.edits.charCodeAt(this.offset++)] ?? 0;
      number += (digit & 31) * scale;
      if (digit < 32) return number;
    }
  }

  /**
   * @param {string} letters
   * @param {number} length
   */
  #text(letters, length) {
    return Array.from({ length }, () => letters[this.#number()]).join("");
  }

  #edit() {
    const code = this.#number();
    const seat = code % 8;
    const game = this.games[seat];
    switch (code >> 3) {
      case EDIT.place:
        this.locks[seat] = this.#place(game);
        break;
      case EDIT.deal:
        game.queue += PIECES[this.#number()];
        break;
      case EDIT.clear:
        Object.assign(this.locks[seat] ?? {}, this.#clear(game));
        break;
      case EDIT.hold:
        game.hold = PIECES[this.#number()];
        game.queue = game.queue.slice(this.#number());
        break;
      case EDIT.incoming:
        game.incoming = this.#number();
        game.due = this.#number();
        if (game.incoming >= this.meters[seat]?.[0]) this.meters[seat] = [game.incoming, game.due];
        break;
      case EDIT.rise: {
        const holes = this.#number();
        game.rows.unshift(
          Array.from(this.empty, (_, x) => ((holes >> x) & 1 ? "." : "#")).join(""),
        );
        break;
      }
      case EDIT.finish:
        game.finished = true;
        break;
      case EDIT.board:
        game.rows = Array.from({ length: this.#number() }, () =>
          this.#text(TILES, this.data.width),
        );
        break;
      case EDIT.pieces:
        game.hold = PIECES[this.#number() - 1] ?? null;
        game.queue = this.#text(PIECES, this.#number());
        break;
    }
  }

  /**
   * @param {Game} game
   * @returns {Lock}
   */
  #place(game) {
    const { piece, cells } = SHAPES[this.#number()];
    const left = this.#number();
    const bottom = this.#number();
    /** @type {Cell[]} */
    const locked = cells.map(([x, y]) => [left + x, bottom + y]);
    for (const [x, y] of locked) {
      while (game.rows.length <= y) game.rows.push(this.empty);
      game.rows[y] = game.rows[y].slice(0, x) + piece + game.rows[y].slice(x + 1);
    }
    game.queue = game.queue.slice(1);
    game.pieces += 1;
    return { rows: [...game.rows], queue: game.queue, locked, thought: this.#number() };
  }

  /** @param {Game} game */
  #clear(game) {
    const clearing = [];
    // There can be more rows than JavaScript's operators on bits reach.
    for (let rows = this.#number(), y = 0; rows > 0; rows = Math.floor(rows / 2), y++) {
      if (rows % 2 === 1) clearing.unshift(y);
    }
    for (const y of clearing) game.rows.splice(y, 1);
    const sent = this.#number();
    game.lines += clearing.length;
    game.attack += sent;
    game.score += this.#number();
    return { clearing, sent, clear: this.data.clears[this.#number()] };
  }
}

/**
 * A replay's moves. A move is the placements that were played together: a round where players wait
 * for each other, and otherwise one placement. Move 0 is the start, and `end` follows the last.
 */
export class Timeline {
  /** @type {Cursor[]} */
  #keyframes = [];
  #data;
  /** When each move was made, in milliseconds. */
  times = [0];
  /** The moves with an attack or a spin. @type {number[]} */
  highlights = [];
  /** The height of the highest stack. */
  tallest = 0;

  /** @param {ReplayData} data */
  constructor(data) {
    this.#data = data;
    /** For each seat, the move that it thought about longest. */
    this.slowest = data.players.map(() => ({ move: 0, micros: 0 }));
    const counts = { incoming: 0, due: 0, pieces: 0, lines: 0, attack: 0, score: 0 };
    const fresh = () => ({ rows: [], queue: "", hold: null, finished: false, ...counts });
    const cursor = new Cursor(data, data.players.map(fresh), 0);
    cursor.playToNextMove();
    for (let move = 1; ; move++) {
      if ((move - 1) % KEYFRAME_MOVES === 0) this.#keyframes.push(cursor.copy());
      if (cursor.isAtEnd) break;
      cursor.playMove();
      this.#note(move, cursor);
    }
    this.end = this.times.length;
  }

  /**
   * @param {number} move
   * @param {Cursor} cursor
   */
  #note(move, { wait, locks, games }) {
    this.times.push(this.times[move - 1] + wait);
    if (locks.some((lock) => lock?.sent || lock?.clear?.includes("spin")))
      this.highlights.push(move);
    for (let seat = 0; seat < games.length; seat++) {
      const lock = locks[seat];
      this.tallest = Math.max(this.tallest, games[seat].rows.length, lock?.rows.length ?? 0);
      if (lock && lock.thought > this.slowest[seat].micros) {
        this.slowest[seat] = { move, micros: lock.thought };
      }
    }
  }

  /**
   * The seats as a move's pieces lock: before rows clear, garbage rises or anyone is out.
   * @param {number} move from 0 to `end`
   * @returns {SeatState[]}
   */
  seatsAt(move) {
    const played = Math.max(0, move - 1);
    const cursor = this.#keyframes[Math.floor(played / KEYFRAME_MOVES)].copy();
    for (let left = played % KEYFRAME_MOVES; left > 0; left--) cursor.playMove();
    const before = cursor.copy().games;
    if (move > 0) cursor.playMove();

    return cursor.games.map(({ hold, pieces, lines, attack, score }, seat) => {
      const { name, place, ending } = this.#data.players[seat];
      const { finished } = before[seat];
      const lock = cursor.locks[seat];
      const { rows, queue, ...placement } = lock ?? {
        rows: before[seat].rows,
        queue: before[seat].queue,
      };
      const [incoming, due] = cursor.meters[seat] ?? [before[seat].incoming, before[seat].due];
      return {
        ...placement,
        ...{ name, hold, pieces, lines, attack, score },
        board: rows.toReversed(),
        piece: lock || finished ? null : (queue[0] ?? null),
        next: [...queue.slice(lock ? 0 : 1)],
        incoming: Array.from({ length: incoming }, (_, row) => ({ after: row < due ? 1 : 2 })),
        place: finished ? place : null,
        ending: finished ? ending : null,
      };
    });
  }
}
