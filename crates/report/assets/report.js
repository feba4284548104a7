// The page's frame, and which view its address names.

import { DATA, GAMES, STANDINGS } from "./data.js";
import { counted, el } from "./dom.js";
import { entrantView } from "./entrant.js";
import { gameView } from "./game.js";
import { gamesOf, gamesView } from "./games.js";
import { note } from "./parts.js";
import { crossView, standingsView } from "./standings.js";

/** @import { View } from "./data.js" */

const main = el("main", { tabIndex: -1 });
const tabs = [
  el("a", { href: "#standings" }, "Standings"),
  el("a", { href: "#cross" }, "Cross table"),
  el("a", { href: "#games" }, "Games"),
];
if (gamesOf({ show: "forfeits" }).length > 0) {
  tabs.push(el("a", { href: "#games&show=forfeits" }, "Forfeits"));
}
/** @type {(() => void) | undefined} */
let closeView;

/**
 * @param {URLSearchParams} query
 * @returns {[view: View | null, tab: number]}
 */
function route(query) {
  const move = query.has("move") ? Number(query.get("move")) : null;
  const entrant = query.get("entrant");
  if (query.has("game")) return [gameView(Number(query.get("game")), move), -1];
  if (entrant !== null) return [entrantView(entrant), -1];
  if (query.has("games"))
    return [gamesView(query), query.get("show") === "forfeits" ? tabs.length - 1 : 2];
  if (query.has("cross")) return [crossView(), 1];
  return [standingsView(), 0];
}

function render() {
  closeView?.();
  const [found, tab] = route(new URLSearchParams(location.hash.slice(1)));
  /** @type {View} */
  const view = found ?? {
    title: "Not found",
    nodes: [el("h2", {}, "Not found"), note("This report has no such game or entrant.")],
  };
  for (const [index, link] of tabs.entries()) link.ariaCurrent = index === tab ? "page" : null;
  document.title = view.title ? `${view.title} · ${DATA.title}` : DATA.title;
  document.body.classList.toggle("compact", tab < 0);
  main.replaceChildren(...view.nodes.filter((node) => node instanceof Node));
  closeView = view.open?.();
}

const sizes = `${counted(STANDINGS.length, "entrant")} · ${counted(GAMES.length + DATA.unlisted, "game")}`;
document.body.append(
  el(
    "header",
    {},
    el("div", {}, el("h1", {}, DATA.title), el("p", {}, `${sizes} · ${DATA.tables.about}`)),
    el("nav", { ariaLabel: "Report" }, ...tabs),
  ),
  main,
  el(
    "footer",
    {},
    "Made by stackbout.",
    DATA.redacted && " Error output, paths and the seed are left out.",
  ),
);
render();
addEventListener("hashchange", () => {
  // A filter keeps the focus, so that its arrow keys go on working.
  const focused = document.activeElement?.id ?? "";
  render();
  (document.getElementById(focused) ?? main).focus({ preventScroll: true });
  scrollTo(0, 0);
});
