// The players of a game in play, with clocks that run on between the referee's messages.

import { classes, h } from "./dom.js";
import { clockFace, nameOf } from "./format.js";
import { player, SIDES } from "./players.js";

const TICK_MS = 100;

/** @type {WeakMap<Board, number>} */
const turnBegan = new WeakMap();

function now() {
  return performance.now() / 1000;
}

/**
 * Record that a board has just arrived, so that its clock can be run on from this moment.
 * @param {Board} board
 */
export function stamp(board) {
  turnBegan.set(board, now() - board.thinking);
}

/**
 * A line for each player of a game in play, with its name and its clock.
 * @param {Board} board
 * @param {boolean} [running]
 */
export function seats(board, running = true) {
  const rows = SIDES.map((side, place) => {
    const toMove = running && board.position.to_move === side;
    const time = board.clocks[place];
    const deadline = time != null && toMove ? (turnBegan.get(board) ?? now()) + time : null;
    const face = time == null ? "" : clockFace(deadline === null ? time : deadline - now());
    return h(
      "div",
      { class: classes("seat", toMove && "to-move") },
      player(side, nameOf(board, side)),
      h("span", { class: "clock", role: "timer", "data-deadline": deadline }, face),
    );
  });
  return h("div", { class: "seats" }, rows);
}

/** Start the timer that keeps every running clock on the page up to date. */
export function runClocks() {
  setInterval(() => {
    for (const clock of document.querySelectorAll("[data-deadline]")) {
      clock.textContent = clockFace(Number(clock.getAttribute("data-deadline")) - now());
    }
  }, TICK_MS);
}
