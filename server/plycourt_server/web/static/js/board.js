// A position, drawn. Nothing here knows the rules: the referee says what is legal.

import { classes, svg } from "./dom.js";
import { STONE_RADIUS, stone } from "./players.js";

const CELL = 100;
const RIM = 8;
const RING_RADIUS = STONE_RADIUS + 6;
const HATCHING = "M-32-8-8-32M-32 12 12-32M-32 32 32-32M-12 32 32-12M8 32 32 8";
const LETTERS = "abcdefghijkl";

/**
 * @typedef {object} Layout
 * @property {number} cols
 * @property {number} rows
 * @property {boolean} drops Whether a move names a column, and not a square.
 */

/**
 * @typedef {object} Offer What the person to move may click.
 * @property {Side} side
 * @property {Record<string, Square>} legal
 * @property {string | null} hint
 */

/**
 * @param {string} game
 * @param {Frame} frame
 * @param {{labels?: boolean, offer?: Offer | null}} options
 */
export function drawBoard(game, frame, { labels = true, offer = null } = {}) {
  const drops = game.startsWith("connect4");
  const layout = { cols: frame.board[0]?.length ?? 0, rows: frame.board.length, drops };
  const [width, height] = [layout.cols * CELL + 2 * RIM, layout.rows * CELL + 2 * RIM];
  const margin = labels ? 12 + 5 * layout.cols : 0;
  const side = drops ? 0 : margin;
  return svg(
    "svg",
    {
      class: "board",
      viewBox: `${-RIM - side} ${-RIM} ${width + 2 * side} ${height + margin}`,
      role: offer ? "group" : "img",
      "aria-label": `The board, from the top row down: ${frame.board.join(" / ")}`,
    },
    svg("rect", { class: "slab", x: -RIM, y: -RIM, width, height, rx: 18 }),
    svg(
      "g",
      {},
      squares(layout).map((square) => drawSquare(layout, frame, square)),
    ),
    labels && drawLabels(layout, margin),
    offer && drawOffer(layout, offer),
  );
}

/**
 * In reading order.
 * @param {Layout} layout
 * @returns {Square[]}
 */
function squares({ cols, rows }) {
  return Array.from({ length: cols * rows }, (_, i) => [i % cols, rows - 1 - Math.floor(i / cols)]);
}

/**
 * @param {Layout} layout
 * @param {Square} square
 * @param {(SVGElement | false)[]} content
 */
function at(layout, [col, row], ...content) {
  const transform = `translate(${(col + 0.5) * CELL} ${(layout.rows - row - 0.5) * CELL})`;
  return svg("g", { transform }, content);
}

/**
 * @param {Layout} layout
 * @param {Frame} frame
 * @param {Square} square
 */
function drawSquare(layout, frame, square) {
  const [col, row] = square;
  const holds = frame.board[layout.rows - 1 - row]?.[col];
  const isHere = (/** @type {Square | null} */ other) => other?.[0] === col && other[1] === row;
  const won = frame.winning_line.some(isHere);
  const ground = layout.drops
    ? svg("circle", { class: "cell", r: STONE_RADIUS })
    : svg("rect", { class: "cell", x: -47, y: -47, width: 94, height: 94, rx: 11 });
  return at(
    layout,
    square,
    holds === "#" ? svg("path", { class: "blocked", d: HATCHING }) : ground,
    (holds === "X" || holds === "O") && stone(holds, won),
    won && svg("circle", { class: `winning side-${holds}`, r: RING_RADIUS }),
    isHere(frame.last) && svg("circle", { class: "last", r: RING_RADIUS }),
  );
}

/**
 * @param {Layout} layout
 * @param {number} margin
 */
function drawLabels({ cols, rows, drops }, margin) {
  const away = RIM + margin * 0.6;
  const below = Array.from({ length: cols }, (_, col) => {
    const place = { x: (col + 0.5) * CELL, y: rows * CELL + away };
    return svg("text", place, drops ? col + 1 : LETTERS[col]);
  });
  const beside = Array.from({ length: drops ? 0 : rows }, (_, row) => {
    return svg("text", { x: -away, y: (rows - row - 0.5) * CELL }, row + 1);
  });
  return svg("g", { "font-size": margin * 0.45 }, below, beside);
}

/**
 * Moves that are not legal can be clicked too, so that the referee can say what is wrong.
 * @param {Layout} layout
 * @param {Offer} offer
 */
function drawOffer(layout, offer) {
  const places = squares(layout).slice(0, layout.drops ? layout.cols : undefined);
  const targets = places.map(([col, row]) => {
    const move = layout.drops ? `${col + 1}` : `${LETTERS[col]}${row + 1}`;
    const lands = offer.legal[move];
    const area = { x: col * CELL, y: (layout.rows - 1 - row) * CELL, width: CELL, rx: 12 };
    return svg(
      "g",
      {
        class: classes("target", lands && "legal"),
        "data-move": move,
        role: "button",
        tabindex: lands ? 0 : -1,
        "aria-disabled": !lands,
        "aria-label": `Play ${move}`,
      },
      svg("rect", { ...area, height: layout.drops ? layout.rows * CELL : CELL }),
      lands &&
        at(
          layout,
          lands,
          svg("circle", { class: "dot", r: 8 }),
          stone(offer.side),
          move === offer.hint && svg("circle", { class: "hint", r: STONE_RADIUS - 2 }),
        ),
    );
  });
  return svg("g", { class: `side-${offer.side}` }, targets);
}
