-- A released migration never changes. Times are seconds since 1970.

CREATE TABLE state (
    -- The table of the rules that `serve` last had.
    default_table INTEGER REFERENCES tables,
    recording_bytes INTEGER NOT NULL,
    -- Rises when a key may have stopped being valid, so that a running server looks again.
    revocations INTEGER NOT NULL
) STRICT;

-- A deleted account stays as a row without a name, since others' ratings rest on its results.
CREATE TABLE accounts (
    id INTEGER PRIMARY KEY,
    name TEXT,
    lowercase TEXT UNIQUE,
    appearance TEXT UNIQUE,
    kind TEXT NOT NULL,
    owner INTEGER REFERENCES accounts,
    key_hash BLOB UNIQUE,
    created INTEGER NOT NULL,
    suspended INTEGER NOT NULL DEFAULT 0,
    version INTEGER NOT NULL DEFAULT 1,
    start_rating REAL NOT NULL,
    anchor INTEGER NOT NULL DEFAULT 0,
    imitate INTEGER NOT NULL DEFAULT 0,
    -- In rated matches: in all, and when its imitator was last learned.
    placements INTEGER NOT NULL DEFAULT 0,
    placements_learned INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX accounts_by_owner ON accounts (owner) WHERE owner IS NOT NULL;

-- Log-in links and browsers' sessions.
CREATE TABLE tokens (
    hash BLOB PRIMARY KEY,
    account INTEGER NOT NULL REFERENCES accounts,
    is_link INTEGER NOT NULL,
    expires INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX tokens_by_account ON tokens (account, expires);

-- The latest version of each bot that the server plays.
CREATE TABLE hosted (
    account INTEGER PRIMARY KEY REFERENCES accounts,
    entered INTEGER NOT NULL,
    -- Of an imitator: what it learned from, and its held-out similarity.
    placements INTEGER,
    similarity REAL,
    typed TEXT NOT NULL,
    data BLOB
) STRICT;
-- Lists them without reading the pages that hold their models.
CREATE INDEX hosted_accounts ON hosted (account);

-- One for each set of rules.
CREATE TABLE tables (
    id INTEGER PRIMARY KEY,
    rules TEXT NOT NULL UNIQUE,
    -- The same as JSON: the preset, and what differs from it.
    settings TEXT NOT NULL,
    matches INTEGER NOT NULL DEFAULT 0,
    -- The last match that was not among hosted bots alone.
    visited INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE matches (
    id INTEGER PRIMARY KEY,
    -- Random, so that storing a result again adds nothing.
    uid INTEGER NOT NULL UNIQUE,
    rules INTEGER NOT NULL REFERENCES tables,
    ended INTEGER NOT NULL,
    duration_ms INTEGER NOT NULL,
    -- NULL once the recording is gone.
    recording_bytes INTEGER
) STRICT;
CREATE INDEX matches_recorded ON matches (id) WHERE recording_bytes IS NOT NULL;

CREATE TABLE seats (
    match INTEGER NOT NULL REFERENCES matches,
    seat INTEGER NOT NULL,
    account INTEGER NOT NULL REFERENCES accounts,
    rules INTEGER NOT NULL,
    version INTEGER NOT NULL,
    place INTEGER NOT NULL,
    ending TEXT NOT NULL,
    pieces INTEGER NOT NULL,
    lines INTEGER NOT NULL,
    attack INTEGER NOT NULL,
    score INTEGER NOT NULL,
    -- Which of the account's matches in this table it is, from 1.
    game INTEGER NOT NULL,
    -- These three follow from the places, and are what a rebuild makes again.
    rating REAL NOT NULL,
    deviation REAL NOT NULL,
    change REAL NOT NULL,
    PRIMARY KEY (match, seat)
) STRICT, WITHOUT ROWID;
CREATE INDEX seats_by_account ON seats (account, match);
-- Lets a plot pick evenly spaced points from any number of matches.
CREATE INDEX seats_by_game ON seats (account, rules, game);

-- Each account as its last match in a table left it.
CREATE TABLE ratings (
    account INTEGER NOT NULL REFERENCES accounts,
    rules INTEGER NOT NULL REFERENCES tables,
    rating REAL NOT NULL,
    deviation REAL NOT NULL,
    games INTEGER NOT NULL,
    wins INTEGER NOT NULL,
    version INTEGER NOT NULL,
    played INTEGER NOT NULL,
    -- A copy of "has a name and is not suspended", so that a rank needs only the index.
    listed INTEGER NOT NULL,
    style TEXT NOT NULL,
    PRIMARY KEY (account, rules)
) STRICT, WITHOUT ROWID;
CREATE INDEX standings ON ratings (rules, listed, rating DESC, account);

INSERT INTO state VALUES (NULL, 0, 0);
