CREATE TABLE comments (
    id         bigserial PRIMARY KEY,
    topic_id   bigint NOT NULL,
    reply_to   bigint REFERENCES comments (id),
    user_id    bigint NOT NULL,
    markdown   text NOT NULL,
    likes      integer NOT NULL DEFAULT 0,
    created_at timestamp NOT NULL DEFAULT now(),
    deleted_at timestamp
);

-- Logs the old row too, so that a like is told from an edit, and a restore from both.
ALTER TABLE comments REPLICA IDENTITY FULL;
