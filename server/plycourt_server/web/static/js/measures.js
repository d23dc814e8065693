// What is charted of each move.

import { compact, duration, signed, size, whole } from "./format.js";

/**
 * @typedef {object} Measure
 * @property {string} title
 * @property {(move: MoveRecord, side: Side) => number | null | undefined} read
 * @property {(value: number) => string} write
 * @property {boolean} [centred] Whether it runs both ways from zero, with a scale for each side.
 */

/**
 * For X, whoever moved. A proven end is infinite, and so is drawn at the chart's edge.
 * @param {MoveRecord} move
 * @param {Side} side
 */
function evaluation({ search }, side) {
  const ends = { win: Infinity, draw: 0, loss: -Infinity };
  const value = search?.proven ? ends[search.proven] : search?.value;
  return value != null && side === "O" ? -value : value;
}

/** @param {number} value */
function writeEvaluation(value) {
  return Number.isFinite(value) ? signed(value, compact) : `${value > 0 ? "X" : "O"} wins`;
}

/**
 * The figures of a move that a replay can chart, each with how to read and write it.
 * @type {Measure[]}
 */
export const MEASURES = [
  { title: "Evaluation for X", read: evaluation, write: writeEvaluation, centred: true },
  { title: "Depth", read: (move) => move.search?.depth, write: whole },
  {
    title: "Nodes",
    read: ({ search }) => search?.nodes_visited ?? search?.nodes_generated,
    write: compact,
  },
  { title: "Time", read: (move) => move.seconds, write: duration },
  { title: "Memory", read: (move) => move.memory_bytes, write: size },
];
