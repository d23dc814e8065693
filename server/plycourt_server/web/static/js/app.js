// The served page: its two connections, its tabs, and which view the address asks for.

import { gamesView, gameView } from "./browse.js";
import { runClocks } from "./clocks.js";
import { h, update } from "./dom.js";
import { queryIn } from "./games.js";
import { memory } from "./memory.js";
import { overview } from "./overview.js";
import { playView } from "./play.js";
import { currentRoute, link, numberIn, rewrite } from "./routes.js";
import { Seat } from "./seat.js";
import { Spectator } from "./spectator.js";

const TROUBLE_DELAY_MS = 1500; // a connection that is soon back is not worth a word

const spectator = new Spectator();
const seat = new Seat();
let leaving = new AbortController();
let section = "live";

/** @param {string} id */
function part(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Take the secrets out of the address, where a projector or a copied link would show them.
 * @param {URLSearchParams} route
 */
function takeTokens(route) {
  const [pass, seatToken] = [route.get("token"), route.get("seat")];
  memory.pass.value = pass ?? memory.pass.value;
  memory.seat.value = seatToken ?? memory.seat.value;
  if (seatToken) {
    memory.pass.value ??= seatToken;
  }
  if (pass || seatToken) {
    rewrite(link({ ...Object.fromEntries(route), token: null, seat: null }));
  }
  return { pass, seatToken };
}

/**
 * @param {URLSearchParams} route
 * @param {AbortSignal} signal
 * @returns {[section: string, view: HTMLElement]}
 */
function viewFor(route, signal) {
  const id = numberIn(route, "game");
  if (id !== null) {
    return ["games", gameView(spectator, id, numberIn(route, "move"), signal)];
  }
  if (route.has("games")) {
    return ["games", gamesView(spectator, queryIn(route), signal)];
  }
  if (route.has("play") || route.has("join")) {
    return ["play", playView(spectator, seat, route.get("join")?.slice(0, 200) ?? null, signal)];
  }
  return ["live", overview(spectator, signal)];
}

/** @param {boolean} first */
function navigate(first) {
  const route = currentRoute();
  const { pass, seatToken } = takeTokens(route);
  if (first || pass) {
    spectator.connect();
  }
  if (seatToken || (first && memory.seat.value)) {
    seat.rejoin();
  }
  leaving.abort();
  leaving = new AbortController();
  const [name, view] = viewFor(route, leaving.signal);
  section = name;
  if (!view.isConnected) {
    part("view").replaceChildren(view);
    scrollTo(0, 0);
  }
  drawTabs();
}

function drawTabs() {
  const playable = seat.invited || Object.keys(spectator.welcome?.menu ?? {}).length > 0;
  const labels = {
    live: spectator.live?.finished ? "Results" : "Live",
    games: "Games",
    play: playable && (seat.game?.turn && section !== "play" ? "Your move" : "Play"),
  };
  const tabs = Object.entries(labels).map(([name, label]) => {
    return label && h("a", { href: `#${name}`, "aria-current": name === section && "page" }, label);
  });
  update(part("tabs"), tabs);
  document.title = seat.game?.turn ? "Your move · Plycourt" : "Plycourt";
}

function drawTrouble() {
  const trouble = () => seat.trouble ?? spectator.trouble;
  if (trouble()) {
    setTimeout(() => update(part("trouble"), trouble()), TROUBLE_DELAY_MS);
  } else {
    update(part("trouble"));
  }
}

/** @param {string | null} theme */
function useTheme(theme) {
  memory.theme.value = theme;
  document.documentElement.dataset.theme = theme ?? "";
}

part("theme").addEventListener("click", () => {
  const other = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  useTheme(memory.theme.value === other ? null : other);
});
for (const source of [spectator, seat]) {
  source.addEventListener("change", drawTabs);
  source.addEventListener("change", drawTrouble);
}
addEventListener("hashchange", () => navigate(false));
useTheme(memory.theme.value);
runClocks();
navigate(true);
