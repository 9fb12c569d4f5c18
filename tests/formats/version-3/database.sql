SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET transaction_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA truelore_default;
CREATE SEQUENCE truelore_default.document_numbers
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    MAXVALUE 1073741823
    CACHE 1;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE truelore_default.documents (
    number integer NOT NULL,
    size integer,
    segment integer,
    words integer,
    passage_words integer,
    access text,
    source text,
    path bytea,
    version bytea,
    title text,
    description text,
    genre text,
    verified double precision,
    problem text,
    lengths bytea
);
ALTER TABLE ONLY truelore_default.documents ALTER COLUMN title SET STATISTICS 0;
ALTER TABLE ONLY truelore_default.documents ALTER COLUMN description SET STATISTICS 0;
CREATE TABLE truelore_default.items (
    key bytea NOT NULL,
    source text,
    name bytea,
    mark text,
    validator text,
    checksum text,
    rules text,
    checked double precision,
    document integer,
    trouble text,
    reason text
);
CREATE TABLE truelore_default.jobs (
    key bigint NOT NULL,
    source text,
    worker integer,
    is_done boolean
);
CREATE TABLE truelore_default.listings (
    source text NOT NULL,
    repository text NOT NULL,
    reading text,
    authority text
);
CREATE TABLE truelore_default.matrices (
    number integer NOT NULL,
    matrix bytea
);
ALTER TABLE ONLY truelore_default.matrices ALTER COLUMN matrix SET STATISTICS 0;
ALTER TABLE ONLY truelore_default.matrices ALTER COLUMN matrix SET STORAGE EXTERNAL;
CREATE TABLE truelore_default.members (
    release integer NOT NULL,
    number integer NOT NULL
);
CREATE TABLE truelore_default.passages (
    number integer NOT NULL,
    place integer NOT NULL,
    id text,
    line integer,
    end_line integer,
    heading text,
    text text,
    context text,
    prose text,
    code text,
    claims text
);
ALTER TABLE ONLY truelore_default.passages ALTER COLUMN heading SET STATISTICS 0;
ALTER TABLE ONLY truelore_default.passages ALTER COLUMN text SET STATISTICS 0;
ALTER TABLE ONLY truelore_default.passages ALTER COLUMN context SET STATISTICS 0;
ALTER TABLE ONLY truelore_default.passages ALTER COLUMN prose SET STATISTICS 0;
ALTER TABLE ONLY truelore_default.passages ALTER COLUMN code SET STATISTICS 0;
ALTER TABLE ONLY truelore_default.passages ALTER COLUMN claims SET STATISTICS 0;
CREATE TABLE truelore_default.postings (
    term bytea NOT NULL,
    segment integer NOT NULL,
    places bytea
);
ALTER TABLE ONLY truelore_default.postings ALTER COLUMN term SET STATISTICS 0;
ALTER TABLE ONLY truelore_default.postings ALTER COLUMN places SET STATISTICS 0;
ALTER TABLE ONLY truelore_default.postings ALTER COLUMN places SET STORAGE EXTERNAL;
CREATE TABLE truelore_default.receipts (
    run integer NOT NULL,
    "time" double precision,
    receipt text
);
CREATE TABLE truelore_default.releases (
    release integer NOT NULL,
    previous integer,
    promoted double precision,
    details text
);
CREATE TABLE truelore_default.sections (
    number integer,
    vector public.halfvec(384)
);
ALTER TABLE ONLY truelore_default.sections ALTER COLUMN vector SET STATISTICS 0;
CREATE TABLE truelore_default.segments (
    segment integer NOT NULL,
    size integer
);
ALTER TABLE truelore_default.segments ALTER COLUMN segment ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME truelore_default.segments_segment_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE truelore_default.standings (
    source text NOT NULL,
    access text,
    listed double precision,
    problem text
);
CREATE TABLE truelore_default.state (
    version integer NOT NULL,
    terms integer NOT NULL,
    live integer,
    epoch uuid DEFAULT gen_random_uuid() NOT NULL
);
CREATE TABLE truelore_default.texts (
    number integer NOT NULL,
    text text
);
ALTER TABLE ONLY truelore_default.texts ALTER COLUMN text SET STATISTICS 0;
CREATE TABLE truelore_default.tombstones (
    id text NOT NULL,
    record bytea
);
CREATE TABLE truelore_default.unembedded (
    number integer NOT NULL,
    size integer
);
CREATE TABLE truelore_default.versions (
    number integer NOT NULL,
    name bytea,
    place text,
    checksum text,
    parser text,
    fetched double precision,
    checked double precision,
    digest text,
    signature bytea,
    tombstones text
);
ALTER TABLE ONLY truelore_default.versions ALTER COLUMN signature SET STATISTICS 0;
CREATE TABLE truelore_default.workers (
    worker integer NOT NULL,
    seen timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    is_building boolean DEFAULT false NOT NULL,
    sources text[] DEFAULT '{}'::text[] NOT NULL,
    documents integer[] DEFAULT '{}'::integer[] NOT NULL
);
ALTER TABLE truelore_default.workers ALTER COLUMN worker ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME truelore_default.workers_worker_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
    CYCLE
);
INSERT INTO truelore_default.documents VALUES (1, 1, 1, 13, 12, 'public', 'handbook', '\x68616e64626f6f6b2f726566756e64732e6d64', '\x30656635396235393963313734316535346332633434366130353730353030376630393835393239613966613965383832653864666134653437336633663038', 'Refunds', '', '', 0, '', '\x0c000000');
INSERT INTO truelore_default.items VALUES ('\x9b12960d25ea3f3cf078495ee43a0689', 'handbook', '\x6c61756e63682e6d64', '71 1798678663298016136 1798678663298016136', '', '75d418b48d91a007bad8bde7cc25f06f5ace179b4eface3f1b5c4ff59c4ced30', '58666212ea2e4a0', 1798678664.7337067, NULL, 'retracted', 'its text was retracted');
INSERT INTO truelore_default.items VALUES ('\xa84a136fd79d1879d31c53134626abc6', 'handbook', '\x726566756e64732e6d64', '72 1798678663297934174 1798678663297934174', '', '0ef59b599c1741e54c2c446a05705007f0985929a9fa9e882e8dfa4e473f3f08', '58666212ea2e4a0', 1798678664.7335703, 1, '', '');
INSERT INTO truelore_default.listings VALUES ('handbook', 'example.invalid/shop', '3d9a156a37ed8f67c19b28e0bab0ec55', 'reference');
INSERT INTO truelore_default.members VALUES (1, 1);
INSERT INTO truelore_default.members VALUES (2, 1);
INSERT INTO truelore_default.passages VALUES (1, 0, '17e353194e159a3a304c40450e985f15', 1, 3, 'Refunds', '# Refunds
Refunds reach the customer''s card within 5 days of approval.', 'Refunds', 'Refunds reach the customer''s card within 5 days of approval.', '', '[]');
INSERT INTO truelore_default.postings VALUES ('\x35', 1, '\x0750000002000000');
INSERT INTO truelore_default.postings VALUES ('\x617070726f76', 1, '\x0a50000002000000');
INSERT INTO truelore_default.postings VALUES ('\x63617264', 1, '\x0550000002000000');
INSERT INTO truelore_default.postings VALUES ('\x637573746f6d', 1, '\x0350000002000000');
INSERT INTO truelore_default.postings VALUES ('\x646169', 1, '\x0850000002000000');
INSERT INTO truelore_default.postings VALUES ('\x6f66', 1, '\x0950000002000000');
INSERT INTO truelore_default.postings VALUES ('\x7265616368', 1, '\x0150000002000000');
INSERT INTO truelore_default.postings VALUES ('\x726566756e64', 1, '\x0000000002000000001000000200000000400000020000000050000002000000');
INSERT INTO truelore_default.postings VALUES ('\x73', 1, '\x0450000002000000');
INSERT INTO truelore_default.postings VALUES ('\x746865', 1, '\x0250000002000000');
INSERT INTO truelore_default.postings VALUES ('\x77697468696e', 1, '\x0650000002000000');
INSERT INTO truelore_default.receipts VALUES (1, 1798678664.757814, '{"version":1,"kind":"refresh","started":"2026-12-31T00:57:44Z","seconds":0.03,"decision":"promoted","reason":"it passed all five gates","release":1,"gates":[{"name":"provenance","passed":true,"detail":"all 2 from approved sources","faults":[]},{"name":"freshness","passed":true,"detail":"required sources are within their maximum age; tombstones: 0","faults":[]},{"name":"retrieval","passed":true,"detail":"2 of 2 documents passed probes derived from the corpus; there is no question set","faults":[]},{"name":"leakage","passed":true,"detail":"no secret, personal data or retracted text","faults":[]},{"name":"promotion","passed":true,"detail":"the switch was rehearsed; it is the first release","faults":[]}],"changes":{"added":["handbook/launch.md","handbook/refunds.md"],"changed":[],"removed":[]},"escalations":[],"versions":{"truelore":"0.1.0","parsers":["docx/1","html/1","markdown/1","pdf/1","text/1"],"index":"passages/1 terms/1","model":null},"quarantined":[],"failures":[],"carried":[],"counts":{"fetched":2,"parsed":2,"retried":0,"purged":0},"tombstones":[],"notices":[],"documents":[{"path":"handbook/refunds.md","source":"handbook","access":"public","checksum":"0ef59b599c1741e54c2c446a05705007f0985929a9fa9e882e8dfa4e473f3f08","parser":"markdown/1","fetched":"2026-12-31T00:57:44Z"},{"path":"handbook/launch.md","source":"handbook","access":"public","checksum":"75d418b48d91a007bad8bde7cc25f06f5ace179b4eface3f1b5c4ff59c4ced30","parser":"markdown/1","fetched":"2026-12-31T00:57:44Z"}],"folded":[],"previous":null}');
INSERT INTO truelore_default.receipts VALUES (2, 1798678664.9330883, '{"version":1,"kind":"refresh","started":"2026-12-31T00:57:44Z","seconds":0.028,"decision":"promoted","reason":"it passed all five gates","release":2,"gates":[{"name":"provenance","passed":true,"detail":"all 1 from approved sources","faults":[]},{"name":"freshness","passed":true,"detail":"required sources are within their maximum age; tombstones: 1","faults":[]},{"name":"retrieval","passed":true,"detail":"1 of 1 documents passed probes derived from the corpus; there is no question set","faults":[]},{"name":"leakage","passed":true,"detail":"no secret, personal data or retracted text","faults":[]},{"name":"promotion","passed":true,"detail":"the switch was rehearsed; release 1 stays for a rollback","faults":[]}],"changes":{"added":[],"changed":[],"removed":[]},"escalations":[],"versions":{"truelore":"0.1.0","parsers":["docx/1","html/1","markdown/1","pdf/1","text/1"],"index":"passages/1 terms/1","model":null},"quarantined":[{"path":"handbook/launch.md","kind":"retracted","reason":"its text was retracted","kept":false}],"failures":[],"carried":[],"counts":{"fetched":1,"parsed":1,"retried":0,"purged":0},"tombstones":["174175e21be37a6a"],"notices":[],"documents":[],"folded":[],"previous":1}');
INSERT INTO truelore_default.releases VALUES (1, NULL, 1798678664.7577636, '{"inputs": "83ae580e90c25373a58b08c3b5ee705e", "known": [], "folded": [], "disputed": []}');
INSERT INTO truelore_default.releases VALUES (2, 1, 1798678664.933028, '{"inputs": "2cbd3543c2539a3a4ac92b0fa303874d", "known": [], "folded": [], "disputed": []}');
INSERT INTO truelore_default.segments OVERRIDING SYSTEM VALUE VALUES (1, 1);
INSERT INTO truelore_default.standings VALUES ('handbook', 'public', 1798678664.905035, '');
INSERT INTO truelore_default.state VALUES (3, 1, 2, 'd8d2a13b-71ef-4bfb-b398-8829ddc6eaf4');
INSERT INTO truelore_default.texts VALUES (1, '# Refunds
Refunds reach the customer''s card within 5 days of approval.
');
INSERT INTO truelore_default.tombstones VALUES ('174175e21be37a6a', '\x7b0a20202276657273696f6e223a20312c0a2020226964223a202231373431373565323162653337613661222c0a2020226d61726b73223a205b0a202020202235372d3432322d3864313531663262373430613731303838313035220a20205d0a7d0a');
INSERT INTO truelore_default.unembedded VALUES (1, 1);
INSERT INTO truelore_default.versions VALUES (1, '\x726566756e64732e6d64', '58666212ee76cc39', '0ef59b599c1741e54c2c446a05705007f0985929a9fa9e882e8dfa4e473f3f08', 'markdown/1', 1798678664.7335703, 1798678664.7335703, '17d93f118fddc9f1cbabe7dd7a30e7da', '\x014605bd94fb721c736bf06c29008022fc', '5dc181cb09be705529899e974713c64a');
SELECT pg_catalog.setval('truelore_default.document_numbers', 1, true);
SELECT pg_catalog.setval('truelore_default.segments_segment_seq', 1, true);
SELECT pg_catalog.setval('truelore_default.workers_worker_seq', 1, true);
ALTER TABLE ONLY truelore_default.documents
    ADD CONSTRAINT documents_pkey PRIMARY KEY (number);
ALTER TABLE ONLY truelore_default.items
    ADD CONSTRAINT items_pkey PRIMARY KEY (key);
ALTER TABLE ONLY truelore_default.jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (key);
ALTER TABLE ONLY truelore_default.listings
    ADD CONSTRAINT listings_pkey PRIMARY KEY (source, repository);
ALTER TABLE ONLY truelore_default.matrices
    ADD CONSTRAINT matrices_pkey PRIMARY KEY (number);
ALTER TABLE ONLY truelore_default.members
    ADD CONSTRAINT members_pkey PRIMARY KEY (release, number);
ALTER TABLE ONLY truelore_default.passages
    ADD CONSTRAINT passages_pkey PRIMARY KEY (number, place);
ALTER TABLE ONLY truelore_default.postings
    ADD CONSTRAINT postings_pkey PRIMARY KEY (term, segment);
ALTER TABLE ONLY truelore_default.receipts
    ADD CONSTRAINT receipts_pkey PRIMARY KEY (run);
ALTER TABLE ONLY truelore_default.releases
    ADD CONSTRAINT releases_pkey PRIMARY KEY (release);
ALTER TABLE ONLY truelore_default.segments
    ADD CONSTRAINT segments_pkey PRIMARY KEY (segment);
ALTER TABLE ONLY truelore_default.standings
    ADD CONSTRAINT standings_pkey PRIMARY KEY (source);
ALTER TABLE ONLY truelore_default.texts
    ADD CONSTRAINT texts_pkey PRIMARY KEY (number);
ALTER TABLE ONLY truelore_default.tombstones
    ADD CONSTRAINT tombstones_pkey PRIMARY KEY (id);
ALTER TABLE ONLY truelore_default.unembedded
    ADD CONSTRAINT unembedded_pkey PRIMARY KEY (number);
ALTER TABLE ONLY truelore_default.versions
    ADD CONSTRAINT versions_pkey PRIMARY KEY (number);
ALTER TABLE ONLY truelore_default.workers
    ADD CONSTRAINT workers_pkey PRIMARY KEY (worker);
CREATE INDEX documents_path_idx ON truelore_default.documents USING hash (path);
CREATE INDEX documents_segment_idx ON truelore_default.documents USING btree (segment);
CREATE INDEX items_document_idx ON truelore_default.items USING btree (document);
CREATE INDEX items_source_idx ON truelore_default.items USING btree (source);
CREATE INDEX sections_number_idx ON truelore_default.sections USING btree (number);
