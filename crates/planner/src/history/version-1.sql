-- A history as release 0.1.0 wrote it, for examples/gdp. Every later release must open it, so it never changes.
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE runs (
  number INTEGER PRIMARY KEY,
  started INTEGER NOT NULL,
  micros INTEGER NOT NULL,
  engine TEXT NOT NULL,
  peak_memory INTEGER NOT NULL,
  failure TEXT,
  steps INTEGER NOT NULL
);
INSERT INTO runs VALUES(1,1799075333312498,14026,'embedded',1025920,NULL,11);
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
INSERT INTO steps VALUES(1,0,'read','PDR','embedded',2,NULL,4383,51156,1563,1025920,NULL,1259427006);
INSERT INTO steps VALUES(1,1,'compute','PQR','embedded',2,4383,48,NULL,0,25408,NULL,1816979911);
INSERT INTO steps VALUES(1,2,'read','RGDPPC','embedded',2,NULL,48,955,78,109536,NULL,2793525171);
INSERT INTO steps VALUES(1,3,'compute','RGDP','embedded',2,96,48,NULL,22,25408,NULL,3228363621);
INSERT INTO steps VALUES(1,4,'compute','GDP','embedded',2,48,16,NULL,6826,26584,NULL,1594377727);
INSERT INTO steps VALUES(1,5,'compute','GDPT','embedded',2,16,16,NULL,60,27864,NULL,710270814);
INSERT INTO steps VALUES(1,6,'compute','PCHNG','embedded',2,32,15,NULL,38,29024,NULL,3485725876);
INSERT INTO steps VALUES(1,7,'read','PM2','embedded',2,NULL,16,223,193,108896,NULL,2413441729);
INSERT INTO steps VALUES(1,8,'compute','PM','embedded',2,16,16,NULL,2,30080,NULL,1742777042);
INSERT INTO steps VALUES(1,9,'compute','FGDP','embedded',2,47,15,NULL,6,31360,NULL,1131297122);
INSERT INTO steps VALUES(1,10,'write','FGDP','embedded',2,15,NULL,405,134,32896,NULL,0);
CREATE TABLE latest (
  kind TEXT NOT NULL,
  name TEXT NOT NULL,
  run INTEGER NOT NULL,
  report TEXT NOT NULL,
  PRIMARY KEY (kind, name)
) WITHOUT ROWID;
INSERT INTO latest VALUES('cube','FGDP',1,'{"name":"FGDP","rows":15,"no_partner":{"count":1,"first":"quarter = \"2021-Q1\""}}');
INSERT INTO latest VALUES('cube','GDP',1,'{"name":"GDP","rows":16}');
INSERT INTO latest VALUES('cube','GDPT',1,'{"name":"GDPT","rows":16}');
INSERT INTO latest VALUES('cube','PCHNG',1,'{"name":"PCHNG","rows":15,"no_partner":{"count":2,"first":"quarter = \"2021-Q1\""}}');
INSERT INTO latest VALUES('cube','PDR',1,'{"name":"PDR","rows":4383}');
INSERT INTO latest VALUES('cube','PM',1,'{"name":"PM","rows":16}');
INSERT INTO latest VALUES('cube','PM2',1,'{"name":"PM2","rows":16}');
INSERT INTO latest VALUES('cube','PQR',1,'{"name":"PQR","rows":48}');
INSERT INTO latest VALUES('cube','RGDP',1,'{"name":"RGDP","rows":48}');
INSERT INTO latest VALUES('cube','RGDPPC',1,'{"name":"RGDPPC","rows":48}');
INSERT INTO latest VALUES('step','FGDP',1,'{"activity":"compute","name":"FGDP","engine":"embedded","workers":2,"rows_in":47,"rows_out":15,"bytes":null,"micros":6,"peak_memory":31360,"failure":null,"fingerprint":1131297122}');
INSERT INTO latest VALUES('step','GDP',1,'{"activity":"compute","name":"GDP","engine":"embedded","workers":2,"rows_in":48,"rows_out":16,"bytes":null,"micros":6826,"peak_memory":26584,"failure":null,"fingerprint":1594377727}');
INSERT INTO latest VALUES('step','GDPT',1,'{"activity":"compute","name":"GDPT","engine":"embedded","workers":2,"rows_in":16,"rows_out":16,"bytes":null,"micros":60,"peak_memory":27864,"failure":null,"fingerprint":710270814}');
INSERT INTO latest VALUES('step','PCHNG',1,'{"activity":"compute","name":"PCHNG","engine":"embedded","workers":2,"rows_in":32,"rows_out":15,"bytes":null,"micros":38,"peak_memory":29024,"failure":null,"fingerprint":3485725876}');
INSERT INTO latest VALUES('step','PDR',1,'{"activity":"read","name":"PDR","engine":"embedded","workers":2,"rows_in":null,"rows_out":4383,"bytes":51156,"micros":1563,"peak_memory":1025920,"failure":null,"fingerprint":1259427006}');
INSERT INTO latest VALUES('step','PM',1,'{"activity":"compute","name":"PM","engine":"embedded","workers":2,"rows_in":16,"rows_out":16,"bytes":null,"micros":2,"peak_memory":30080,"failure":null,"fingerprint":1742777042}');
INSERT INTO latest VALUES('step','PM2',1,'{"activity":"read","name":"PM2","engine":"embedded","workers":2,"rows_in":null,"rows_out":16,"bytes":223,"micros":193,"peak_memory":108896,"failure":null,"fingerprint":2413441729}');
INSERT INTO latest VALUES('step','PQR',1,'{"activity":"compute","name":"PQR","engine":"embedded","workers":2,"rows_in":4383,"rows_out":48,"bytes":null,"micros":0,"peak_memory":25408,"failure":null,"fingerprint":1816979911}');
INSERT INTO latest VALUES('step','RGDP',1,'{"activity":"compute","name":"RGDP","engine":"embedded","workers":2,"rows_in":96,"rows_out":48,"bytes":null,"micros":22,"peak_memory":25408,"failure":null,"fingerprint":3228363621}');
INSERT INTO latest VALUES('step','RGDPPC',1,'{"activity":"read","name":"RGDPPC","engine":"embedded","workers":2,"rows_in":null,"rows_out":48,"bytes":955,"micros":78,"peak_memory":109536,"failure":null,"fingerprint":2793525171}');
COMMIT;
PRAGMA user_version = 1;
