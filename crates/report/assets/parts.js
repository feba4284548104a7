// Pieces that several views use.

import { address } from "./data.js";
import { el, formatMicros } from "./dom.js";

/** @import { Child } from "./dom.js" */
/** @import { Standing, Tally } from "./data.js" */

export const DASH = "–";

/**
 * A column's kind is its class: `text` is aligned left, and a phone leaves out `wide` ones.
 * @template Row
 * @typedef {{ title: string, kind?: string, cell: (row: Row, index: number) => Child }} Column
 */

/**
 * @template Row
 * @param {string} label
 * @param {(Column<Row> | false)[]} columns
 * @param {Row[]} rows
 */
export function table(label, columns, rows) {
  const shown = columns.filter((column) => column !== false);
  const head = shown.map(({ title, kind = "" }) =>
    el("th", { scope: "col", className: kind }, title),
  );
  const lines = rows.map((row, index) =>
    el(
      "tr",
      {},
      ...shown.map(({ cell, kind = "" }) => el("td", { className: kind }, cell(row, index))),
    ),
  );
  const whole = el(
    "table",
    { ariaLabel: label },
    el("thead", {}, el("tr", {}, ...head)),
    el("tbody", {}, ...lines),
  );
  return el("div", { className: "card scroll" }, whole);
}

/** @param {string} name */
export function entrantLink(name) {
  return el(
    "a",
    { className: "name", href: address({ entrant: name }), title: name },
    el("bdi", {}, name),
  );
}

/** @param {...Child} children */
export function note(...children) {
  return el("p", { className: "note" }, ...children);
}

/** @param {...Child} children */
export function warning(...children) {
  return el("p", { className: "warning" }, ...children);
}

/**
 * @param {string} kind
 * @param {string} [text]
 */
export function badge(kind, text = kind) {
  return el("span", { className: `badge ${kind}` }, text);
}

/**
 * A program's text, with the characters that would reorder it spelled out.
 * @param {string} text
 */
export function inert(text) {
  return text.replace(/\p{Bidi_Control}/gu, (it) => `\\u{${it.charCodeAt(0).toString(16)}}`);
}

/** @param {string} text */
export function output(text) {
  return el("pre", { tabIndex: 0 }, inert(text));
}

/** @param {number | null} micros */
export function timeOrDash(micros) {
  return micros === null ? DASH : formatMicros(micros);
}

/**
 * The first release gave a time even without pieces. Every piece has a height, so risk tells too.
 * @param {Standing} line
 */
export function hasPlaced(line) {
  return line.thinking_ms !== null && line.risk > 0;
}

/** @param {Standing} line */
export function thinkingOf(line) {
  return hasPlaced(line) ? formatMicros(1000 * (line.thinking_ms ?? 0)) : DASH;
}

/**
 * @param {Standing} line
 * @param {"attack" | "defence" | "risk"} key
 */
export function styleOf(line, key) {
  return hasPlaced(line) ? line[key].toFixed(1) : DASH;
}

/** @param {Standing} line */
export function marginOf(line) {
  return line.rating_error === null ? "no games" : `±${line.rating_error.toFixed(0)}`;
}

/** @param {Tally} tally */
export function shareOf([above, level, below]) {
  return (above + level / 2) / (above + level + below);
}

/**
 * Wins, draws and losses as one bar.
 * @param {Tally} tally
 */
export function tallyBar(tally) {
  const parts = ["won", "drew", "lost"].map((className, index) => {
    const part = el("span", { className });
    part.style.flexGrow = String(tally[index]);
    return part;
  });
  return el("span", { className: "tally", ariaHidden: "true" }, ...parts);
}

/** @param {[label: string, value: Child, remark?: Child][]} figures */
export function figureTiles(figures) {
  const tiles = figures.map(([label, value, remark]) =>
    el(
      "div",
      { className: "card" },
      el("dt", {}, label),
      el("dd", {}, value, remark ? el("small", {}, remark) : null),
    ),
  );
  return el("dl", { className: "tiles" }, ...tiles);
}
