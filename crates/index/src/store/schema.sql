-- Version 1, which a new index starts from too.

-- `logs` is what the chain said. Every table below it is derived from it, one subject at a time.
CREATE TABLE games (game INTEGER PRIMARY KEY, address BLOB NOT NULL UNIQUE, next_block INTEGER NOT NULL);

-- The latest heads that were followed, each with `next_block` as it then stood.
CREATE TABLE marks (
    game INTEGER NOT NULL, number INTEGER NOT NULL, hash BLOB NOT NULL, next_block INTEGER NOT NULL,
    PRIMARY KEY (game, number)
) WITHOUT ROWID;

-- A place is a block's number times 2^20, plus the log's rank among the game's logs in that block.
CREATE TABLE logs (
    game INTEGER NOT NULL, place INTEGER NOT NULL, time INTEGER NOT NULL,
    subject, second_subject, topics BLOB NOT NULL, data BLOB NOT NULL,
    PRIMARY KEY (game, place)
) WITHOUT ROWID;
CREATE INDEX logs_by_subject ON logs (game, subject);
CREATE INDEX logs_by_second_subject ON logs (game, second_subject) WHERE second_subject IS NOT NULL;

-- `low` and `high` are the players in the order of their addresses. `status` is the contract's: 0 open, 1 active,
-- 2 settled, 3 cancelled. `place` is where it last changed. `boards` has the position before each move, and the last.
CREATE TABLE matches (
    game INTEGER NOT NULL, id INTEGER NOT NULL, low BLOB NOT NULL, high BLOB NOT NULL,
    status INTEGER NOT NULL, winner BLOB, rated INTEGER NOT NULL, deadline INTEGER,
    first_place INTEGER NOT NULL, place INTEGER NOT NULL, line BLOB NOT NULL, boards BLOB NOT NULL,
    UNIQUE (game, id)
);
CREATE INDEX matches_by_status ON matches (game, status, place);
CREATE INDEX matches_by_deadline ON matches (game, deadline) WHERE deadline IS NOT NULL;
CREATE INDEX matches_by_low ON matches (game, low, place) WHERE status IN (1, 2);
CREATE INDEX matches_by_high ON matches (game, high, place) WHERE status IN (1, 2);
CREATE INDEX matches_by_pair ON matches (game, low, high, place) WHERE status IN (1, 2);

-- The matches that have not been held against the contract since they last changed.
CREATE TABLE unchecked (game INTEGER NOT NULL, id INTEGER NOT NULL, PRIMARY KEY (game, id)) WITHOUT ROWID;

-- Each pair that has met, once from each side.
CREATE TABLE pairs (
    game INTEGER NOT NULL, player BLOB NOT NULL, rival BLOB NOT NULL,
    met INTEGER NOT NULL, wins INTEGER NOT NULL, losses INTEGER NOT NULL, draws INTEGER NOT NULL,
    rated_wins INTEGER NOT NULL, rated_losses INTEGER NOT NULL, rated_draws INTEGER NOT NULL,
    PRIMARY KEY (game, player, rival)
) WITHOUT ROWID;
CREATE INDEX pairs_by_depth ON pairs (game, met DESC) WHERE player < rival;

CREATE TABLE hypotheses (
    game INTEGER NOT NULL, player BLOB NOT NULL, rival BLOB NOT NULL, id INTEGER NOT NULL, hash BLOB NOT NULL,
    PRIMARY KEY (game, player, rival, id)
) WITHOUT ROWID;

CREATE TABLE profiles (
    game INTEGER NOT NULL, player BLOB NOT NULL, name TEXT, lower_name TEXT, doctrine BLOB NOT NULL,
    PRIMARY KEY (game, player)
) WITHOUT ROWID;

-- A note's log lacks its text, which is null until it has been fetched, and empty if nobody had published it.
CREATE TABLE notes (game INTEGER NOT NULL, hash BLOB NOT NULL, text TEXT, UNIQUE (game, hash));
CREATE INDEX notes_to_fetch ON notes (game) WHERE text IS NULL;

PRAGMA user_version = 1;
