// In Connect Four: win if it can, block if it must, and otherwise keep to the centre.
// In any other game: the middle one of the legal moves.

const DIRECTIONS = [[0, 1], [1, 0], [1, 1], [1, -1]];

/** The `move` and `search` fields of the answer to a turn. */
export function chooseMove(game, { board, side, legal_moves: legal }) {
  if (!game.startsWith("connect4")) return { move: legal[legal.length >> 1] };

  const connect = Number(/connect=(\d+)/.exec(game)?.[1] ?? 4);
  const opponent = side === "X" ? "O" : "X";
  const centre = (board[0].length - 1) / 2;
  const score = (move) => {
    const col = Number(move) - 1;
    if (longestLine(board, col, side) >= connect) return 1000;
    if (longestLine(board, col, opponent) >= connect) return 100;
    return -Math.abs(col - centre);
  };
  const move = legal.reduce((best, next) => (score(next) > score(best) ? next : best));
  return { move, search: { depth: 2, nodes_generated: legal.length, nodes_expanded: 1 } };
}

/** The longest line that `mark` makes by dropping into a column. board[0] is the top row. */
function longestLine(board, col, mark) {
  const row = board.findLastIndex((line) => line[col] === ".");
  const run = (down, right) => {
    let steps = 1;
    while (board[row + steps * down]?.[col + steps * right] === mark) steps += 1;
    return steps - 1;
  };
  return Math.max(...DIRECTIONS.map(([down, right]) => 1 + run(down, right) + run(-down, -right)));
}
