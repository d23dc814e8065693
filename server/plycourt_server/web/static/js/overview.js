// The run at a glance: progress, standings, and the games in play.

import { drawBoard } from "./board.js";
import { seats } from "./clocks.js";
import { h, update } from "./dom.js";
import { capitalised, counted, gameName, roughly, whole } from "./format.js";
import { gamesTable } from "./games.js";
import { gameLink } from "./routes.js";
import { crosstableCard, standingsCard } from "./standings.js";

/**
 * @param {import("./spectator.js").Spectator} spectator
 * @param {AbortSignal} signal
 */
export function overview(spectator, signal) {
  const heading = h("header", { class: "heading run-heading" });
  const [tables, games] = [h("div", { class: "stack" }), h("div", { class: "stack" })];
  /** @type {Standings | null} */
  let drawn = null;

  function draw() {
    const { live, standings, notices } = spectator;
    if (!live || !standings) {
      return;
    }
    update(heading, title(standings), progress(live));
    if (standings !== drawn && standings.agents) {
      update(tables, standingsCard(standings), crosstableCard(standings));
    }
    drawn = standings;
    update(
      games,
      !live.finished && boardsCard(live),
      standings.latest.length > 0 && card("Latest results", gamesTable(standings.latest)),
      notices.length > 0 && noticesCard(notices),
    );
  }

  spectator.addEventListener("change", draw, { signal });
  draw();
  return h("div", {}, heading, h("div", { class: "overview" }, tables, games));
}

/** @param {Standings} standings */
function title({ title, game, terms, agents, conclusion }) {
  const words = game ? title.replace(game, () => gameName(game)) : capitalised(title);
  const about = [agents > 0 && counted(agents, "player"), terms].filter(Boolean).join(" · ");
  return h(
    "div",
    {},
    h("h1", { class: "title" }, words),
    h("p", { class: "muted" }, about),
    conclusion && h("p", {}, conclusion),
  );
}

/** @param {Live} live */
function progress({ played, total, seconds_left: left, finished }) {
  if (!total) {
    return h("p", { class: "muted" }, `${counted(played, "game")} played`);
  }
  const ending = played < total ? "Stopped" : "Finished";
  const outlook = finished ? ending : left === null ? "" : `about ${roughly(left)} left`;
  return h(
    "div",
    { class: "progress" },
    h(
      "p",
      {},
      `${whole(played)} of ${counted(total, "game")}`,
      h("span", { class: "muted" }, outlook),
    ),
    h("progress", { max: total, value: played, "aria-label": "Games played" }),
  );
}

/** @param {Live} live */
function boardsCard({ boards, total }) {
  const links = boards.map((board) => {
    const label = `Game ${board.game_id}: ${board.first} against ${board.second}`;
    const picture = drawBoard(board.game, board.position, { labels: false });
    return h("a", { href: gameLink(board.game_id), "aria-label": label }, picture, seats(board));
  });
  const idle = total
    ? ["Waiting for the players."]
    : ["Nobody is playing. ", h("a", { href: "#play" }, "Start a game")];
  const body = links.length
    ? h("div", { class: "boards" }, links)
    : h("p", { class: "muted" }, idle);
  return card("In play", body);
}

/** @param {string[]} notices */
function noticesCard(notices) {
  const items = notices.map((notice) => h("li", {}, notice));
  return card("For the organiser", h("ul", { class: "notices" }, items));
}

/**
 * @param {string} title
 * @param {HTMLElement} body
 */
function card(title, body) {
  return h("section", { class: "card" }, h("h2", {}, title), body);
}
