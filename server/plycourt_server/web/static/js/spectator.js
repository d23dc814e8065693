// The page as a spectator: the latest snapshots of the run, and one request at a time.

import { stamp } from "./clocks.js";
import { Connection } from "./connection.js";
import { currentPass, memory } from "./memory.js";

/** Fires `change` whenever any of its fields has. */
export class Spectator extends EventTarget {
  /** @type {Welcome | null} */
  welcome = null;
  /** @type {Live | null} */
  live = null;
  /** @type {Standings | null} */
  standings = null;
  /** @type {string[]} */
  notices = [];
  /** @type {string | null} */
  trouble = null;

  #connection = new Connection({
    hello: () => ({ role: "spectator", token: currentPass() }),
    receive: (message) => this.#receive(message),
    lost: () => this.#lost(),
  });
  #requests = 0;
  /** @type {{request: object, answered: (answer: Answer) => void} | null} */
  #pending = null;

  connect() {
    this.#connection.open();
  }

  /**
   * Replaces any earlier request, and is asked again if the connection is lost first.
   * @param {object} request
   * @param {(answer: Answer) => void} answered
   */
  ask(request, answered) {
    this.#pending = { request: { ...request, request: ++this.#requests }, answered };
    this.#connection.send(this.#pending.request);
  }

  /** @param {Message} message */
  #receive(message) {
    if ("request" in message) {
      this.#answer(message);
      return;
    }
    if (message.type === "welcome") {
      this.#welcomed(message);
    } else if (message.type === "live") {
      this.live = message;
      message.boards.forEach(stamp);
    } else if (message.type === "standings") {
      this.standings = message;
    } else if (message.type === "notices") {
      this.notices = message.notices;
    } else if (message.type === "error") {
      this.#refused(message.message);
    }
    this.dispatchEvent(new Event("change"));
  }

  /** @param {Answer} answer */
  #answer(answer) {
    const pending = answer.request === this.#requests ? this.#pending : null;
    if (pending && answer.type !== "in_play") {
      this.#pending = null;
    }
    pending?.answered(answer);
  }

  /** @param {Welcome} welcome */
  #welcomed(welcome) {
    this.welcome = welcome;
    this.trouble = null;
    this.notices = [];
    memory.guestPass.value = welcome.token;
    if (this.#pending) {
      this.#connection.send(this.#pending.request);
    }
  }

  /**
   * A pass may be left from an earlier server on this port, and this one may need none.
   * @param {string} why
   */
  #refused(why) {
    const stale = [memory.pass, memory.guestPass].find((pass) => pass.value);
    if (stale) {
      stale.value = null;
      this.#connection.open();
    } else {
      this.#connection.close();
      this.trouble = `The server turned this page away: ${why}.`;
    }
  }

  #lost() {
    this.trouble = this.live?.finished
      ? "The run is over and its server has stopped. To go on browsing: plycourt serve FILE"
      : "The connection to the server is lost, so this page may be out of date. Trying again…";
    this.dispatchEvent(new Event("change"));
  }
}
