// Handing in a file, by a connection of its own. If that drops, the file is simply sent again.

import { Connection } from "./connection.js";
import { currentPass } from "./memory.js";

const CHUNK_BYTES = 45_000;
const SLOW_CHUNK_MS = 15_000;

/**
 * Hand in a file to the league. The promise gives the outcome of its check, or why it failed.
 * @param {File} file
 * @param {(words: string) => void} progress
 * @returns {Promise<Checked>}
 */
export function upload(file, progress) {
  return new Promise((resolve) => {
    const finish = (/** @type {Checked} */ outcome) => {
      connection.close();
      resolve(outcome);
    };
    const fail = (/** @type {string} */ message) => {
      finish({ type: "checked", accepted: false, message, output: "" });
    };
    const connection = new Connection({
      hello: () => ({ role: "submitter", token: currentPass() }),
      changed() {
        if (connection.down) {
          progress(connection.crowding ?? "The connection is lost. Trying again…");
        }
      },
      patienceMs: SLOW_CHUNK_MS,
      receive(message) {
        if (message.type === "welcome") {
          connection.send({ type: "submit", file: file.name.slice(-200), size: file.size });
        } else if (message.type === "received" && message.size < file.size) {
          progress(`Sending… ${Math.floor((100 * message.size) / file.size)}%`);
          chunkAt(file, message.size).then(
            (data) => connection.send({ type: "chunk", data }),
            () => fail("it cannot be read; if it is a folder, make a zip file of it"),
          );
        } else if (message.type === "received") {
          progress("Checking it, in a game with each colour…");
        } else if (message.type === "checked") {
          finish(message);
        } else if (message.type === "error") {
          fail(message.message);
        }
      },
    });
    progress("Connecting…");
    connection.open();
  });
}

/**
 * @param {File} file
 * @param {number} start
 */
async function chunkAt(file, start) {
  const bytes = new Uint8Array(await file.slice(start, start + CHUNK_BYTES).arrayBuffer());
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}
