/** @typedef {Node | string | number | false | null | undefined} Child */

/**
 * Makes an element. Children that are strings stay text, and absent ones are left out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<Omit<HTMLElementTagNameMap[Tag], "style" | "innerHTML">>} [properties]
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function el(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const child of children) {
    if (child === false || child === null || child === undefined) continue;
    element.append(typeof child === "number" ? formatCount(child) : child);
  }
  return /** @type {HTMLElementTagNameMap[Tag]} */ (element);
}

/**
 * An element that the page is known to have.
 * @param {string} id
 */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Leaves an element alone if it already has this text.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

const COUNT = new Intl.NumberFormat("en");

/** @param {number} count */
export function formatCount(count) {
  return COUNT.format(count);
}

/**
 * Such as "1 game" or "3 games".
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} micros */
export function formatMicros(micros) {
  if (micros < 1) return "<1 µs";
  const [size, unit] = micros < 999.5 ? [1, "µs"] : micros < 999_500 ? [1e3, "ms"] : [1e6, "s"];
  return `${Number((micros / size).toPrecision(3))} ${unit}`;
}

/** @param {number} place from 1 to 8 */
export function ordinal(place) {
  return `${place}${["st", "nd", "rd"][place - 1] ?? "th"}`;
}
