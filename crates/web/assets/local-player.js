// The person's own game, played here so that no key waits for the network. It does as
// `local_player.rs` does, and a test holds it to that. Only the server says when a game is lost.

import { Field } from "./falling.js";

/** @import { AutoRepeat, Control } from "./auto-repeat.js" */
/** @import { Falling, RuleData, Spin } from "./falling.js" */
/** @import { Cell } from "./shapes.js" */

/**
 * @typedef {{ after: number, holes: number[] }} Garbage
 * @typedef {{ turn: number, time_left_ms: number | null, board: string[], piece: string,
 *   next: string[], hold: string | null, incoming: Garbage[], lines: number, combo: number }} Turn
 * @typedef {{ field: Field, queue: string[], hold: string | null, incoming: Garbage[],
 *   lines: number, combo: number, isCertain: boolean }} Game
 * @typedef {{ falling: Falling, hold: boolean }} Placement
 * @typedef {{ turn: number, cells: Cell[], hold: boolean, spin: Spin }} Place
 * @typedef {{ kind: "shift" | "rotate" | "hold" }
 *   | { kind: "lock", place: Place, piece: string, cleared: number[] }} Happening
 */

/**
 * Does what the server will do with a placement.
 * @param {Game} game
 * @param {Placement} placement
 * @returns {Game | null} null if it is not legal
 */
function play(game, { falling, hold }) {
  const { rules } = game.field;
  const queue = [...game.queue];
  const current = queue.shift();
  const placed = hold ? (game.hold ?? queue.shift()) : current;
  const rests = game.field.move(falling, 0, 0) && !game.field.move(falling, 0, -1);
  if (!current || placed !== falling.piece || !rests) return null;

  const { field, cleared } = game.field.lock(falling);
  const incoming = game.incoming.map(({ after, holes }) => ({ after: after - 1, holes }));
  const isBlocked = rules.comboBlocking && cleared.length > 0;
  const due = isBlocked ? 0 : incoming.filter((row) => row.after <= 0).length;
  // What a clear cancels is for the server to count, so the next piece waits for its answer.
  const isCertain = !(rules.cancel && cleared.length > 0 && due > 0);
  const rising = incoming.splice(0, isCertain ? Math.min(due, rules.garbageCap ?? due) : 0);
  for (const { holes } of rising) {
    const cells = Array.from({ length: rules.width }, (_, x) => (holes.includes(x) ? "." : "#"));
    field.rows.unshift(cells.join(""));
  }
  const lines = game.lines + cleared.length;
  const combo = cleared.length > 0 ? game.combo + 1 : 0;
  return { field, queue, hold: hold ? current : game.hold, incoming, lines, combo, isCertain };
}

/**
 * The last turn that the server has announced.
 * @param {RuleData} rules
 * @param {Turn} message
 * @param {number} now
 * @returns {{ turn: number, game: Game, deadline: number }}
 */
function confirmed(rules, message, now) {
  const { turn, time_left_ms, board, piece, next, hold, incoming, lines, combo } = message;
  const field = Field.of(rules, board.toReversed());
  const left = (time_left_ms ?? Infinity) * 1e6;
  const game = { field, queue: [piece, ...next], hold, incoming, lines, combo, isCertain: true };
  return { turn, game, deadline: now + left - Math.min(rules.travel, left / 4) };
}

/** One piece on its way down: when gravity pulls it, and when it locks. */
class ActivePiece {
  #resets = 0;

  /**
   * @param {Field} field
   * @param {string} piece
   * @param {number} now
   */
  constructor(field, piece, now) {
    this.field = field;
    this.falling = field.spawn(piece);
    this.lowest = this.falling.y;
    this.fellAt = now;
    /** When the lock delay began. */
    this.landedAt = this.#lower ? null : now;
  }

  get #lower() {
    return this.field.move(this.falling, 0, -1);
  }

  /**
   * Takes the result of a shift or a rotation.
   * @param {Falling} to
   * @param {number} now
   */
  moveTo(to, now) {
    const { maxResets, lockDelay } = this.field.rules;
    if (!this.#lower) this.fellAt = now;
    if (this.landedAt !== null && this.#resets < maxResets && lockDelay > 0) {
      this.#resets += 1;
      this.landedAt = null;
    }
    this.#arrive(to, now);
  }

  /**
   * Goes down a row, unless it has landed.
   * @param {number} now
   */
  fall(now) {
    const lower = this.#lower;
    if (!lower) return false;
    this.fellAt = now;
    this.#arrive(lower, now);
    return true;
  }

  /**
   * When it next falls or, if it has landed, locks.
   * @param {number} fallTime
   */
  due(fallTime) {
    if (this.landedAt === null || this.#lower) return this.fellAt + fallTime;
    return this.landedAt + (this.field.rules.lockDelay || fallTime);
  }

  /**
   * @param {Falling} to
   * @param {number} now
   */
  #arrive(to, now) {
    this.falling = to;
    if (to.y < this.lowest) [this.lowest, this.#resets, this.landedAt] = [to.y, 0, null];
    if (!this.#lower) this.landedAt ??= now;
  }
}

/** Moves the pieces of one seat in one match. Times are nanoseconds of playing time. */
export class LocalPlayer {
  #rules;
  #repeat;
  #confirmed;
  /** For the confirmed turn and the one after it. @type {Placement[]} */
  #unanswered = [];
  /** @type {ActivePiece | null} */
  #piece = null;
  /** @type {{ control: Control, at: number }[]} */
  #typedAhead = [];
  #noDropUntil = 0;
  #now;
  /** Whether the falling piece came by way of the hold. */
  hasSwapped = false;
  /** What has happened since the caller last emptied this. @type {Happening[]} */
  happenings = [];

  /**
   * @param {RuleData} rules
   * @param {AutoRepeat} repeat
   * @param {Turn} turn
   * @param {number} now
   */
  constructor(rules, repeat, turn, now) {
    this.#rules = rules;
    this.#repeat = repeat;
    this.#now = now;
    this.#confirmed = confirmed(rules, turn, now);
    /** As it will be once the server has seen every placement. */
    this.game = this.#confirmed.game;
    this.#spawn();
  }

  get falling() {
    return this.#piece?.falling ?? null;
  }

  /** The turn that the next placement answers. */
  get turn() {
    return this.#confirmed.turn + this.#unanswered.length;
  }

  /** The piece in the hold, and those that come after the falling one. */
  get holdAndNext() {
    const { hold, queue } = this.game;
    if (this.hasSwapped) return { hold: queue[0], next: queue.slice(hold ? 1 : 2) };
    return { hold, next: queue.slice(this.#piece ? 1 : 0) };
  }

  /** The seconds until the piece is dropped for lack of time, once they are few. */
  get warning() {
    const left = Math.max(0, this.#deadline - this.#now);
    return left <= this.#rules.warning ? Math.ceil(left / 1e9) : null;
  }

  get #deadline() {
    return this.#piece && this.#unanswered.length === 0 ? this.#confirmed.deadline : Infinity;
  }

  /**
   * Takes the server's word, and plays again on top of it what the server has yet to see. A piece
   * that is falling on the same board stays where it is.
   * @param {Turn} turn
   * @param {number} now
   */
  handleTurn(turn, now) {
    this.advance(now);
    const filled = () => this.game.field.rows.join("").replace(/[^.]/g, "#");
    const position = () => `${this.turn} ${this.game.queue[0]} ${filled()}`;
    const before = position();
    const answered = turn.turn - this.#confirmed.turn;
    const unanswered = answered < 0 ? [] : this.#unanswered.slice(answered);
    this.#confirmed = confirmed(this.#rules, turn, this.#now);
    [this.game, this.#unanswered] = [this.#confirmed.game, []];
    for (const placement of unanswered) {
      const after = play(this.game, placement);
      if (!after) break;
      this.game = after;
      this.#unanswered.push(placement);
    }
    if (!this.#piece || before !== position()) this.#spawn();
    this.#catchUp();
  }

  /** The server has refused a placement, so its turn is played again. */
  handleRefusal() {
    if (this.#unanswered.length === 0) return;
    [this.game, this.#unanswered, this.#typedAhead] = [this.#confirmed.game, [], []];
    this.#spawn();
  }

  /**
   * Acts on a key, at the time of the last `advance`.
   * @param {Control} control
   */
  handleControl(control) {
    const isLate = control === "hardDrop" && this.#now < this.#noDropUntil;
    if (isLate || this.#typedAhead.length >= this.#rules.maxTypedAhead) return;
    this.#typedAhead.push({ control, at: this.#now });
    this.#catchUp();
  }

  /**
   * Lets gravity, held keys and the turn's clock act up to `now`.
   * @param {number} now
   */
  advance(now) {
    const [rules, repeat] = [this.#rules, this.#repeat];
    while (this.#piece) {
      const shift = repeat.nextShift;
      const shiftAt = shift && this.#moved(shift.control) ? shift.due : Infinity;
      const gravity = rules.fallTimes.findLast(([lines]) => lines <= this.game.lines)?.[1];
      const fallAt = this.#piece.due(repeat.fallTime(gravity ?? Infinity));
      const time = Math.max(this.#now, Math.min(shiftAt, fallAt, this.#deadline));
      if (time > now) break;
      this.#now = time;
      if (shift && shiftAt <= time) {
        this.#act(shift.control);
        repeat.shifted(time);
      } else if (fallAt > time || !this.#piece.fall(time)) {
        this.#noDropUntil = time + rules.lateDrop;
        // As on the NES, each piece needs a new press, or one press could end the game.
        if (rules.lockDelay === 0) repeat.release("softDrop");
        this.#lock(this.#piece);
      }
    }
    this.#now = Math.max(this.#now, now);
  }

  /** Acts on the keys that have been waiting, as far as there is a piece for them. */
  #catchUp() {
    // All or none: a drop without the shifts before it would land in the wrong place.
    if (this.#piece && this.#typedAhead[0]?.at + this.#rules.typeAhead < this.#now) {
      this.#typedAhead = [];
    }
    while (this.#piece && this.#typedAhead.length > 0) {
      const { control } = this.#typedAhead[0];
      // One turn ahead, the piece that a first hold brings may not have been shown yet.
      if (control === "hold" && this.#rules.hold && !this.#other) return;
      this.#typedAhead.shift();
      this.#act(control);
    }
  }

  /** The piece that holding brings. */
  get #other() {
    return this.game.hold ?? this.game.queue.at(1);
  }

  /** @param {Control} control */
  #act(control) {
    const [piece, moved, other] = [this.#piece, this.#moved(control), this.#other];
    if (!piece) return;
    if (moved) {
      const isShift = moved.facing === piece.falling.facing;
      piece.moveTo(moved, this.#now);
      this.happenings.push({ kind: isShift ? "shift" : "rotate" });
    } else if (control === "softDrop") {
      while (piece.fall(this.#now) && this.#repeat.handling.softDrop === 0);
    } else if (control === "hardDrop") {
      this.#lock(piece);
    } else if (control === "hold" && this.#rules.hold && !this.hasSwapped && other) {
      const { field, combo } = this.game;
      if (!field.canStart(other) && !(this.#rules.clutch && combo > 0)) return;
      [this.#piece, this.hasSwapped] = [new ActivePiece(field, other, this.#now), true];
      this.happenings.push({ kind: "hold" });
    }
  }

  /**
   * Where a shift or a rotation takes the piece, unless it is blocked.
   * @param {Control} control
   */
  #moved(control) {
    const { falling } = this;
    if (!falling) return null;
    if (control === "left") return this.game.field.move(falling, -1, 0);
    if (control === "right") return this.game.field.move(falling, 1, 0);
    const quarters = ["clockwise", "rotate180", "anticlockwise"].indexOf(control) + 1;
    return quarters > 0 ? this.game.field.rotate(falling, quarters) : null;
  }

  /** @param {ActivePiece} piece */
  #lock({ field, falling: from }) {
    const [falling, hold] = [field.landing(from), this.hasSwapped];
    const place = { turn: this.turn, cells: field.cells(falling), hold, spin: falling.spin };
    const { cleared } = field.lock(falling);
    this.happenings.push({ kind: "lock", place, piece: falling.piece, cleared });
    this.#unanswered.push({ falling, hold });
    this.game = play(this.game, { falling, hold }) ?? this.game;
    this.#spawn();
  }

  /** Starts the next piece, if it and its board are certain. */
  #spawn() {
    const { field, queue, isCertain } = this.game;
    const canStart = isCertain && queue.length > 0 && this.#unanswered.length <= this.#rules.lead;
    this.#piece = canStart ? new ActivePiece(field, queue[0], this.#now) : null;
    this.hasSwapped = false;
  }
}
