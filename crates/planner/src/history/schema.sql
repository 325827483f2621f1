CREATE TABLE runs (
  number INTEGER PRIMARY KEY,
  started INTEGER NOT NULL,
  micros INTEGER NOT NULL,
  engine TEXT NOT NULL,
  peak_memory INTEGER NOT NULL,
  failure TEXT,
  steps INTEGER NOT NULL
);

CREATE TABLE steps (
  run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  position INTEGER NOT NULL,
  activity TEXT NOT NULL,
  name TEXT NOT NULL,
  engine TEXT NOT NULL,
  workers INTEGER,
  rows_in INTEGER,
  rows_out INTEGER,
  bytes INTEGER,
  micros INTEGER NOT NULL,
  peak_memory INTEGER,
  failure TEXT,
  fingerprint INTEGER NOT NULL,
  PRIMARY KEY (run, position)
) WITHOUT ROWID;

-- What editors show: each statement's figures as JSON, from the latest run that reached it.
CREATE TABLE latest (
  kind TEXT NOT NULL,
  name TEXT NOT NULL,
  run INTEGER NOT NULL,
  report TEXT NOT NULL,
  PRIMARY KEY (kind, name)
) WITHOUT ROWID;
