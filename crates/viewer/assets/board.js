// Draws up to eight boards, each with its hold, queue and incoming garbage.

import { counted, el, formatCount, formatMicros, ordinal, setText } from "./dom.js";
import { PIECES, PREVIEWS } from "./shapes.js";

/** @import { Cell } from "./shapes.js" */

/**
 * What all boards of a match share.
 * @typedef {object} Layout
 * @property {number} width
 * @property {number} height
 * @property {number} previews
 * @property {boolean} hold
 * @property {number} [spare] rows that are drawn above the top one; at least two are
 * @property {number} [panel] the cells beside the board for the hold, and for the queue
 * @property {boolean} [isAlone] whether the match has one seat, where the elements do not tell
 * @property {boolean} [hasStats] whether the hold's side is left free even without a hold
 */

/**
 * What is drawn for a seat. A seat of the protocol's `update` is one.
 * @typedef {object} SeatState
 * @property {string} name
 * @property {string[]} board rows from the top: `.` for empty, a piece's letter, or `#`
 * @property {string | null} piece shown above the board, unless a piece is `falling`
 * @property {string[]} next
 * @property {string | null} hold
 * @property {{ after: number }[]} incoming garbage rows, which rise `after` so many placements
 * @property {number} pieces
 * @property {number} lines
 * @property {number} attack
 * @property {number} score
 * @property {number | null} place null while the seat is in
 * @property {boolean} [away]
 * @property {string | null} [ending] how its game ended, in words
 * @property {{ piece: string, cells: Cell[] }} [falling]
 * @property {Cell[]} [ghost] where the falling piece would land
 * @property {Cell[]} [locked] the cells of the piece that has just locked
 * @property {number[]} [clearing] the rows that are about to go
 * @property {number} [flash] from 1 to 0 while `locked` and `clearing` fade
 * @property {boolean} [isHoldUsed]
 * @property {string} [clear] the name of its clear or spin
 * @property {number} [sent] the attack that this earned
 * @property {number} [thought] the microseconds that the placement took
 */

// In cells.
const PANEL = 3;
const METER = 0.5;
const MARGIN = 0.4;
// For each cell of a panel's width.
const PREVIEW_SCALE = 0.2;
const PREVIEW_ROWS = 2 / 3;

// In CSS pixels.
const GAP = 12;
const CAPTIONS = 92;
const NARROWEST = 132;
const LARGEST_CELL = 30;
const SMALLEST_CELL = 9;
/** Smaller tiles are plain squares. */
const SMALLEST_DETAIL = 11;

/** One to eight boards, as large as fit the element's width and the window's height. */
export class Boards {
  #element = el("div", { className: "sb-boards" });
  /** @type {Board[]} */
  #boards = [];
  /** @type {SeatState[]} */
  #seats = [];
  #layout;
  #reserved;
  #fitted = "";
  #resized = () => this.#fit() && this.draw(this.#seats);
  // The next frame, because fitting changes the size of what is observed.
  #observer = new ResizeObserver(() => requestAnimationFrame(this.#resized));

  /**
   * @param {Element} parent
   * @param {Layout} layout
   * @param {{ reserved?: number }} [options] the pixels of the window's height to leave free
   */
  constructor(parent, layout, { reserved = 200 } = {}) {
    this.#layout = layout;
    this.#reserved = reserved;
    parent.append(this.#element);
    this.#observer.observe(this.#element);
    addEventListener("resize", this.#resized);
  }

  /** @param {SeatState[]} seats */
  draw(seats) {
    this.#seats = seats;
    if (seats.length !== this.#boards.length) {
      this.#boards = seats.map(() => new Board(this.#layout));
      this.#element.replaceChildren(...this.#boards.map((board) => board.element));
      this.#fitted = "";
      this.#fit();
    }
    for (const [index, board] of this.#boards.entries()) board.draw(seats[index]);
  }

  destroy() {
    this.#observer.disconnect();
    removeEventListener("resize", this.#resized);
    this.#element.remove();
  }

  /** Chooses the columns and the size of a cell, and says whether they changed. */
  #fit() {
    const count = this.#boards.length;
    if (count === 0) return false;
    const { across, down } = this.#boards[0];
    const width = this.#element.clientWidth;
    let best = { columns: 1, cell: 0 };
    for (let columns = 1; columns <= count; columns++) {
      const lines = Math.ceil(count / columns);
      const wide = (width + GAP) / columns - GAP;
      if (columns > 1 && wide < NARROWEST) break;
      const high = (innerHeight - this.#reserved) / lines - CAPTIONS;
      // Scrolling is better than boards too small to read.
      const cell = Math.min(wide / across, Math.max(high / down, SMALLEST_CELL), LARGEST_CELL);
      const isShorter = lines < Math.ceil(count / best.columns);
      if (best.cell === 0 || (isShorter && cell >= 0.85 * best.cell)) best = { columns, cell };
    }
    // Whole device pixels keep the edges sharp.
    const cell = Math.max(2, Math.floor(best.cell * devicePixelRatio));
    const fitted = `${best.columns} ${cell} ${devicePixelRatio}`;
    if (fitted === this.#fitted) return false;
    this.#fitted = fitted;
    const column = Math.max(NARROWEST, (across * cell) / devicePixelRatio);
    this.#element.style.gridTemplateColumns = `repeat(${best.columns}, ${column}px)`;
    for (const board of this.#boards) board.resize(cell);
    return true;
  }
}

/** One seat: its name, its canvas and its figures. */
export class Board {
  #canvas = el("canvas", { role: "img" });
  #pen = /** @type {CanvasRenderingContext2D} */ (this.#canvas.getContext("2d"));
  #name = el("bdi", { className: "sb-name" });
  #place = el("span", { className: "sb-place" });
  #event = el("span", { className: "sb-event" });
  #figures = el("span", { className: "sb-figures" });
  /** @type {Record<string, string>} */
  #colours = {};
  /** In device pixels. */
  #cell = 16;
  #layout;
  #rows;
  /** The cells to the left of the first column. */
  #left;

  element = el(
    "figure",
    { className: "sb-seat" },
    el("figcaption", {}, this.#name, this.#place),
    this.#canvas,
    this.#event,
    this.#figures,
  );

  /** @param {Layout} layout */
  constructor(layout) {
    this.#layout = layout;
    this.#rows = layout.height + Math.max(2, layout.spare ?? 0);
    this.panel = layout.panel ?? PANEL;
    this.#left = (layout.hold || layout.hasStats ? this.panel : MARGIN) + METER;
    /** Its width in cells. */
    this.across = this.#left + layout.width + (layout.previews > 0 ? this.panel : MARGIN + METER);
    /** Its height in cells. */
    this.down = this.#rows + (layout.height > 1 ? 0 : 1) + 2 * MARGIN;
  }

  /**
   * Also takes the colours from the style sheet, so the element must be in the document.
   * @param {number} cell in device pixels
   */
  resize(cell) {
    this.#cell = cell;
    this.#canvas.width = Math.round(this.across * cell);
    this.#canvas.height = Math.round(this.down * cell);
    this.#canvas.style.width = `${this.#canvas.width / devicePixelRatio}px`;
    const style = getComputedStyle(this.element);
    for (const name of [
      ...PIECES,
      "garbage",
      "well",
      "grid",
      "label",
      "due",
      "waiting",
      "letter",
    ]) {
      this.#colours[name] = style.getPropertyValue(`--sb-${name}`);
    }
  }

  /** @param {SeatState} seat */
  draw(seat) {
    this.#pen.clearRect(0, 0, this.#canvas.width, this.#canvas.height);
    this.#drawWell();
    this.#drawMeter(seat.incoming);
    this.#drawPieces(seat);
    this.#drawStack(seat);
    this.#describe(seat);
  }

  /**
   * Fills a rectangle, given in cells from the well's lower left corner.
   * @param {string} colour
   * @param {number} x
   * @param {number} y
   * @param {number} width
   * @param {number} height
   * @param {number} [inset] device pixels to leave at the right and at the top
   */
  #fill(colour, x, y, width, height, inset = 0) {
    const [left, top] = this.#pixel(x, y + height);
    const [right, bottom] = this.#pixel(x + width, y);
    this.#pen.fillStyle = colour;
    this.#pen.fillRect(left, top + inset, right - left - inset, bottom - top - inset);
  }

  /**
   * @param {number} x
   * @param {number} y
   * @returns {[number, number]}
   */
  #pixel(x, y) {
    const left = Math.round(this.#left * this.#cell);
    const floor = Math.round((this.#rows + MARGIN) * this.#cell);
    return [left + Math.round(x * this.#cell), floor - Math.round(y * this.#cell)];
  }

  /** The line between two cells, in device pixels. */
  get #seam() {
    return Math.max(1, Math.round(this.#cell / 22));
  }

  #drawWell() {
    const { width, height } = this.#layout;
    const { well, grid } = this.#colours;
    const seam = this.#seam / this.#cell;
    this.#fill(well, 0, 0, width, height);
    for (let x = 0; x <= width; x++) this.#fill(grid, x - seam, 0, seam, height);
    for (let y = 0; y <= height; y++) this.#fill(grid, 0, y - seam, width, seam);
  }

  /** @param {SeatState["incoming"]} incoming */
  #drawMeter(incoming) {
    const { due, waiting } = this.#colours;
    for (const [y, { after }] of incoming.slice(0, this.#rows).entries()) {
      this.#fill(after <= 1 ? due : waiting, -METER, y, 0.8 * METER, 1, this.#seam);
    }
  }

  /**
   * The hold, the queue, and the piece to place.
   * @param {SeatState} seat
   */
  #drawPieces(seat) {
    const { width, height, hold, previews } = this.#layout;
    const top = height + 0.3;
    const [scale, rows] = [PREVIEW_SCALE * this.panel, PREVIEW_ROWS * this.panel];
    const first = top - 0.6 * rows;
    if (hold) {
      const middle = -METER - this.panel / 2;
      this.#drawLabel("HOLD", middle, top);
      this.#pen.globalAlpha = seat.isHoldUsed ? 0.35 : 1;
      if (seat.hold) this.#drawPreview(seat.hold, middle, first, scale);
      this.#pen.globalAlpha = 1;
    }
    if (previews > 0) {
      const middle = width + this.panel / 2;
      this.#drawLabel("NEXT", middle, top);
      const fitting = Math.max(1, Math.floor(top / rows));
      for (const [index, piece] of seat.next.slice(0, Math.min(previews, fitting)).entries()) {
        this.#drawPreview(piece, middle, first - index * rows, scale);
      }
    }
    if (seat.piece && !seat.falling) this.#drawPreview(seat.piece, width / 2, height + 1.1, 0.9);
  }

  /**
   * @param {string} text
   * @param {number} x
   * @param {number} y
   */
  #drawLabel(text, x, y) {
    this.#pen.font = `600 ${Math.min(0.8 * this.#cell, 12 * devicePixelRatio)}px system-ui`;
    this.#pen.textAlign = "center";
    this.#pen.fillStyle = this.#colours.label;
    this.#pen.fillText(text, ...this.#pixel(x, y));
  }

  /**
   * @param {string} piece
   * @param {number} middleX
   * @param {number} middleY
   * @param {number} scale
   */
  #drawPreview(piece, middleX, middleY, scale) {
    const cells = PREVIEWS[piece] ?? [];
    const size = Math.max(1, Math.round(scale * this.#cell)) / this.#cell;
    const left = middleX - (size * Math.max(...cells.map(([x]) => x + 1))) / 2;
    const bottom = middleY - (size * Math.max(...cells.map(([, y]) => y + 1))) / 2;
    for (const [x, y] of cells) this.#drawTile(piece, left + x * size, bottom + y * size, size);
  }

  /**
   * @param {string} tile
   * @param {number} x
   * @param {number} y
   */
  #drawTile(tile, x, y, size = 1) {
    const { garbage, letter, [tile]: colour } = this.#colours;
    this.#fill(colour ?? garbage, x, y, size, size, this.#seam);
    const pixels = size * this.#cell;
    if (pixels < SMALLEST_DETAIL * devicePixelRatio) return;
    this.#fill("#ffffff38", x, y + 0.82 * size, size, 0.18 * size, this.#seam);
    if (!letter || !colour) return;
    this.#pen.font = `700 ${Math.round(0.62 * pixels)}px system-ui`;
    this.#pen.textAlign = "center";
    this.#pen.fillStyle = letter;
    this.#pen.fillText(tile, ...this.#pixel(x + 0.48 * size, y + 0.22 * size));
  }

  /** @param {SeatState} seat */
  #drawStack({ board, falling, ghost, locked, clearing, flash, place }) {
    const pen = this.#pen;
    pen.globalAlpha = place !== null && place > 1 ? 0.55 : 1;
    for (let y = 0; y < Math.min(board.length, this.#rows); y++) {
      const row = board[board.length - 1 - y];
      for (let x = 0; x < row.length; x++) {
        if (row[x] !== ".") this.#drawTile(row[x], x, y);
      }
    }
    if (falling) {
      const colour = this.#colours[falling.piece];
      pen.globalAlpha = 0.2;
      for (const [x, y] of ghost ?? []) this.#fill(colour, x, y, 1, 1, this.#seam);
      pen.globalAlpha = 0.8;
      this.#outline(ghost ?? [], colour);
      pen.globalAlpha = 1;
      for (const [x, y] of falling.cells) this.#drawTile(falling.piece, x, y);
    }
    pen.globalAlpha = flash === undefined ? 0.4 : 0.8 * flash;
    for (const y of clearing ?? []) this.#fill("#fff", 0, y, this.#layout.width, 1, this.#seam);
    pen.globalAlpha = flash ?? 1;
    if (locked) this.#outline(locked);
    pen.globalAlpha = 1;
  }

  /** @param {Cell[]} cells */
  #outline(cells, colour = "#fff") {
    const line = (2 * this.#seam) / this.#cell;
    /** @type {(x: number, y: number) => boolean} */
    const isOutside = (x, y) => !cells.some((cell) => cell[0] === x && cell[1] === y);
    for (const [x, y] of cells) {
      if (isOutside(x - 1, y)) this.#fill(colour, x, y, line, 1);
      if (isOutside(x + 1, y)) this.#fill(colour, x + 1 - line, y, line, 1);
      if (isOutside(x, y - 1)) this.#fill(colour, x, y, 1, line);
      if (isOutside(x, y + 1)) this.#fill(colour, x, y + 1 - line, 1, line);
    }
  }

  /**
   * The captions, and the canvas in words.
   * @param {SeatState} seat
   */
  #describe(seat) {
    setText(this.#name, seat.name);
    this.#name.title = seat.name;
    setText(this.#place, seat.place ? ordinal(seat.place) : seat.away ? "away" : "");
    this.#place.classList.toggle("sb-first", seat.place === 1);

    const clear = seat.clear && `${seat.clear}${seat.sent ? ` +${seat.sent}` : ""}`;
    setText(this.#event, seat.ending?.replace(/^was /, "") || clear || "");
    const figures = [counted(seat.pieces, "piece"), counted(seat.lines, "line")];
    figures.push(
      (this.#layout.isAlone ?? this.element.matches(":only-child"))
        ? `score ${formatCount(seat.score)}`
        : `attack ${formatCount(seat.attack)}`,
    );
    if (seat.thought !== undefined) figures.push(formatMicros(seat.thought));
    // A line breaks only between two figures.
    setText(this.#figures, figures.map((it) => it.replaceAll(" ", "\u00a0")).join("\u00a0· "));

    const highest = seat.board.findIndex((row) => /[^.]/.test(row));
    const column = 1 + Math.min(...(seat.falling?.cells ?? []).map(([x]) => x));
    this.#canvas.ariaLabel = [
      `Stack of ${counted(highest < 0 ? 0 : seat.board.length - highest, "row")}`,
      `${seat.incoming.length} incoming`,
      ...(seat.falling ? [`falling ${seat.falling.piece} from column ${column}`] : []),
      ...(seat.hold ? [`hold ${seat.hold}`] : []),
      ...(seat.next.length > 0 ? [`next ${seat.next.join(" ")}`] : []),
    ].join(", ");
  }
}
