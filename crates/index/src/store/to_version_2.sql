-- Of a pair's hypotheses, that of the highest rank stands. The rank is the place of its log, or the match's id in a game
-- that goes by ids, as all did in the time of version 1.
ALTER TABLE hypotheses ADD COLUMN rank INTEGER NOT NULL DEFAULT 0;
UPDATE hypotheses SET rank = id;
CREATE INDEX hypotheses_by_rank ON hypotheses (game, player, rival, rank);

-- `board` is the position that a match has got to. It is empty while its logs make no line of play.
UPDATE matches SET boards = iif(length(boards) = 24 * (length(line) + 1), substr(boards, -24), x'');
ALTER TABLE matches RENAME COLUMN boards TO board;

PRAGMA user_version = 2;
