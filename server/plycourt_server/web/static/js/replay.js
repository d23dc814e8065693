// The replay of one game.

import { drawBoard } from "./board.js";
import { drawChart } from "./chart.js";
import { evidenceCards, mistakesCard, moveDetails, moveList, outputCards } from "./commentary.js";
import { Controls } from "./controls.js";
import { dataAt, h, update } from "./dom.js";
import { counted, gameName } from "./format.js";
import { MEASURES } from "./measures.js";
import { gameHeading } from "./players.js";
import { gameLink, rewrite } from "./routes.js";

const CHART_NOTE =
  "X is the solid line, O the dashed. Evaluation, depth and nodes are self-reported, " +
  "and each side's evaluation is drawn to its own scale.";

/**
 * The view of a finished game: its board, moves, charts and mistakes, from move `firstShown`.
 * @param {Replay} replay
 * @param {number | null} firstShown The last position, if null.
 * @param {AbortSignal} signal
 * @param {HTMLElement} [sharing]
 */
export function replayView(replay, firstShown, signal, sharing) {
  const { result, frames } = replay;
  const [board, moves, charts] = [h("div"), h("div"), h("div")];
  const details = h("div", { class: "move-details", "aria-live": "polite" });
  let opened = false;

  /** @param {number} ply */
  function show(ply) {
    const frame = frames[ply];
    update(board, frame && drawBoard(result.game, frame));
    update(moves, moveList(replay, ply));
    update(details, moveDetails(replay, ply));
    update(charts, ...MEASURES.map((measure) => drawChart(replay, measure, ply)));
    if (opened) {
      rewrite(gameLink(result.id, ply));
    }
  }

  const controls = new Controls(frames.length - 1, show, signal);
  controls.go(firstShown ?? Infinity);
  opened = true;
  const stage = h("section", { class: "card stage" }, board, controls.element, moves, sharing);
  const note = replay.log.length > 0 && h("p", { class: "note" }, CHART_NOTE);
  const figures = h("section", { class: "card" }, details, charts, note);
  const cards = [evidenceCards(replay), figures, mistakesCard(replay), outputCards(replay)];
  const about = [`Game ${result.id}`, gameName(result.game), counted(result.moves.length, "move")];
  const view = h(
    "div",
    { class: "replay" },
    gameHeading(result, about.join(" · "), `${replay.verdict}.`),
    h("div", { class: "columns" }, stage, h("div", { class: "stack" }, ...cards)),
  );
  view.addEventListener("click", (event) => {
    const ply = dataAt(event, "ply");
    if (ply !== null && !event.ctrlKey && !event.metaKey && !event.shiftKey) {
      event.preventDefault();
      controls.go(Number(ply));
    }
  });
  return view;
}
