// A match's replay. The address always links to the move that is shown.

import { ReplayViewer } from "./replay.js";
import { copies } from "./site.js";

/** @param {HTMLElement} stage */
async function show(stage) {
  const response = await fetch(stage.dataset.source ?? "", {
    headers: { accept: "application/json" },
  });
  const data = await response.json();
  if (!response.ok) throw new Error(data.error);
  // A player may have been renamed or deleted since.
  for (const [seat, name] of JSON.parse(stage.dataset.names ?? "[]").entries()) {
    data.players[seat].name = name;
  }
  const asked = Number.parseInt(new URLSearchParams(location.search).get("move") ?? "", 10);
  /** @param {number} move */
  const onMove = (move) =>
    history.replaceState(null, "", move > 0 ? `?move=${move}` : location.pathname);
  new ReplayViewer(stage, data, { move: Math.max(asked || 0, 0), onMove });
  const share = document.getElementById("share");
  if (share) copies(share, () => location.href);
}

const stage = document.getElementById("replay");
if (stage) {
  show(stage).catch((error) => {
    stage.textContent = `The replay cannot be shown. ${error.message}`;
  });
}
