// Figures and names as people read them.

const GAME_NAMES = new Map([
  ["connect4", "Connect Four"],
  ["tictactoe", "Tic-Tac-Toe"],
]);

/**
 * It rounds as Python does, and so as the terminal and the reports do: the exact value, and a tie to
 * the even digit.
 * @param {Intl.NumberFormatOptions} options
 */
function writer(options) {
  const format = new Intl.NumberFormat("en", { ...options, roundingMode: "halfEven" });
  return (/** @type {number} */ value) => format.format(/** @type {any} */ (value.toFixed(60)));
}

export const compact = writer({ notation: "compact", maximumSignificantDigits: 3 });
export const whole = writer({ maximumFractionDigits: 0 });
export const tenths = writer({ minimumFractionDigits: 1, maximumFractionDigits: 1 });

export const byName = new Intl.Collator("en", { numeric: true }).compare;

/**
 * @param {number} value
 * @param {(value: number) => string} write
 */
export function signed(value, write = whole) {
  const digits = write(Math.abs(value));
  return /^[0.]+$/.test(digits) ? digits : `${value < 0 ? "−" : "+"}${digits}`;
}

/**
 * @param {number} number
 * @param {string} noun
 */
export function counted(number, noun) {
  return `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/** @param {number} seconds */
export function duration(seconds) {
  return seconds < 0.9995 ? `${compact(seconds * 1000)} ms` : `${compact(seconds)} s`;
}

/** @param {number} seconds */
export function roughly(seconds) {
  if (seconds < 90) {
    return `${whole(seconds)} s`;
  }
  return seconds < 5400 ? `${whole(seconds / 60)} min` : `${tenths(seconds / 3600)} h`;
}

/** @param {number} seconds */
export function clockFace(seconds) {
  if (seconds < 20) {
    return Math.max(0, seconds).toFixed(1);
  }
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}

/** @param {Limits} limits */
export function clockWords({ move_time: move, clock, increment }) {
  const time = (/** @type {number} */ s) => (s < 60 ? duration(s) : `${compact(s / 60)} min`);
  const added = increment ? `, plus ${time(increment)} a move` : "";
  const parts = [clock && `${time(clock)} each${added}`, move && `${time(move)} a move`];
  return parts.filter(Boolean).join("; ") || "None";
}

/**
 * In the reader's own time zone.
 * @param {string} iso
 */
export function moment(iso) {
  return new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

/** @param {string} deadline */
export function deadlineWords(deadline) {
  return `Submissions ${new Date(deadline) < new Date() ? "closed" : "close"} on ${moment(deadline)}.`;
}

/** @param {number} bytes */
export function size(bytes) {
  return bytes < 999.5e6 ? `${compact(bytes / 1e6)} MB` : `${compact(bytes / 1e9)} GB`;
}

/**
 * `isolation,size=7` as `Isolation (size=7)`.
 * @param {string} spec
 */
export function gameName(spec) {
  const [name = "", ...options] = spec.split(",");
  const title = GAME_NAMES.get(name) ?? (/^[a-z]+$/.test(name) ? capitalised(name) : name);
  return title + (options.length ? ` (${options.join(", ")})` : "");
}

/**
 * A move like `a1` is left as it is written.
 * @param {string} text
 */
export function capitalised(text) {
  return text.replace(/^[a-z](?!\d)/, (letter) => letter.toUpperCase());
}

/** @param {Reason} reason */
export function reasonName(reason) {
  return reason.replaceAll("_", " ");
}

/**
 * Who made a move, counted from 1.
 * @param {GameResult} result
 * @param {number} ply
 * @returns {Side}
 */
export function moverOf({ sides }, ply) {
  return sides[ply - 1] === "X" ? "X" : "O";
}

/**
 * @param {{first: string, second: string}} game
 * @param {Side} side
 */
export function nameOf(game, side) {
  return side === "X" ? game.first : game.second;
}
