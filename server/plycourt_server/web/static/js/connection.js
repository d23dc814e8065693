// A websocket to the referee that served this page. It reconnects by itself.

const SUBPROTOCOL = "plycourt.v1";
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 4000;

/**
 * @typedef {object} Client
 * @property {() => object} hello The fields of the first message of each connection.
 * @property {(message: Message) => void} receive
 * @property {() => void} lost Told of each connection that ends or fails; another try follows.
 */

export class Connection {
  #client;
  /** @type {WebSocket | null} */
  #socket = null;
  #retryMs = FIRST_RETRY_MS;
  /** @type {number | undefined} */
  #retry;

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
  }

  /** Start afresh, dropping any connection that there is. */
  open() {
    this.close();
    const socket = new WebSocket(location.origin.replace("http", "ws"), SUBPROTOCOL);
    this.#socket = socket;
    socket.onopen = () => this.send({ type: "hello", ...this.#client.hello() });
    socket.onmessage = (event) => {
      this.#retryMs = FIRST_RETRY_MS;
      this.#client.receive(JSON.parse(event.data));
    };
    socket.onclose = () => {
      // At random, so that a whole class does not come back in the same instant.
      this.#retry = setTimeout(() => this.open(), this.#retryMs * (1 + Math.random()));
      this.#retryMs = Math.min(2 * this.#retryMs, LONGEST_RETRY_MS);
      this.#client.lost();
    };
  }

  close() {
    clearTimeout(this.#retry);
    if (this.#socket) {
      this.#socket.onclose = null;
      this.#socket.close();
      this.#socket = null;
    }
  }

  /**
   * Whether there was a connection to send it by.
   * @param {object} message
   */
  send(message) {
    const open = this.#socket?.readyState === WebSocket.OPEN;
    if (open) {
      this.#socket?.send(JSON.stringify(message));
    }
    return open;
  }
}
