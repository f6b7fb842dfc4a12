-- Times are seconds since 1970. Columns that hold JSON say so.

CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE people (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    role TEXT NOT NULL DEFAULT '',
    site TEXT NOT NULL DEFAULT ''
);

-- Browser sessions, which expire, and API keys, which do not. Only a token's hash is kept.
CREATE TABLE tokens (
    hash TEXT PRIMARY KEY,
    person TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    identity TEXT NOT NULL, -- JSON
    made REAL NOT NULL,
    expires REAL
);

CREATE TABLE documents (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    path BLOB UNIQUE, -- of a watched file; null for an upload
    place TEXT NOT NULL, -- its path below the watched folder, or the name that it was uploaded with
    version INTEGER REFERENCES versions,
    readable INTEGER REFERENCES versions, -- the latest version that could be read
    title TEXT NOT NULL DEFAULT '', -- of that version
    supersedes TEXT NOT NULL DEFAULT '[]', -- JSON: the older editions, by that version's text
    problem TEXT, -- why the file could not be opened
    missing INTEGER NOT NULL DEFAULT 0,
    deleted INTEGER NOT NULL DEFAULT 0, -- it is missing, and its copies are gone too
    retired INTEGER NOT NULL DEFAULT 0,
    edition TEXT NOT NULL DEFAULT '',
    labelled INTEGER REFERENCES versions, -- the version that was given that edition
    effective TEXT,
    replaces INTEGER REFERENCES documents,
    sites TEXT NOT NULL DEFAULT '[]', -- JSON
    roles TEXT NOT NULL DEFAULT '[]', -- JSON
    readers TEXT NOT NULL DEFAULT '[]' -- JSON
);

-- Each content that a document has had. The file is files/DIGEST.SUFFIX.
CREATE TABLE versions (
    id INTEGER PRIMARY KEY,
    document INTEGER NOT NULL REFERENCES documents,
    digest TEXT NOT NULL,
    suffix TEXT NOT NULL,
    added REAL NOT NULL,
    follows INTEGER REFERENCES versions,
    UNIQUE (document, digest)
);

CREATE TABLE comparisons (
    old INTEGER NOT NULL REFERENCES versions,
    new INTEGER NOT NULL REFERENCES versions,
    changes TEXT NOT NULL, -- JSON
    PRIMARY KEY (old, new)
);

-- A question with what the person was told, or a later reply from the owner.
CREATE TABLE turns (
    id TEXT PRIMARY KEY,
    conversation TEXT NOT NULL,
    person TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    on_behalf TEXT NOT NULL DEFAULT '', -- the user that a program named
    channel TEXT NOT NULL, -- page, api or reply
    asked REAL NOT NULL,
    message TEXT NOT NULL,
    audience TEXT NOT NULL, -- JSON: the asker's role, site and groups
    question TEXT NOT NULL, -- the message, completed if it is a follow-up
    wording TEXT NOT NULL, -- the question without case and punctuation
    outcome TEXT, -- null until it is answered
    told TEXT, -- JSON
    draft TEXT, -- JSON: the model's answer, if the threshold held it back
    setup TEXT, -- the model and prompts that answered
    eligible INTEGER NOT NULL DEFAULT 0,
    rating INTEGER,
    comment TEXT NOT NULL DEFAULT '',
    sent INTEGER NOT NULL DEFAULT 0,
    settled INTEGER NOT NULL DEFAULT 0,
    unseen INTEGER NOT NULL DEFAULT 0,
    correct INTEGER, -- the owner's label
    drawn REAL, -- when it was drawn for the fair sample
    retrieval REAL,
    waiting INTEGER AS (NOT settled AND outcome IS NOT NULL AND
        (sent OR rating IS 0 OR correct IS 0 OR outcome IN ('unsure', 'warning', 'not_found')))
);
CREATE INDEX turns_by_conversation ON turns (conversation, asked);
CREATE INDEX turns_by_person ON turns (person, asked);
CREATE INDEX turns_by_time ON turns (asked);
CREATE INDEX turns_for_the_owner ON turns (wording) WHERE waiting;
CREATE INDEX turns_by_wording ON turns (wording);

CREATE TABLE approvals (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    turn TEXT NOT NULL REFERENCES turns ON DELETE CASCADE,
    wording TEXT NOT NULL,
    audience TEXT NOT NULL, -- JSON
    everyone INTEGER NOT NULL, -- it holds for every role and site
    told TEXT NOT NULL, -- JSON
    made REAL NOT NULL,
    owner TEXT REFERENCES people ON DELETE SET NULL
);
CREATE INDEX approvals_by_wording ON approvals (wording);

CREATE TABLE calibrations (
    made REAL NOT NULL,
    setup TEXT NOT NULL,
    risk REAL NOT NULL,
    signal TEXT, -- null where the owner turned the threshold off
    threshold REAL,
    sample INTEGER NOT NULL,
    accepted INTEGER NOT NULL,
    wrong INTEGER NOT NULL
);
