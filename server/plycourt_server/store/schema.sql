-- Format 3. docs/results.md describes it; every later release must open it.
-- format_1.py runs this over the tables that it keeps, hence IF NOT EXISTS.

CREATE TABLE IF NOT EXISTS run (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS games (
    id INTEGER PRIMARY KEY,
    pair INTEGER NOT NULL,
    game TEXT NOT NULL,
    first TEXT NOT NULL,
    second TEXT NOT NULL,
    opening TEXT NOT NULL,
    moves TEXT NOT NULL,
    winner TEXT CHECK (winner IN ('X', 'O')),
    reason TEXT NOT NULL,
    faults TEXT NOT NULL,
    usage TEXT NOT NULL,
    host TEXT NOT NULL,
    round INTEGER NOT NULL,
    sides TEXT NOT NULL
);

-- Apart from games, so that standings never read the bulk of the file.
CREATE TABLE IF NOT EXISTS logs (
    game_id INTEGER PRIMARY KEY REFERENCES games ON DELETE CASCADE,
    log TEXT NOT NULL,
    first_output TEXT NOT NULL,
    second_output TEXT NOT NULL,
    frames TEXT -- each position as it is shown, for a game that a reader has no rules for
);

CREATE TABLE IF NOT EXISTS notices (
    text TEXT NOT NULL UNIQUE,
    agent TEXT,
    kind TEXT NOT NULL,
    id INTEGER PRIMARY KEY
);

-- Each version of a user's files, as it entered.
CREATE TABLE IF NOT EXISTS files (
    digest TEXT NOT NULL,
    name TEXT NOT NULL,
    executable INTEGER NOT NULL,
    content BLOB,
    PRIMARY KEY (digest, name)
);

-- What perfect play makes of a position, keyed by the game's spec and the moves that lead to it.
CREATE TABLE IF NOT EXISTS grades (
    game TEXT NOT NULL,
    position TEXT NOT NULL,
    grade TEXT NOT NULL,
    PRIMARY KEY (game, position)
) WITHOUT ROWID;

CREATE VIEW moves AS
SELECT
    games.id AS game_id,
    json_array_length(opening) + entry.key + 1 AS ply,
    CASE substr(sides, json_array_length(opening) + entry.key + 1, 1)
        WHEN 'X' THEN first ELSE second
    END AS agent,
    json_extract(entry.value, '$.move') AS move,
    json_extract(entry.value, '$.seconds') AS seconds,
    json_extract(entry.value, '$.cpu_seconds') AS cpu_seconds,
    json_extract(entry.value, '$.memory_bytes') AS memory_bytes,
    json_extract(entry.value, '$.search.value') AS value,
    json_extract(entry.value, '$.search.path') AS path,
    json_extract(entry.value, '$.search.depth') AS depth,
    json_extract(entry.value, '$.search.nodes_visited') AS nodes_visited,
    json_extract(entry.value, '$.search.nodes_generated') AS nodes_generated,
    json_extract(entry.value, '$.search.nodes_expanded') AS nodes_expanded,
    json_extract(entry.value, '$.search') AS search,
    substr(sides, json_array_length(opening) + entry.key + 1, 1) AS side
FROM games JOIN logs ON logs.game_id = games.id, json_each(logs.log) AS entry;
