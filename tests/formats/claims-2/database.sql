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
CREATE SCHEMA truelore_claims;
CREATE SEQUENCE truelore_claims.document_numbers
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    MAXVALUE 1073741823
    CACHE 1;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE truelore_claims.documents (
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
ALTER TABLE ONLY truelore_claims.documents ALTER COLUMN title SET STATISTICS 0;
ALTER TABLE ONLY truelore_claims.documents ALTER COLUMN description SET STATISTICS 0;
CREATE TABLE truelore_claims.items (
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
CREATE TABLE truelore_claims.jobs (
    key bigint NOT NULL,
    source text,
    worker integer,
    is_done boolean
);
CREATE TABLE truelore_claims.listings (
    source text NOT NULL,
    repository text NOT NULL,
    reading text,
    authority text
);
CREATE TABLE truelore_claims.matrices (
    number integer NOT NULL,
    matrix bytea
);
ALTER TABLE ONLY truelore_claims.matrices ALTER COLUMN matrix SET STATISTICS 0;
ALTER TABLE ONLY truelore_claims.matrices ALTER COLUMN matrix SET STORAGE EXTERNAL;
CREATE TABLE truelore_claims.members (
    release integer NOT NULL,
    number integer NOT NULL
);
CREATE TABLE truelore_claims.passages (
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
ALTER TABLE ONLY truelore_claims.passages ALTER COLUMN heading SET STATISTICS 0;
ALTER TABLE ONLY truelore_claims.passages ALTER COLUMN text SET STATISTICS 0;
ALTER TABLE ONLY truelore_claims.passages ALTER COLUMN context SET STATISTICS 0;
ALTER TABLE ONLY truelore_claims.passages ALTER COLUMN prose SET STATISTICS 0;
ALTER TABLE ONLY truelore_claims.passages ALTER COLUMN code SET STATISTICS 0;
ALTER TABLE ONLY truelore_claims.passages ALTER COLUMN claims SET STATISTICS 0;
CREATE TABLE truelore_claims.postings (
    term bytea NOT NULL,
    segment integer NOT NULL,
    places bytea
);
ALTER TABLE ONLY truelore_claims.postings ALTER COLUMN term SET STATISTICS 0;
ALTER TABLE ONLY truelore_claims.postings ALTER COLUMN places SET STATISTICS 0;
ALTER TABLE ONLY truelore_claims.postings ALTER COLUMN places SET STORAGE EXTERNAL;
CREATE TABLE truelore_claims.receipts (
    run integer NOT NULL,
    "time" double precision,
    receipt text
);
CREATE TABLE truelore_claims.releases (
    release integer NOT NULL,
    previous integer,
    promoted double precision,
    details text
);
CREATE TABLE truelore_claims.sections (
    number integer,
    vector public.halfvec(384)
);
ALTER TABLE ONLY truelore_claims.sections ALTER COLUMN vector SET STATISTICS 0;
CREATE TABLE truelore_claims.segments (
    segment integer NOT NULL,
    size integer
);
ALTER TABLE truelore_claims.segments ALTER COLUMN segment ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME truelore_claims.segments_segment_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE truelore_claims.standings (
    source text NOT NULL,
    access text,
    listed double precision,
    problem text
);
CREATE TABLE truelore_claims.state (
    version integer NOT NULL,
    terms integer NOT NULL,
    live integer,
    epoch uuid DEFAULT gen_random_uuid() NOT NULL
);
CREATE TABLE truelore_claims.texts (
    number integer NOT NULL,
    text text
);
ALTER TABLE ONLY truelore_claims.texts ALTER COLUMN text SET STATISTICS 0;
CREATE TABLE truelore_claims.tombstones (
    id text NOT NULL,
    record bytea
);
CREATE TABLE truelore_claims.unembedded (
    number integer NOT NULL,
    size integer
);
CREATE TABLE truelore_claims.versions (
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
ALTER TABLE ONLY truelore_claims.versions ALTER COLUMN signature SET STATISTICS 0;
INSERT INTO truelore_claims.documents VALUES (1, 2, 1, 13, 13, 'public', 'book', '\x626f6f6b2f67756964652e6d64', '\x636865636b73756d', 'Café', '', '', 0, '', '\x0900000004000000');
INSERT INTO truelore_claims.items VALUES ('\x804b7ecb30cbee99190afc167d6bad45', 'book', '\x67756964652e6d64', '', '', '', '', 0, 1, '', '');
INSERT INTO truelore_claims.members VALUES (1, 1);
INSERT INTO truelore_claims.passages VALUES (1, 0, 'eda073cd86e233087b2ffec84823d3a5', 1, 7, 'Seeding', '# Café
## Seeding
Run:
- `cd db && make seed` [once][a]', 'Café > Seeding', 'Run:
cd db && make seed [once][a]', '', '[{"kind": "command", "text": "make seed", "name": "seed", "line": 7, "column": 13, "start": 38, "used_at": 39, "detail": "make", "folder": "db", "weak": true, "block": "`cd db && make seed` [once][a]", "at": 10, "lead": "Run:", "headings": "Caf\u00e9 > Seeding"}, {"kind": "link", "text": "\u624b\u9806.md#a", "name": "\u624b\u9806.md", "line": 12, "column": 6, "start": 90, "used_at": 49, "detail": "reference", "folder": "", "weak": false, "block": "a \"quote\", a \\ and a \u0000", "at": 21, "lead": "\udcff", "headings": "Seeding"}]');
INSERT INTO truelore_claims.passages VALUES (1, 1, '2b43cf8a13e3639707954b05f4dffc83', 9, 11, 'Other', '## Other
No claim.', 'Café > Other', 'No claim.', '', '[]');
INSERT INTO truelore_claims.postings VALUES ('\x61', 1, '\x0650000002000000');
INSERT INTO truelore_claims.postings VALUES ('\x63616665', 1, '\x000000000200000000400000020000000080000002000000');
INSERT INTO truelore_claims.postings VALUES ('\x6364', 1, '\x0150000002000000');
INSERT INTO truelore_claims.postings VALUES ('\x636c61696d', 1, '\x0190000002000000');
INSERT INTO truelore_claims.postings VALUES ('\x6462', 1, '\x0250000002000000');
INSERT INTO truelore_claims.postings VALUES ('\x67756964', 1, '\x0010000002000000');
INSERT INTO truelore_claims.postings VALUES ('\x6d616b65', 1, '\x0350000002000000');
INSERT INTO truelore_claims.postings VALUES ('\x6e6f', 1, '\x0090000002000000');
INSERT INTO truelore_claims.postings VALUES ('\x6f6e63', 1, '\x0550000002000000');
INSERT INTO truelore_claims.postings VALUES ('\x6f74686572', 1, '\x02100000020000000180000002000000');
INSERT INTO truelore_claims.postings VALUES ('\x72756e', 1, '\x0050000002000000');
INSERT INTO truelore_claims.postings VALUES ('\x73656564', 1, '\x011000000200000001400000020000000450000002000000');
INSERT INTO truelore_claims.receipts VALUES (1, 1798519514.2833104, '{}');
INSERT INTO truelore_claims.releases VALUES (1, NULL, 1798519514.2823896, '{"inputs": "", "known": [], "folded": [], "disputed": []}');
INSERT INTO truelore_claims.segments OVERRIDING SYSTEM VALUE VALUES (1, 2);
INSERT INTO truelore_claims.state VALUES (2, 1, 1, '5eda3fd9-a995-4440-9af0-31f4ad12e566');
INSERT INTO truelore_claims.texts VALUES (1, '# Café
## Seeding
Run:
- `cd db && make seed` [once][a]
## Other
No claim.
');
INSERT INTO truelore_claims.unembedded VALUES (1, 2);
INSERT INTO truelore_claims.versions VALUES (1, '\x67756964652e6d64', 'place', 'checksum', 'markdown/1', 1, 2, '0968e9f01ab6e479705d310b3c1b3bc7', '\x01352dcb4a2aef97812833dd7f318a62d5', '');
SELECT pg_catalog.setval('truelore_claims.document_numbers', 1, true);
SELECT pg_catalog.setval('truelore_claims.segments_segment_seq', 1, true);
ALTER TABLE ONLY truelore_claims.documents
    ADD CONSTRAINT documents_pkey PRIMARY KEY (number);
ALTER TABLE ONLY truelore_claims.items
    ADD CONSTRAINT items_pkey PRIMARY KEY (key);
ALTER TABLE ONLY truelore_claims.jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (key);
ALTER TABLE ONLY truelore_claims.listings
    ADD CONSTRAINT listings_pkey PRIMARY KEY (source, repository);
ALTER TABLE ONLY truelore_claims.matrices
    ADD CONSTRAINT matrices_pkey PRIMARY KEY (number);
ALTER TABLE ONLY truelore_claims.members
    ADD CONSTRAINT members_pkey PRIMARY KEY (release, number);
ALTER TABLE ONLY truelore_claims.passages
    ADD CONSTRAINT passages_pkey PRIMARY KEY (number, place);
ALTER TABLE ONLY truelore_claims.postings
    ADD CONSTRAINT postings_pkey PRIMARY KEY (term, segment);
ALTER TABLE ONLY truelore_claims.receipts
    ADD CONSTRAINT receipts_pkey PRIMARY KEY (run);
ALTER TABLE ONLY truelore_claims.releases
    ADD CONSTRAINT releases_pkey PRIMARY KEY (release);
ALTER TABLE ONLY truelore_claims.segments
    ADD CONSTRAINT segments_pkey PRIMARY KEY (segment);
ALTER TABLE ONLY truelore_claims.standings
    ADD CONSTRAINT standings_pkey PRIMARY KEY (source);
ALTER TABLE ONLY truelore_claims.texts
    ADD CONSTRAINT texts_pkey PRIMARY KEY (number);
ALTER TABLE ONLY truelore_claims.tombstones
    ADD CONSTRAINT tombstones_pkey PRIMARY KEY (id);
ALTER TABLE ONLY truelore_claims.unembedded
    ADD CONSTRAINT unembedded_pkey PRIMARY KEY (number);
ALTER TABLE ONLY truelore_claims.versions
    ADD CONSTRAINT versions_pkey PRIMARY KEY (number);
CREATE INDEX documents_path_idx ON truelore_claims.documents USING hash (path);
CREATE INDEX documents_segment_idx ON truelore_claims.documents USING btree (segment);
CREATE INDEX items_document_idx ON truelore_claims.items USING btree (document);
CREATE INDEX items_source_idx ON truelore_claims.items USING btree (source);
CREATE INDEX sections_number_idx ON truelore_claims.sections USING btree (number);
