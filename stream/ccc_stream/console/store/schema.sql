-- Times are seconds since 1970, and days are days since then.

-- The record that stands for each comment, withdrawals included.
CREATE TABLE standing (
    comment_id TEXT PRIMARY KEY,
    decision_id TEXT NOT NULL,
    revision INTEGER,
    route TEXT NOT NULL,
    reason TEXT NOT NULL,
    heard_at REAL NOT NULL
) WITHOUT ROWID;

-- Every post, allowed ones too, in as few bytes as will find it and place it in its thread.
-- `thread`, `link`, `native_id` and `wording` are hashes, and `heat` is in hundredths.
CREATE TABLE posts (
    id INTEGER PRIMARY KEY,
    comment_id TEXT NOT NULL UNIQUE,
    thread INTEGER,
    parent_id TEXT,
    id_scope TEXT, -- Only if its id begins with it.
    author INTEGER,
    link INTEGER,
    native_id INTEGER,
    community TEXT,
    wording INTEGER,
    heat INTEGER,
    written_at INTEGER,
    decided_at REAL NOT NULL,
    is_erased INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX posts_by_place ON posts (thread, parent_id, written_at);
CREATE INDEX posts_by_author ON posts (author) WHERE author NOTNULL;
CREATE INDEX posts_by_link ON posts (link) WHERE link NOTNULL;
CREATE INDEX posts_by_native_id ON posts (native_id) WHERE native_id NOTNULL;

-- `spelling` is a hash of the name in lower case. The padding is explained under `items`.
CREATE TABLE authors (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    spelling INTEGER NOT NULL,
    padding BLOB NOT NULL DEFAULT (zeroblob(1024)),
    name TEXT NOT NULL
);
CREATE INDEX authors_by_spelling ON authors (spelling);

-- Allowed posts that a moderator has asked for. Those with no `sent_at` are an outbox.
CREATE TABLE recalls (
    comment_id TEXT PRIMARY KEY,
    asked_at REAL NOT NULL,
    sent_at REAL
) WITHOUT ROWID;

-- Items that no filter tells apart share a lane, so no page has to count or sort the queue.
CREATE TABLE lanes (
    id INTEGER PRIMARY KEY,
    route TEXT NOT NULL,
    reason TEXT NOT NULL,
    community TEXT NOT NULL,
    attributes TEXT NOT NULL,
    depth INTEGER NOT NULL DEFAULT 0,
    language TEXT NOT NULL DEFAULT '',
    UNIQUE (community, route, reason, attributes, language)
);

-- Decisions that wait for a verdict, have one, or are open on someone's screen.
CREATE TABLE items (
    id INTEGER PRIMARY KEY,
    decision_id TEXT NOT NULL UNIQUE,
    comment_id TEXT NOT NULL,
    thread_id TEXT NOT NULL,
    author_key TEXT,
    lane INTEGER NOT NULL,
    rank REAL NOT NULL,
    decided_at REAL NOT NULL,
    flagged_at REAL NOT NULL, -- Its post's first flag that had no answer while it waited.
    text_digest TEXT NOT NULL,
    has_parent INTEGER NOT NULL,
    reports INTEGER NOT NULL,
    appeals INTEGER NOT NULL DEFAULT 0,
    pile_on TEXT,
    waiting INTEGER NOT NULL DEFAULT 0,
    -- SQLite leaves copies of a row's first page when it rebalances, even under secure_delete.
    -- A page of padding puts the text on overflow pages, which never move and are zeroed when freed.
    padding BLOB NOT NULL DEFAULT (zeroblob(1024)),
    terms TEXT NOT NULL,
    decision TEXT NOT NULL
);
CREATE INDEX items_by_comment ON items (comment_id);
CREATE INDEX items_by_thread ON items (thread_id);
CREATE INDEX items_by_author ON items (author_key) WHERE author_key NOTNULL;
CREATE INDEX items_by_pile_on ON items (pile_on) WHERE waiting AND pile_on NOTNULL;
CREATE INDEX appeals_waiting ON items (comment_id) WHERE waiting AND appeals;
CREATE INDEX queue_by_rank ON items (lane, rank) WHERE waiting;
CREATE INDEX queue_by_age ON items (lane, flagged_at) WHERE waiting;

CREATE VIRTUAL TABLE search USING fts5 (
    terms, content = items, content_rowid = id, columnsize = 0, tokenize = ascii
);

-- How the number of flagged posts that wait has changed on each day.
CREATE TABLE flow (
    day INTEGER,
    community TEXT,
    change INTEGER NOT NULL,
    PRIMARY KEY (day, community)
) WITHOUT ROWID;

CREATE TRIGGER item_added AFTER INSERT ON items BEGIN
    INSERT INTO search (rowid, terms) VALUES (new.id, new.terms);
END;
CREATE TRIGGER item_queued AFTER UPDATE OF waiting ON items WHEN new.waiting != old.waiting BEGIN
    UPDATE lanes SET depth = depth + new.waiting - old.waiting WHERE id = new.lane;
END;
CREATE TRIGGER item_removed AFTER DELETE ON items BEGIN
    UPDATE lanes SET depth = depth - 1 WHERE id = old.lane AND old.waiting;
    INSERT INTO search (search, rowid, terms) VALUES ('delete', old.id, old.terms);
END;

-- Which items carry the text of which other comments.
CREATE TABLE ancestors (
    item INTEGER REFERENCES items ON DELETE CASCADE,
    comment_id TEXT,
    author_key TEXT,
    PRIMARY KEY (item, comment_id)
) WITHOUT ROWID;
CREATE INDEX ancestors_by_comment ON ancestors (comment_id);
CREATE INDEX ancestors_by_author ON ancestors (author_key) WHERE author_key NOTNULL;

-- The newest text of allowed posts that were edited, for showing above their replies.
CREATE TABLE revised (
    comment_id TEXT NOT NULL UNIQUE,
    revision INTEGER NOT NULL,
    heard_at REAL NOT NULL,
    padding BLOB NOT NULL DEFAULT (zeroblob(1024)),
    ancestor TEXT NOT NULL
);

-- What each person was handed, and what they did. `held_until` is null once they have let go.
-- `seen` is a fingerprint of the post and its thread as they were shown.
CREATE TABLE handouts (
    person TEXT,
    comment_id TEXT,
    decision_id TEXT NOT NULL,
    seen TEXT NOT NULL,
    two_step INTEGER NOT NULL,
    handed_at REAL NOT NULL,
    held_until REAL,
    alone TEXT,
    outcome TEXT,
    verdict_id TEXT,
    acted_at REAL,
    PRIMARY KEY (person, comment_id)
) WITHOUT ROWID;
CREATE UNIQUE INDEX one_holder ON handouts (comment_id) WHERE held_until IS NOT NULL;
CREATE UNIQUE INDEX one_in_hand ON handouts (person) WHERE held_until IS NOT NULL;
CREATE INDEX last_act ON handouts (person, acted_at);
CREATE INDEX skips ON handouts (person) WHERE outcome = 'skip';

-- The flags that go with the post that a person has in hand.
CREATE TABLE exchanges (
    place INTEGER PRIMARY KEY,
    comment_id TEXT NOT NULL UNIQUE,
    person TEXT NOT NULL
);
CREATE INDEX exchanges_by_person ON exchanges (person);

-- Posts whose thread a person saw while reviewing another, and so cannot rate alone.
CREATE TABLE glimpses (
    comment_id TEXT,
    person TEXT,
    PRIMARY KEY (comment_id, person)
) WITHOUT ROWID;

-- The verdicts that were not undone. Of each post's, the last stands.
CREATE TABLE verdicts (
    number INTEGER PRIMARY KEY,
    verdict_id TEXT NOT NULL UNIQUE,
    decision_id TEXT NOT NULL,
    comment_id TEXT NOT NULL,
    text_digest TEXT NOT NULL,
    judged_at REAL NOT NULL,
    toxic INTEGER NOT NULL,
    person TEXT,
    record TEXT NOT NULL
);
CREATE INDEX verdicts_by_decision ON verdicts (decision_id);
CREATE INDEX verdicts_by_comment ON verdicts (comment_id);

-- Their sums, from which the statistics are read.
CREATE TABLE tallies (
    day INTEGER,
    community TEXT,
    moderator TEXT,
    model TEXT,
    route TEXT,
    reason TEXT,
    judged INTEGER NOT NULL,
    toxic INTEGER NOT NULL,
    upheld INTEGER NOT NULL,
    overturned INTEGER NOT NULL,
    rated_twice INTEGER NOT NULL,
    to_harmless INTEGER NOT NULL,
    to_toxic INTEGER NOT NULL,
    timed INTEGER NOT NULL,
    waited REAL NOT NULL,
    within_an_hour INTEGER NOT NULL,
    samples INTEGER NOT NULL,
    weight REAL NOT NULL,
    toxic_weight REAL NOT NULL,
    PRIMARY KEY (day, community, moderator, model, route, reason)
) WITHOUT ROWID;

-- How many allowed replies the sample stands for, whether or not it has been rated.
CREATE TABLE sampled (
    day INTEGER,
    community TEXT,
    model TEXT,
    weight REAL NOT NULL,
    PRIMARY KEY (day, community, model)
) WITHOUT ROWID;

-- Each reply's part in that sum, so that it can be taken out again.
CREATE TABLE draws (
    comment_id TEXT PRIMARY KEY,
    day INTEGER NOT NULL,
    community TEXT NOT NULL,
    model TEXT NOT NULL,
    weight REAL NOT NULL,
    is_counted INTEGER NOT NULL DEFAULT 1
) WITHOUT ROWID;

-- How many posts reached each threshold, in thousandths, and when the first of them was written.
CREATE TABLE traffic (
    day INTEGER,
    model TEXT,
    step INTEGER,
    posts INTEGER NOT NULL,
    since REAL NOT NULL,
    PRIMARY KEY (day, model, step)
) WITHOUT ROWID;

-- The decisions, verdicts and actions of each post that was ever flagged.
-- Those with an `event` are the audit. `cause` is the id that a verdict shares with its actions.
CREATE TABLE history (
    comment_id TEXT,
    ref TEXT,
    at REAL NOT NULL,
    kind TEXT NOT NULL,
    what TEXT NOT NULL,
    who TEXT,
    event TEXT,
    cause TEXT,
    replaces TEXT,
    thread_id TEXT,
    community TEXT,
    reason TEXT,
    rule TEXT,
    broken_rule TEXT,
    lock_thread INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (comment_id, ref)
) WITHOUT ROWID;
CREATE INDEX audit ON history (at) WHERE event NOTNULL;

-- A note may quote its post, and so goes with it. An appeal's reason is a note under its `ref`.
CREATE TABLE notes (
    comment_id TEXT NOT NULL,
    verdict_id TEXT NOT NULL,
    padding BLOB NOT NULL DEFAULT (zeroblob(1024)),
    note TEXT NOT NULL
);
CREATE INDEX notes_by_comment ON notes (comment_id);

-- Verdicts and retractions that have not yet been read back from their topic.
CREATE TABLE outbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    verdict_id TEXT NOT NULL UNIQUE,
    decision_id TEXT NOT NULL,
    record TEXT NOT NULL
);
