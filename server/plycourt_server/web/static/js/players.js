// The two sides. Each has a colour and, for those who cannot tell the colours apart, a glyph.

import { classes, h, svg } from "./dom.js";

/**
 * The side that moves first, and then the other.
 * @type {Side[]}
 */
export const SIDES = ["X", "O"];
/** The radius of a stone, in the units of a board's picture. */
export const STONE_RADIUS = 39;

const KEPT_END = 6;
const LETTERS = new Intl.Segmenter();

/**
 * A stone centred on the origin.
 * @param {Side} side
 * @param {boolean} [won]
 */
export function stone(side, won) {
  return svg(
    "g",
    { class: classes("stone", `side-${side}`, won && "won") },
    svg("circle", { r: STONE_RADIUS }),
    side === "X"
      ? svg("path", { class: "glyph", d: "M-13-13 13 13M13-13-13 13" })
      : svg("circle", { class: "glyph", r: 16 }),
  );
}

/**
 * A side's stone as a small icon, to stand beside a name.
 * @param {Side} side
 */
export function mark(side) {
  const attributes = { class: "mark", viewBox: "-40 -40 80 80", role: "img", "aria-label": side };
  return svg("svg", attributes, stone(side));
}

/**
 * A player's name, with its side's stone before it.
 * @param {Side} side
 * @param {string} name
 */
export function player(side, name) {
  return h("span", { class: "player" }, mark(side), nameLabel(name));
}

/**
 * A name that can shrink. When there is no room for all of it, its middle is cut out, since the
 * names in a class often differ only at the end.
 * @param {string} name
 */
export function nameLabel(name) {
  if (name.length <= 2 * KEPT_END) {
    return h("bdi", { class: "name", title: name }, h("span", {}, name));
  }
  const letters = Array.from(LETTERS.segment(name), ({ segment }) => segment);
  const kept = /[\s+_/@-][a-z\d]{4,8}$/i.exec(name)?.[0].length ?? KEPT_END; // a whole last word
  const parts = [letters.slice(0, -kept), letters.slice(-kept)];
  const spans = parts.map((part) => h("span", {}, part.join("")));
  return h("bdi", { class: "name", title: name }, spans);
}

/**
 * The heading of a game: who plays whom, with a line of text above and another below.
 * @param {{first: string, second: string}} game
 * @param {string} above
 * @param {string} below
 */
export function gameHeading(game, above, below) {
  const against = h("span", { class: "muted" }, " against ");
  return h(
    "header",
    { class: "heading" },
    h("p", { class: "note" }, above),
    h("h2", { class: "title" }, player("X", game.first), against, player("O", game.second)),
    h("p", { class: "muted verdict" }, below),
  );
}
