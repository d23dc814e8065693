// The standings, with each rating's interval, and the crosstable.

import { classes, h, svg } from "./dom.js";
import { signed, whole } from "./format.js";
import { gamesLink } from "./routes.js";

const ROOMY = 10; // players; with more, rows are tighter and a meeting is one figure

/** @param {Standings} message */
export function standingsCard({ standings, agents }) {
  const bounds = standings.flatMap((row) => [row.elo_low ?? 0, row.elo_high ?? 0]);
  const [low, high] = [Math.min(-1, ...bounds), Math.max(1, ...bounds)];
  const x = (/** @type {number} */ elo) => `${(100 * (elo - low)) / (high - low)}%`;
  const groups = new Set(standings.map((row) => row.elo_group).filter(Boolean)).size;
  const head = h(
    "tr",
    {},
    h("th", { colspan: 2 }, "Player"),
    ["Won", "Drawn", "Lost"].map((name) => h("th", { class: "num wide-only" }, name)),
    ["Score", "Elo"].map((name) => h("th", { class: "num" }, name)),
    h("th", { class: "num" }, "95%"),
    h("td", { class: "wide-only" }),
  );
  const rows = standings.map((row, place) => standingRow(row, place, x, groups > 1));
  const notes = [
    agents > standings.length && `The first ${standings.length} of ${whole(agents)}.`,
    groups > 1 && "Some groups never met, so Elo compares only within the group in brackets.",
  ];
  return tableCard("Standings", head, rows, notes.filter(Boolean).join(" "));
}

/**
 * @param {Standing} row
 * @param {number} place
 * @param {(elo: number) => string} x
 * @param {boolean} grouped
 */
function standingRow(row, place, x, grouped) {
  const { elo, elo_low: low, elo_high: high } = row;
  const rated = elo !== null && low !== null && high !== null;
  const range = rated && [
    svg("line", { class: "zero", x1: x(0), x2: x(0), y2: "100%" }),
    svg("line", { class: "span", x1: x(low), x2: x(high), y1: "50%", y2: "50%" }),
    svg("circle", { cx: x(elo), cy: "50%", r: 4 }),
  ];
  const score = row.games ? `${((100 * row.points) / row.games).toFixed(1)}%` : "–";
  const group = rated && grouped && h("span", { class: "note" }, ` (${row.elo_group})`);
  return h(
    "tr",
    {},
    rowHeading(row, place),
    [row.wins, row.draws, row.losses].map((n) => h("td", { class: "num wide-only" }, whole(n))),
    h("td", { class: "num" }, score),
    h("td", { class: "num" }, h("b", {}, rated ? signed(elo) : "–"), group),
    h("td", { class: "num note" }, rated && `±${whole((high - low) / 2)}`),
    h("td", { class: "range wide-only" }, svg("svg", { "aria-hidden": true }, range)),
  );
}

/** @param {Standings} message */
export function crosstableCard({ standings, crosstable }) {
  const crowded = standings.length > ROOMY;
  const head = h(
    "tr",
    {},
    h("th", { colspan: 2 }, "Player"),
    standings.map(({ name }, place) => h("th", { class: "opponent", title: name }, place + 1)),
  );
  const rows = standings.map((row, place) => {
    const cells = standings.map((column, other) => {
      const meeting = crosstable[place]?.[other];
      return h("td", {}, meeting ? meetingLink(row.name, column.name, meeting, crowded) : "");
    });
    return h("tr", {}, rowHeading(row, place), cells);
  });
  const figures = crowded ? "score in percent" : "wins, draws and losses";
  const note = `The row's ${figures} against the column. A cell leads to its games.`;
  return tableCard("Crosstable", head, rows, note);
}

/**
 * @param {string} name
 * @param {string} opponent
 * @param {[number, number, number]} meeting
 * @param {boolean} crowded
 */
function meetingLink(name, opponent, [wins, draws, losses], crowded) {
  const games = wins + draws + losses;
  const lead = Math.sign(wins - losses) * Math.ceil((2 * Math.abs(wins - losses)) / games);
  const label = `${name} against ${opponent}: won ${wins}, drew ${draws}, lost ${losses}`;
  const attributes = { href: gamesLink(name, opponent), class: `lead-${lead}`, title: label };
  const text = crowded ? whole((100 * wins + 50 * draws) / games) : `${wins}–${draws}–${losses}`;
  return h("a", { ...attributes, "aria-label": label }, text);
}

/**
 * @param {Standing} row
 * @param {number} place
 */
function rowHeading({ name }, place) {
  return [
    h("td", { class: "num place" }, place + 1),
    h("th", { scope: "row" }, h("a", { href: gamesLink(name), title: name }, name)),
  ];
}

/**
 * @param {string} title
 * @param {HTMLElement} head
 * @param {HTMLElement[]} rows
 * @param {string} note
 */
function tableCard(title, head, rows, note) {
  const table = h(
    "table",
    { class: classes(title.toLowerCase(), rows.length > ROOMY && "crowded") },
    h("thead", {}, head),
    h("tbody", {}, rows),
  );
  return h(
    "section",
    { class: "card" },
    h("h2", {}, title),
    h("div", { class: "scroll" }, table),
    note !== "" && h("p", { class: "note" }, note),
  );
}
