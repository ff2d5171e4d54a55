-- Lasting facts.
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE url (id INTEGER PRIMARY KEY, url TEXT NOT NULL, variant TEXT NOT NULL, UNIQUE (url, variant));
CREATE TABLE name (folded TEXT PRIMARY KEY, path TEXT NOT NULL, owner INTEGER, wanted TEXT, seal BLOB) WITHOUT ROWID;
CREATE TABLE file (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL,
    content_type TEXT NOT NULL,
    syntax TEXT,
    size INTEGER NOT NULL,
    digest BLOB NOT NULL,
    etag TEXT,
    modified REAL,
    checked REAL NOT NULL,
    page_url TEXT,
    needs_server INTEGER NOT NULL,
    script_shell INTEGER NOT NULL,
    disk_size INTEGER,
    disk_digest BLOB,
    written_for BLOB
);
CREATE TABLE original (id INTEGER PRIMARY KEY, body BLOB NOT NULL);
CREATE TABLE links (id INTEGER PRIMARY KEY, reading TEXT NOT NULL, targets BLOB NOT NULL);
CREATE TABLE redirect (id INTEGER PRIMARY KEY, target INTEGER NOT NULL, fragment TEXT NOT NULL, is_twin INTEGER NOT NULL);

-- The current pass.
CREATE TABLE visit (
    id INTEGER PRIMARY KEY,
    state INTEGER NOT NULL,
    kind INTEGER NOT NULL,
    depth INTEGER NOT NULL,
    parent INTEGER,
    host TEXT NOT NULL,
    is_start INTEGER NOT NULL,
    redirects INTEGER NOT NULL,
    nesting INTEGER NOT NULL,
    walked INTEGER NOT NULL,
    status INTEGER,
    key TEXT NOT NULL,
    detail TEXT NOT NULL
);
CREATE INDEX queue ON visit (host, kind = 0, depth, id) WHERE state = 0;
CREATE TABLE gone (id INTEGER PRIMARY KEY, path TEXT NOT NULL, reason TEXT NOT NULL, is_pruned INTEGER NOT NULL);
