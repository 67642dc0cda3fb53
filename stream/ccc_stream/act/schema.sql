-- Times are seconds since 1970. Nothing here holds a post's text.

-- The record that stands for each comment, withdrawals included.
CREATE TABLE standing (
    comment_id TEXT PRIMARY KEY,
    decision_id TEXT NOT NULL,
    revision INTEGER,
    route TEXT NOT NULL,
    text_digest TEXT,
    written_at REAL,
    decided_at REAL NOT NULL,
    -- Stands for all that makes a new decision, other than an edit.
    grounds TEXT,
    -- Counts the times that it may have been edited, with the first decision since the last.
    edition INTEGER NOT NULL,
    first_decision TEXT NOT NULL,
    first_revision INTEGER,
    -- An `intake.Hold`.
    hold TEXT NOT NULL,
    heard_at REAL NOT NULL,
    reason TEXT,
    rule TEXT,
    -- Stands for its appeals, a moderator's request and its pile-on. Null with none of them.
    recalls TEXT,
    is_watched INTEGER NOT NULL
) WITHOUT ROWID;

-- How the forum knows a post, gathered from all of its records.
CREATE TABLE subjects (
    comment_id TEXT PRIMARY KEY,
    thread_id TEXT,
    native_id TEXT,
    id_scope TEXT,
    community TEXT
) WITHOUT ROWID;

-- The only place for what names a person.
CREATE TABLE names (
    comment_id TEXT NOT NULL UNIQUE,
    decided_at REAL NOT NULL,
    -- SQLite leaves copies of a row's first page when it rebalances, even under secure_delete.
    -- A page of padding puts the rest on overflow pages, which are zeroed when freed.
    padding BLOB NOT NULL DEFAULT (zeroblob(1024)),
    author TEXT,
    url TEXT
);
CREATE INDEX names_by_age ON names (decided_at);

-- Whose each judged post is, as a hash. `since` is the earliest time at which it was there.
CREATE TABLE authors (
    comment_id TEXT PRIMARY KEY,
    author_key TEXT NOT NULL,
    site TEXT NOT NULL,
    since REAL NOT NULL,
    -- A verdict's time may be after the post's erasure. A decision's is not.
    is_from_decision INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX posts_by_author ON authors (author_key, site);

CREATE TABLE erasures (
    id TEXT PRIMARY KEY,
    author_key TEXT NOT NULL,
    id_scope TEXT,
    prefixed INTEGER NOT NULL,
    before REAL NOT NULL,
    applied_at REAL NOT NULL,
    heard_at REAL NOT NULL
) WITHOUT ROWID;
CREATE INDEX erasures_by_author ON erasures (author_key);

-- The forum has taken the locks that this post's verdicts asked for up to that time.
CREATE TABLE locks (comment_id TEXT PRIMARY KEY, up_to REAL NOT NULL) WITHOUT ROWID;

-- The verdicts that have not been undone. Of those on one text, the last counts.
CREATE TABLE rulings (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    comment_id TEXT NOT NULL,
    decision_id TEXT NOT NULL,
    text_digest TEXT,
    hides INTEGER NOT NULL,
    verdict TEXT,
    UNIQUE (comment_id, decision_id)
);

-- Each post that was judged or held, and what is known of its state on the forum.
CREATE TABLE posts (
    comment_id TEXT PRIMARY KEY,
    -- Its last verdict, until an action is planned for that.
    verdict TEXT,
    -- The record that last gave cause to plan.
    source TEXT,
    -- We, a file that was lost or another `ccc act` may have hidden it, and not restored it.
    may_be_hidden INTEGER NOT NULL DEFAULT 0,
    -- The edition in which it is known to be hidden. An edit can unhide a post.
    hidden_in INTEGER,
    -- The text that it was last to be hidden for, and the decision that it was held for.
    hidden_text TEXT,
    held_for TEXT,
    last_delivered TEXT,
    -- Until it is first planned for, all that we know is what the topics say.
    is_planned INTEGER NOT NULL DEFAULT 0,
    last_published TEXT,
    was_held INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;

-- The posts to plan for.
CREATE TABLE inbox (number INTEGER PRIMARY KEY AUTOINCREMENT, comment_id TEXT NOT NULL UNIQUE);

-- `outcome` is null while it waits, which at most one action of a post does. `due_at` is on the
-- monotonic clock. `is_echoed` says that the outcome has been read back from its topic. One that waits
-- and is `unpublished` has yet to be published as failing.
CREATE TABLE actions (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    action_id TEXT NOT NULL,
    comment_id TEXT NOT NULL,
    kind TEXT NOT NULL,
    edition INTEGER NOT NULL,
    record TEXT NOT NULL,
    source TEXT NOT NULL,
    planned_at REAL NOT NULL,
    due_at REAL NOT NULL DEFAULT 0,
    -- It repeats a delivered action, in case an unanswered call has undone that.
    is_precaution INTEGER NOT NULL DEFAULT 0,
    in_flight INTEGER NOT NULL DEFAULT 0,
    failures INTEGER NOT NULL DEFAULT 0,
    refusals INTEGER NOT NULL DEFAULT 0,
    outcome TEXT,
    cause TEXT,
    unpublished INTEGER NOT NULL DEFAULT 0,
    is_echoed INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX actions_by_comment ON actions (comment_id, number);
CREATE INDEX waiting ON actions (due_at) WHERE outcome IS NULL;
CREATE INDEX unpublished ON actions (number) WHERE unpublished;

-- The last call of each kind that the forum may yet carry out, although it gave no answer.
CREATE TABLE unanswered (
    comment_id TEXT,
    kind TEXT,
    at REAL NOT NULL,
    PRIMARY KEY (comment_id, kind)
) WITHOUT ROWID;

-- Verdicts that were `read`, or `answered` by an action on the topic, so that none counts twice.
CREATE TABLE seen (
    verdict_key TEXT,
    how TEXT,
    heard_at REAL NOT NULL,
    PRIMARY KEY (verdict_key, how)
) WITHOUT ROWID;

-- At most one row: since when posts are held, so that turning that on holds no older ones.
CREATE TABLE holding (since REAL NOT NULL);
