// A websocket to the referee that served this page. It notices silence, and reconnects by itself.

import { capitalised } from "./format.js";

const SUBPROTOCOL = "plycourt.v1";
const GOODBYE = "goodbye";
const QUIET_MS = 3000; // the referee beats once a second
const CONNECT_MS = 6000;
const FIRST_RETRY_MS = 250;
const MAX_RETRY_MS = 4000;

/**
 * @typedef {object} Client
 * @property {() => object} hello The fields of the first message of each connection.
 * @property {(message: Message) => void} receive
 * @property {() => void} changed Told when `down` or `stopped` has changed.
 * @property {number} [patienceMs] How long to stay with a silent connection, once it is `down`.
 */

/**
 * A websocket to the referee. Once opened, it keeps reconnecting until `close` is called, and waits
 * longer after each failure. Every new connection begins with the client's `hello`.
 */
export class Connection {
  /** Whether the connection is lost or silent. Another try follows. */
  down = false;
  /** Whether that is because the referee has stopped, and said so. */
  stopped = false;
  /** Whether the present connection has been welcomed. */
  isAdmitted = false;
  /** @type {string | null} Why the referee had no room for the last try, if it had none. */
  crowding = null;

  #client;
  /** @type {WebSocket | null} */
  #socket = null;
  #retryMs = FIRST_RETRY_MS;
  /** @type {number | undefined} */
  #timer;

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
    addEventListener("online", () => this.down && this.open());
  }

  /** Start afresh, dropping any connection that there is. */
  open() {
    this.#drop();
    const here = new URL(".", location.href).href; // a proxy may serve the page under a path
    const socket = new WebSocket(here.replace("http", "ws"), SUBPROTOCOL);
    this.#socket = socket;
    this.#after(CONNECT_MS, () => this.#lose());
    socket.onopen = () => {
      socket.send(JSON.stringify({ type: "hello", heartbeat: true, ...this.#client.hello() }));
    };
    socket.onmessage = (event) => this.#receive(JSON.parse(event.data));
    socket.onclose = (event) => {
      this.stopped ||= event.reason === GOODBYE;
      this.#lose();
    };
  }

  /** Close for good, with a goodbye, so that the referee keeps nothing for our return. */
  close() {
    this.#drop(GOODBYE);
    this.down = false;
  }

  /**
   * Send a message if the connection has been welcomed, and return whether it was sent.
   * @param {object} message
   */
  send(message) {
    if (this.isAdmitted) {
      this.#socket?.send(JSON.stringify(message));
    }
    return this.isAdmitted;
  }

  /** @param {Message} message */
  #receive(message) {
    if (message.type === "error" && message.try_later) {
      this.#lose(`${capitalised(message.message)}. Trying again…`);
      return;
    }
    const wasDown = this.down;
    this.crowding = null;
    this.isAdmitted ||= message.type === "welcome";
    this.down = false;
    this.stopped = false;
    this.#retryMs = FIRST_RETRY_MS;
    this.#after(QUIET_MS, () => {
      this.#after(this.#client.patienceMs ?? 0, () => this.#lose());
      this.#goDown();
    });
    if (message.type !== "beat") {
      this.#client.receive(message);
    } else if (wasDown) {
      this.#client.changed();
    }
  }

  /** @param {string | null} [crowding] */
  #lose(crowding = null) {
    this.crowding = crowding;
    this.#drop();
    // At random, so that a whole class does not come back in the same instant.
    this.#after(this.#retryMs * (1 + Math.random()), () => this.open());
    this.#retryMs = Math.min(2 * this.#retryMs, MAX_RETRY_MS);
    this.#goDown();
  }

  #goDown() {
    this.down = true;
    this.#client.changed();
  }

  /** @param {string} [reason] */
  #drop(reason) {
    clearTimeout(this.#timer);
    this.isAdmitted = false;
    if (this.#socket) {
      this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
      this.#socket.close(1000, reason);
      this.#socket = null;
    }
  }

  /**
   * Do `action` in `ms` milliseconds, in place of whatever was due before.
   * @param {number} ms
   * @param {() => void} action
   */
  #after(ms, action) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(action, ms);
  }
}
