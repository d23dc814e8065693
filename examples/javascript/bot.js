// A Plycourt bot: this file speaks the protocol (docs/protocol.md), and strategy.js picks the moves.
//
//   npm install
//   plycourt check "cmd:node bot.js"
//   plycourt tournament "cmd:node bot.js,name=js" random

import { decode, encode } from "@msgpack/msgpack";
import WebSocket from "ws";

import { chooseMove } from "./strategy.js";

const { PLYCOURT_URL: url, PLYCOURT_TOKEN: token } = process.env;
if (!url) {
  console.error('A referee starts this program: plycourt check "cmd:node bot.js"');
  process.exit(2);
}

const referee = new WebSocket(url, "plycourt.v1", { perMessageDeflate: false });
const send = (message) => referee.send(encode(message));
let game;

referee.on("open", () => send({ type: "hello", token }));

referee.on("message", (data) => {
  const message = decode(data);
  switch (message.type) {
    case "start":
      game = message.game;
      send({ type: "ready" });
      break;
    case "turn":
      send({ type: "move", turn: message.id, ...chooseMove(game, message) });
      break;
    case "error":
      console.error(`The referee says: ${message.message}`);
      break;
    // Every other type is ignored, as the protocol asks.
  }
});

referee.on("error", (error) => {
  console.error(error.message);
  process.exit(1);
});
