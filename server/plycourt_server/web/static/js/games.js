// Lists of games, a page at a time.

import { classes, h, update } from "./dom.js";
import { byName, capitalised, reasonName, whole } from "./format.js";
import { player } from "./players.js";
import { gameLink, gamesLink, numberIn } from "./routes.js";

/** How many games are listed on one page. */
export const PAGE_GAMES = 20;

/** @typedef {{a: string | null, b: string | null, skip: number, most: number}} Query */

/**
 * The players and the page of games that an address asks for.
 * @param {URLSearchParams} route
 */
export function queryIn(route) {
  const skip = (Math.max(1, numberIn(route, "page") ?? 1) - 1) * PAGE_GAMES;
  const name = (/** @type {string} */ field) => route.get(field)?.slice(0, 200) || null;
  return { a: name("a"), b: name("b"), skip, most: PAGE_GAMES };
}

/**
 * A table of games, each with a link to its replay.
 * @param {GameBrief[]} games
 */
export function gamesTable(games) {
  const headings = [
    h("th", {}, "Game"),
    h("th", {}, "First"),
    h("th", {}, "Second"),
    h("th", {}, "Result"),
    h("th", { class: "num wide-only" }, "Moves"),
  ];
  const body = h("tbody", {}, games.map(gameRow));
  const table = h("table", { class: "game-list" }, h("thead", {}, h("tr", {}, headings)), body);
  return h("div", { class: "scroll" }, table);
}

/** @param {GameBrief} game */
function gameRow(game) {
  const forfeited = !["normal", "resignation", "unfinished"].includes(game.reason);
  const undecided = forfeited ? "0–0" : game.reason === "normal" ? "½–½" : "";
  const score = game.winner ? { X: "1–0", O: "0–1" }[game.winner] : undecided;
  const reason = game.reason === "normal" ? "" : ` ${reasonName(game.reason)}`;
  return h(
    "tr",
    {},
    h("td", {}, h("a", { href: gameLink(game.id), "aria-label": `Game ${game.id}` }, game.id)),
    h("td", { class: classes(game.winner === "X" && "winner") }, player("X", game.first)),
    h("td", { class: classes(game.winner === "O" && "winner") }, player("O", game.second)),
    h("td", {}, score, h("span", { class: classes("note", forfeited && "bad") }, reason)),
    h("td", { class: "num wide-only" }, game.plies),
  );
}

/**
 * The card that lists games and filters them by player. Its `show` can be called again and again
 * without disturbing the reader.
 */
export class GamesCard {
  #a = h("select", { "aria-label": "Player" });
  #b = h("select", { "aria-label": "Opponent" });
  #list = h("div");

  constructor() {
    const against = h("span", { class: "muted" }, "against");
    const filters = h("div", { class: "row filters" }, this.#a, against, this.#b);
    filters.addEventListener("change", () => {
      location.hash = gamesLink(this.#a.value, this.#b.value);
    });
    this.element = h("section", { class: "card" }, filters, this.#list);
  }

  /**
   * @param {Query} query
   * @param {string[]} names
   * @param {{total: number, games: GameBrief[]}} page
   * @param {string} whyNone
   */
  show(query, names, { total, games }, whyNone = "there are no such games") {
    offer(this.#a, names, query.a);
    offer(this.#b, names, query.b);
    const table = games.length
      ? gamesTable(games)
      : h("p", { class: "muted" }, `${capitalised(whyNone)}.`);
    update(this.#list, table, total > 0 && pager(query, games.length, total));
  }
}

/**
 * @param {HTMLSelectElement} select
 * @param {string[]} names
 * @param {string | null} chosen
 */
function offer(select, names, chosen) {
  const all = [...new Set(chosen ? [...names, chosen] : names)].sort(byName);
  const options = all.map((name) => h("option", { value: name }, name));
  update(select, h("option", { value: "" }, "Anyone"), options);
  select.value = chosen ?? "";
}

/**
 * @param {Query} query
 * @param {number} shown
 * @param {number} total
 */
function pager({ a, b, skip }, shown, total) {
  const [page, last] = [skip / PAGE_GAMES + 1, Math.ceil(total / PAGE_GAMES)];
  const pages = Object.entries({ First: 1, Previous: page - 1, Next: page + 1, Last: last });
  const links = pages.map(([label, number]) => {
    const leads = number !== page && number >= 1 && number <= last;
    return leads && h("a", { class: "button", href: gamesLink(a, b, number) }, label);
  });
  const range = shown ? `${whole(skip + 1)} to ${whole(skip + shown)}` : "None";
  const place = h("span", { class: "note" }, `${range} of ${whole(total)}`);
  return h("nav", { class: "row pager", "aria-label": "Pages" }, place, links);
}
