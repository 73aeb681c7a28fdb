CREATE FUNCTION public.tally_annotations_delete() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN 
        INSERT INTO work_tallies (batch_id, user_id, on_gold, state, model_number, writer, trees, measured, words, corrections)
        SELECT batch_id, user_id, on_gold, state, model_number, pg_backend_pid(), sum(trees), sum(measured), sum(words), sum(corrections)
        FROM (SELECT tweets.batch_id AS batch_id, coalesce(old_rows.user_id, old_rows.editor_id, 0) AS user_id, old_rows.layer = 'gold' AS on_gold, old_rows.state AS state, coalesce(old_rows.model_number, 0) AS model_number, -1 * (1) AS trees, -1 * (CASE WHEN old_rows.corrections IS NULL THEN 0 ELSE 1 END) AS measured, -1 * (CASE WHEN old_rows.corrections IS NULL THEN 0 ELSE coalesce(old_rows.words, 0) END) AS words, -1 * (coalesce(old_rows.corrections, 0)) AS corrections FROM old_rows, tweets WHERE tweets.id = old_rows.tweet_id AND coalesce(old_rows.user_id, old_rows.editor_id, old_rows.corrections) IS NOT NULL) AS changes WHERE true
        GROUP BY batch_id, user_id, on_gold, state, model_number HAVING sum(trees) <> 0 OR sum(measured) <> 0 OR sum(words) <> 0 OR sum(corrections) <> 0
        ON CONFLICT (batch_id, user_id, on_gold, state, model_number, writer)
        DO UPDATE SET trees = work_tallies.trees + excluded.trees, measured = work_tallies.measured + excluded.measured, words = work_tallies.words + excluded.words, corrections = work_tallies.corrections + excluded.corrections;
     RETURN NULL; END $$;
CREATE FUNCTION public.tally_annotations_insert() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN 
        INSERT INTO work_tallies (batch_id, user_id, on_gold, state, model_number, writer, trees, measured, words, corrections)
        SELECT batch_id, user_id, on_gold, state, model_number, pg_backend_pid(), sum(trees), sum(measured), sum(words), sum(corrections)
        FROM (SELECT tweets.batch_id AS batch_id, coalesce(new_rows.user_id, new_rows.editor_id, 0) AS user_id, new_rows.layer = 'gold' AS on_gold, new_rows.state AS state, coalesce(new_rows.model_number, 0) AS model_number, 1 * (1) AS trees, 1 * (CASE WHEN new_rows.corrections IS NULL THEN 0 ELSE 1 END) AS measured, 1 * (CASE WHEN new_rows.corrections IS NULL THEN 0 ELSE coalesce(new_rows.words, 0) END) AS words, 1 * (coalesce(new_rows.corrections, 0)) AS corrections FROM new_rows, tweets WHERE tweets.id = new_rows.tweet_id AND coalesce(new_rows.user_id, new_rows.editor_id, new_rows.corrections) IS NOT NULL) AS changes WHERE true
        GROUP BY batch_id, user_id, on_gold, state, model_number HAVING sum(trees) <> 0 OR sum(measured) <> 0 OR sum(words) <> 0 OR sum(corrections) <> 0
        ON CONFLICT (batch_id, user_id, on_gold, state, model_number, writer)
        DO UPDATE SET trees = work_tallies.trees + excluded.trees, measured = work_tallies.measured + excluded.measured, words = work_tallies.words + excluded.words, corrections = work_tallies.corrections + excluded.corrections;
     RETURN NULL; END $$;
CREATE FUNCTION public.tally_annotations_update() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN 
        INSERT INTO work_tallies (batch_id, user_id, on_gold, state, model_number, writer, trees, measured, words, corrections)
        SELECT batch_id, user_id, on_gold, state, model_number, pg_backend_pid(), sum(trees), sum(measured), sum(words), sum(corrections)
        FROM (SELECT tweets.batch_id AS batch_id, coalesce(old_rows.user_id, old_rows.editor_id, 0) AS user_id, old_rows.layer = 'gold' AS on_gold, old_rows.state AS state, coalesce(old_rows.model_number, 0) AS model_number, -1 * (1) AS trees, -1 * (CASE WHEN old_rows.corrections IS NULL THEN 0 ELSE 1 END) AS measured, -1 * (CASE WHEN old_rows.corrections IS NULL THEN 0 ELSE coalesce(old_rows.words, 0) END) AS words, -1 * (coalesce(old_rows.corrections, 0)) AS corrections FROM old_rows, tweets WHERE tweets.id = old_rows.tweet_id AND coalesce(old_rows.user_id, old_rows.editor_id, old_rows.corrections) IS NOT NULL UNION ALL SELECT tweets.batch_id AS batch_id, coalesce(new_rows.user_id, new_rows.editor_id, 0) AS user_id, new_rows.layer = 'gold' AS on_gold, new_rows.state AS state, coalesce(new_rows.model_number, 0) AS model_number, 1 * (1) AS trees, 1 * (CASE WHEN new_rows.corrections IS NULL THEN 0 ELSE 1 END) AS measured, 1 * (CASE WHEN new_rows.corrections IS NULL THEN 0 ELSE coalesce(new_rows.words, 0) END) AS words, 1 * (coalesce(new_rows.corrections, 0)) AS corrections FROM new_rows, tweets WHERE tweets.id = new_rows.tweet_id AND coalesce(new_rows.user_id, new_rows.editor_id, new_rows.corrections) IS NOT NULL) AS changes WHERE true
        GROUP BY batch_id, user_id, on_gold, state, model_number HAVING sum(trees) <> 0 OR sum(measured) <> 0 OR sum(words) <> 0 OR sum(corrections) <> 0
        ON CONFLICT (batch_id, user_id, on_gold, state, model_number, writer)
        DO UPDATE SET trees = work_tallies.trees + excluded.trees, measured = work_tallies.measured + excluded.measured, words = work_tallies.words + excluded.words, corrections = work_tallies.corrections + excluded.corrections;
     RETURN NULL; END $$;
CREATE FUNCTION public.tally_assignments_delete() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN 
        INSERT INTO work_tallies (batch_id, user_id, on_gold, state, model_number, writer, trees, measured, words, corrections)
        SELECT batch_id, user_id, on_gold, state, model_number, pg_backend_pid(), sum(trees), sum(measured), sum(words), sum(corrections)
        FROM (SELECT tweets.batch_id AS batch_id, old_rows.user_id AS user_id, false AS on_gold, 'held' AS state, 0 AS model_number, -1 * (1) AS trees, -1 * (0) AS measured, -1 * (0) AS words, -1 * (0) AS corrections FROM old_rows, tweets WHERE tweets.id = old_rows.tweet_id AND true) AS changes WHERE true
        GROUP BY batch_id, user_id, on_gold, state, model_number HAVING sum(trees) <> 0 OR sum(measured) <> 0 OR sum(words) <> 0 OR sum(corrections) <> 0
        ON CONFLICT (batch_id, user_id, on_gold, state, model_number, writer)
        DO UPDATE SET trees = work_tallies.trees + excluded.trees, measured = work_tallies.measured + excluded.measured, words = work_tallies.words + excluded.words, corrections = work_tallies.corrections + excluded.corrections;
     RETURN NULL; END $$;
CREATE FUNCTION public.tally_assignments_insert() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN 
        INSERT INTO work_tallies (batch_id, user_id, on_gold, state, model_number, writer, trees, measured, words, corrections)
        SELECT batch_id, user_id, on_gold, state, model_number, pg_backend_pid(), sum(trees), sum(measured), sum(words), sum(corrections)
        FROM (SELECT tweets.batch_id AS batch_id, new_rows.user_id AS user_id, false AS on_gold, 'held' AS state, 0 AS model_number, 1 * (1) AS trees, 1 * (0) AS measured, 1 * (0) AS words, 1 * (0) AS corrections FROM new_rows, tweets WHERE tweets.id = new_rows.tweet_id AND true) AS changes WHERE true
        GROUP BY batch_id, user_id, on_gold, state, model_number HAVING sum(trees) <> 0 OR sum(measured) <> 0 OR sum(words) <> 0 OR sum(corrections) <> 0
        ON CONFLICT (batch_id, user_id, on_gold, state, model_number, writer)
        DO UPDATE SET trees = work_tallies.trees + excluded.trees, measured = work_tallies.measured + excluded.measured, words = work_tallies.words + excluded.words, corrections = work_tallies.corrections + excluded.corrections;
     RETURN NULL; END $$;
CREATE FUNCTION public.tally_assignments_update() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN 
        INSERT INTO work_tallies (batch_id, user_id, on_gold, state, model_number, writer, trees, measured, words, corrections)
        SELECT batch_id, user_id, on_gold, state, model_number, pg_backend_pid(), sum(trees), sum(measured), sum(words), sum(corrections)
        FROM (SELECT tweets.batch_id AS batch_id, old_rows.user_id AS user_id, false AS on_gold, 'held' AS state, 0 AS model_number, -1 * (1) AS trees, -1 * (0) AS measured, -1 * (0) AS words, -1 * (0) AS corrections FROM old_rows, tweets WHERE tweets.id = old_rows.tweet_id AND true UNION ALL SELECT tweets.batch_id AS batch_id, new_rows.user_id AS user_id, false AS on_gold, 'held' AS state, 0 AS model_number, 1 * (1) AS trees, 1 * (0) AS measured, 1 * (0) AS words, 1 * (0) AS corrections FROM new_rows, tweets WHERE tweets.id = new_rows.tweet_id AND true) AS changes WHERE true
        GROUP BY batch_id, user_id, on_gold, state, model_number HAVING sum(trees) <> 0 OR sum(measured) <> 0 OR sum(words) <> 0 OR sum(corrections) <> 0
        ON CONFLICT (batch_id, user_id, on_gold, state, model_number, writer)
        DO UPDATE SET trees = work_tallies.trees + excluded.trees, measured = work_tallies.measured + excluded.measured, words = work_tallies.words + excluded.words, corrections = work_tallies.corrections + excluded.corrections;
     RETURN NULL; END $$;
CREATE FUNCTION public.tally_delete() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN 
    INSERT INTO tallies (batch_id, status, writer, tweets, places) 
        SELECT batch_id, status, pg_backend_pid(), sum(n), sum(places) FROM (SELECT batch_id, status, -1 AS n, -1 * greatest(open_places, 0) AS places FROM old_rows) AS changes
        GROUP BY batch_id, status HAVING sum(n) <> 0 OR sum(places) <> 0
    
    ON CONFLICT (batch_id, status, writer)
    DO UPDATE SET tweets = tallies.tweets + excluded.tweets, places = tallies.places + excluded.places;
 RETURN NULL; END $$;
CREATE FUNCTION public.tally_insert() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN 
    INSERT INTO tallies (batch_id, status, writer, tweets, places) 
        SELECT batch_id, status, pg_backend_pid(), sum(n), sum(places) FROM (SELECT batch_id, status, 1 AS n, 1 * greatest(open_places, 0) AS places FROM new_rows) AS changes
        GROUP BY batch_id, status HAVING sum(n) <> 0 OR sum(places) <> 0
    
    ON CONFLICT (batch_id, status, writer)
    DO UPDATE SET tweets = tallies.tweets + excluded.tweets, places = tallies.places + excluded.places;
 RETURN NULL; END $$;
CREATE FUNCTION public.tally_update() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN 
    INSERT INTO tallies (batch_id, status, writer, tweets, places) 
        SELECT batch_id, status, pg_backend_pid(), sum(n), sum(places) FROM (SELECT batch_id, status, -1 AS n, -1 * greatest(open_places, 0) AS places FROM old_rows UNION ALL SELECT batch_id, status, 1 AS n, 1 * greatest(open_places, 0) AS places FROM new_rows) AS changes
        GROUP BY batch_id, status HAVING sum(n) <> 0 OR sum(places) <> 0
    
    ON CONFLICT (batch_id, status, writer)
    DO UPDATE SET tweets = tallies.tweets + excluded.tweets, places = tallies.places + excluded.places;
 RETURN NULL; END $$;
CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.annotations (
    id integer NOT NULL,
    project_id integer NOT NULL,
    tweet_id integer NOT NULL,
    layer text NOT NULL,
    user_id integer,
    state text NOT NULL,
    revision integer NOT NULL,
    flagged boolean NOT NULL,
    batch_id integer,
    note text NOT NULL,
    model_number integer,
    seconds double precision NOT NULL,
    submitted_at timestamp without time zone,
    words integer,
    corrections integer,
    blind_revision integer,
    reviewed_revision integer,
    conllu text NOT NULL,
    editor_id integer
);
CREATE SEQUENCE public.annotations_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.annotations_id_seq OWNED BY public.annotations.id;
CREATE TABLE public.api_tokens (
    id integer NOT NULL,
    user_id integer NOT NULL,
    name text NOT NULL,
    digest text NOT NULL,
    created_at timestamp without time zone NOT NULL
);
CREATE SEQUENCE public.api_tokens_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.api_tokens_id_seq OWNED BY public.api_tokens.id;
CREATE TABLE public.assignments (
    id integer NOT NULL,
    project_id integer NOT NULL,
    tweet_id integer NOT NULL,
    user_id integer NOT NULL,
    by_hand boolean NOT NULL,
    touched_at timestamp without time zone NOT NULL
);
CREATE SEQUENCE public.assignments_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.assignments_id_seq OWNED BY public.assignments.id;
CREATE TABLE public.backups (
    id integer NOT NULL,
    name text NOT NULL,
    created_at timestamp without time zone NOT NULL
);
CREATE SEQUENCE public.backups_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.backups_id_seq OWNED BY public.backups.id;
CREATE TABLE public.batches (
    id integer NOT NULL,
    project_id integer NOT NULL,
    name text NOT NULL,
    published boolean NOT NULL,
    record json,
    size integer NOT NULL,
    pseudonymised boolean NOT NULL,
    author_id integer,
    created_at timestamp without time zone NOT NULL
);
CREATE SEQUENCE public.batches_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.batches_id_seq OWNED BY public.batches.id;
CREATE TABLE public.comments (
    id integer NOT NULL,
    thread_id integer NOT NULL,
    author_id integer NOT NULL,
    operation_id text NOT NULL,
    body text NOT NULL,
    created_at timestamp without time zone NOT NULL
);
CREATE SEQUENCE public.comments_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.comments_id_seq OWNED BY public.comments.id;
CREATE TABLE public.doubts (
    id integer NOT NULL,
    tweet_id integer NOT NULL,
    packed bytea NOT NULL
);
CREATE SEQUENCE public.doubts_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.doubts_id_seq OWNED BY public.doubts.id;
CREATE TABLE public.events (
    id integer NOT NULL,
    project_id integer NOT NULL,
    author_id integer,
    message text NOT NULL,
    created_at timestamp without time zone NOT NULL
);
CREATE SEQUENCE public.events_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.events_id_seq OWNED BY public.events.id;
CREATE TABLE public.jobs (
    id integer NOT NULL,
    project_id integer NOT NULL,
    kind text NOT NULL,
    arguments json NOT NULL,
    state text NOT NULL,
    stage text NOT NULL,
    done integer NOT NULL,
    total integer NOT NULL,
    message text NOT NULL,
    curve json NOT NULL,
    attempts integer NOT NULL,
    created_at timestamp without time zone NOT NULL,
    heartbeat_at timestamp without time zone NOT NULL
);
CREATE SEQUENCE public.jobs_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.jobs_id_seq OWNED BY public.jobs.id;
CREATE TABLE public.links (
    id integer NOT NULL,
    digest text NOT NULL,
    purpose text NOT NULL,
    user_id integer,
    project_id integer,
    role text,
    expires_at timestamp without time zone NOT NULL
);
CREATE SEQUENCE public.links_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.links_id_seq OWNED BY public.links.id;
CREATE TABLE public.members (
    id integer NOT NULL,
    project_id integer NOT NULL,
    user_id integer NOT NULL,
    role text NOT NULL,
    active boolean NOT NULL
);
CREATE SEQUENCE public.members_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.members_id_seq OWNED BY public.members.id;
CREATE TABLE public.models (
    id integer NOT NULL,
    project_id integer NOT NULL,
    number integer NOT NULL,
    origin text NOT NULL,
    folder text,
    scores json NOT NULL,
    scored_on text NOT NULL,
    replaced_number integer,
    created_at timestamp without time zone NOT NULL
);
CREATE SEQUENCE public.models_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.models_id_seq OWNED BY public.models.id;
CREATE TABLE public.projects (
    id integer NOT NULL,
    name text NOT NULL,
    folded_name text NOT NULL,
    description text NOT NULL,
    language text NOT NULL,
    scheme_source text NOT NULL,
    secret text NOT NULL,
    settings json NOT NULL,
    model_number integer,
    created_at timestamp without time zone NOT NULL,
    origin_id integer,
    aids json DEFAULT '{}'::json NOT NULL
);
CREATE SEQUENCE public.projects_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.projects_id_seq OWNED BY public.projects.id;
CREATE TABLE public.releases (
    id integer NOT NULL,
    project_id integer NOT NULL,
    author_id integer,
    version text NOT NULL,
    options json NOT NULL,
    state text NOT NULL,
    job_id integer,
    key text NOT NULL,
    checksum text NOT NULL,
    trees integer NOT NULL,
    contents bytea NOT NULL,
    findings json NOT NULL,
    created_at timestamp without time zone NOT NULL
);
CREATE SEQUENCE public.releases_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.releases_id_seq OWNED BY public.releases.id;
CREATE TABLE public.removals (
    id integer NOT NULL,
    project_id integer NOT NULL,
    key bigint NOT NULL
);
CREATE SEQUENCE public.removals_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.removals_id_seq OWNED BY public.removals.id;
CREATE TABLE public.revisions (
    id integer NOT NULL,
    annotation_id integer NOT NULL,
    number integer NOT NULL,
    action text NOT NULL,
    state text NOT NULL,
    author_id integer,
    created_at timestamp without time zone NOT NULL,
    operation_id text,
    tab text,
    unlocked json,
    waivers json,
    undo_to integer,
    redo_to integer,
    conllu text NOT NULL
);
CREATE SEQUENCE public.revisions_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.revisions_id_seq OWNED BY public.revisions.id;
CREATE TABLE public.rewrite_items (
    id integer NOT NULL,
    rewrite_id integer NOT NULL,
    annotation_id integer NOT NULL,
    seen integer NOT NULL,
    state text NOT NULL
);
CREATE SEQUENCE public.rewrite_items_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.rewrite_items_id_seq OWNED BY public.rewrite_items.id;
CREATE TABLE public.rewrites (
    id integer NOT NULL,
    project_id integer NOT NULL,
    author_id integer,
    request text NOT NULL,
    state text NOT NULL,
    created_at timestamp without time zone NOT NULL
);
CREATE SEQUENCE public.rewrites_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.rewrites_id_seq OWNED BY public.rewrites.id;
CREATE TABLE public.rulings (
    id integer NOT NULL,
    project_id integer NOT NULL,
    tweet_id integer NOT NULL,
    form text NOT NULL,
    before text NOT NULL,
    after text NOT NULL,
    head_form text NOT NULL,
    upos text NOT NULL,
    deprel text NOT NULL
);
CREATE SEQUENCE public.rulings_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.rulings_id_seq OWNED BY public.rulings.id;
CREATE TABLE public.source_files (
    id integer NOT NULL,
    project_id integer NOT NULL,
    batch_id integer NOT NULL,
    name text NOT NULL,
    layer text,
    tweet_ids bytea NOT NULL
);
CREATE SEQUENCE public.source_files_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.source_files_id_seq OWNED BY public.source_files.id;
CREATE TABLE public.suspects (
    id integer NOT NULL,
    project_id integer NOT NULL,
    annotation_id integer NOT NULL,
    revision integer NOT NULL,
    word integer NOT NULL,
    score double precision NOT NULL,
    reason text NOT NULL,
    dismissed boolean NOT NULL
);
CREATE SEQUENCE public.suspects_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.suspects_id_seq OWNED BY public.suspects.id;
CREATE TABLE public.tallies (
    id integer NOT NULL,
    batch_id integer NOT NULL,
    status text NOT NULL,
    writer integer NOT NULL,
    tweets integer NOT NULL,
    places integer NOT NULL
);
CREATE SEQUENCE public.tallies_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.tallies_id_seq OWNED BY public.tallies.id;
CREATE TABLE public.threads (
    id integer NOT NULL,
    project_id integer NOT NULL,
    tweet_id integer NOT NULL,
    author_id integer NOT NULL,
    word json,
    needs_ruling boolean NOT NULL,
    resolved boolean NOT NULL
);
CREATE SEQUENCE public.threads_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.threads_id_seq OWNED BY public.threads.id;
CREATE TABLE public.ties (
    id integer NOT NULL,
    project_id integer NOT NULL,
    tweet_id integer NOT NULL,
    kind text NOT NULL,
    key text NOT NULL
);
CREATE SEQUENCE public.ties_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.ties_id_seq OWNED BY public.ties.id;
CREATE TABLE public.tweets (
    id integer NOT NULL,
    project_id integer NOT NULL,
    batch_id integer NOT NULL,
    "position" double precision NOT NULL,
    text text NOT NULL,
    source_id text,
    given text,
    text_key bigint NOT NULL,
    copy_key bigint NOT NULL,
    split text NOT NULL,
    group_id integer,
    held_back boolean NOT NULL,
    lot integer NOT NULL,
    uncertainty double precision NOT NULL,
    unaided boolean NOT NULL,
    practice boolean NOT NULL,
    status text NOT NULL,
    open_places integer NOT NULL,
    disputed boolean NOT NULL,
    kept boolean,
    scrambled double precision
);
CREATE SEQUENCE public.tweets_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.tweets_id_seq OWNED BY public.tweets.id;
CREATE TABLE public.users (
    id integer NOT NULL,
    name text NOT NULL,
    folded_name text NOT NULL,
    password_hash text,
    is_admin boolean NOT NULL,
    key text NOT NULL,
    session_key text NOT NULL,
    invited_to_id integer
);
CREATE SEQUENCE public.users_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.users_id_seq OWNED BY public.users.id;
CREATE TABLE public.work_tallies (
    id integer NOT NULL,
    on_gold boolean NOT NULL,
    state text NOT NULL,
    batch_id integer NOT NULL,
    user_id integer NOT NULL,
    model_number integer NOT NULL,
    writer integer NOT NULL,
    trees integer NOT NULL,
    measured integer NOT NULL,
    words integer NOT NULL,
    corrections integer NOT NULL
);
CREATE SEQUENCE public.work_tallies_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.work_tallies_id_seq OWNED BY public.work_tallies.id;
ALTER TABLE ONLY public.annotations ALTER COLUMN id SET DEFAULT nextval('public.annotations_id_seq'::regclass);
ALTER TABLE ONLY public.api_tokens ALTER COLUMN id SET DEFAULT nextval('public.api_tokens_id_seq'::regclass);
ALTER TABLE ONLY public.assignments ALTER COLUMN id SET DEFAULT nextval('public.assignments_id_seq'::regclass);
ALTER TABLE ONLY public.backups ALTER COLUMN id SET DEFAULT nextval('public.backups_id_seq'::regclass);
ALTER TABLE ONLY public.batches ALTER COLUMN id SET DEFAULT nextval('public.batches_id_seq'::regclass);
ALTER TABLE ONLY public.comments ALTER COLUMN id SET DEFAULT nextval('public.comments_id_seq'::regclass);
ALTER TABLE ONLY public.doubts ALTER COLUMN id SET DEFAULT nextval('public.doubts_id_seq'::regclass);
ALTER TABLE ONLY public.events ALTER COLUMN id SET DEFAULT nextval('public.events_id_seq'::regclass);
ALTER TABLE ONLY public.jobs ALTER COLUMN id SET DEFAULT nextval('public.jobs_id_seq'::regclass);
ALTER TABLE ONLY public.links ALTER COLUMN id SET DEFAULT nextval('public.links_id_seq'::regclass);
ALTER TABLE ONLY public.members ALTER COLUMN id SET DEFAULT nextval('public.members_id_seq'::regclass);
ALTER TABLE ONLY public.models ALTER COLUMN id SET DEFAULT nextval('public.models_id_seq'::regclass);
ALTER TABLE ONLY public.projects ALTER COLUMN id SET DEFAULT nextval('public.projects_id_seq'::regclass);
ALTER TABLE ONLY public.releases ALTER COLUMN id SET DEFAULT nextval('public.releases_id_seq'::regclass);
ALTER TABLE ONLY public.removals ALTER COLUMN id SET DEFAULT nextval('public.removals_id_seq'::regclass);
ALTER TABLE ONLY public.revisions ALTER COLUMN id SET DEFAULT nextval('public.revisions_id_seq'::regclass);
ALTER TABLE ONLY public.rewrite_items ALTER COLUMN id SET DEFAULT nextval('public.rewrite_items_id_seq'::regclass);
ALTER TABLE ONLY public.rewrites ALTER COLUMN id SET DEFAULT nextval('public.rewrites_id_seq'::regclass);
ALTER TABLE ONLY public.rulings ALTER COLUMN id SET DEFAULT nextval('public.rulings_id_seq'::regclass);
ALTER TABLE ONLY public.source_files ALTER COLUMN id SET DEFAULT nextval('public.source_files_id_seq'::regclass);
ALTER TABLE ONLY public.suspects ALTER COLUMN id SET DEFAULT nextval('public.suspects_id_seq'::regclass);
ALTER TABLE ONLY public.tallies ALTER COLUMN id SET DEFAULT nextval('public.tallies_id_seq'::regclass);
ALTER TABLE ONLY public.threads ALTER COLUMN id SET DEFAULT nextval('public.threads_id_seq'::regclass);
ALTER TABLE ONLY public.ties ALTER COLUMN id SET DEFAULT nextval('public.ties_id_seq'::regclass);
ALTER TABLE ONLY public.tweets ALTER COLUMN id SET DEFAULT nextval('public.tweets_id_seq'::regclass);
ALTER TABLE ONLY public.users ALTER COLUMN id SET DEFAULT nextval('public.users_id_seq'::regclass);
ALTER TABLE ONLY public.work_tallies ALTER COLUMN id SET DEFAULT nextval('public.work_tallies_id_seq'::regclass);
INSERT INTO public.alembic_version VALUES
	('0004');
INSERT INTO public.annotations VALUES
	(1, 1, 1, 'gold', NULL, 'submitted', 2, false, NULL, '', NULL, 0, '2027-01-02 12:33:31.546928', NULL, NULL, 1, NULL, '# sent_id = c22
# text = Juno spotted herons with binoculars
1	Juno	juno	NOUN	_	_	2	nsubj	_	_
2	spotted	spot	VERB	_	_	0	root	_	_
3	herons	heron	NOUN	_	_	2	obj	_	_
4	with	with	ADP	_	_	5	case	_	_
5	binoculars	binoculars	NOUN	_	_	3	nmod	_	_

', 1),
	(2, 1, 2, 'gold', NULL, 'submitted', 1, false, NULL, '', NULL, 0, '2027-01-02 12:33:31.587956', NULL, NULL, 1, NULL, '# sent_id = c06-1
# text = Mirel got soup and Dovi rice
1	Mirel	Mirel	PROPN	_	_	2	nsubj	2:nsubj	_
2	got	get	VERB	_	_	0	root	0:root	_
3	soup	soup	NOUN	_	_	2	obj	2:obj	_
4	and	and	CCONJ	_	_	5	cc	5.1:cc	_
5	Dovi	Dovi	PROPN	_	_	2	conj	5.1:nsubj	_
5.1	_	_	VERB	_	_	_	_	2:conj:and	CopyOf=2
6	rice	rice	NOUN	_	_	5	orphan	5.1:obj	_

', NULL),
	(3, 1, 3, 'gold', NULL, 'submitted', 1, false, NULL, '', NULL, 0, '2027-01-02 12:33:31.587975', NULL, NULL, 1, NULL, '# sent_id = c06-2
# text = lids upstairs
0.1	_	_	VERB	_	_	_	_	0:root	_
1	lids	lid	NOUN	_	_	0	root	0.1:obj	_
2	upstairs	upstairs	ADV	_	_	1	orphan	0.1:advmod	_

', NULL),
	(4, 1, 1, 'user:2', 2, 'submitted', 1, false, 4, '', NULL, 0, '2027-01-02 12:33:31.632683', NULL, NULL, 1, NULL, '# sent_id = c22
# text = Juno spotted herons with binoculars
1	Juno	Juno	NOUN	_	_	2	nsubj	_	_
2	spotted	spot	VERB	_	_	0	root	_	_
3	herons	heron	NOUN	_	_	2	obj	_	_
4	with	with	ADP	_	_	5	case	_	_
5	binoculars	binoculars	NOUN	_	_	3	nmod	_	_

', NULL),
	(5, 1, 1, 'model', NULL, 'draft', 1, false, NULL, '', 1, 0, NULL, NULL, NULL, NULL, NULL, '# sent_id = c22
# text = Juno spotted herons with binoculars
1	Juno	juno	PROPN	_	_	2	nsubj	_	_
2	spotted	spott	VERB	_	_	0	root	_	_
3	herons	heron	NOUN	_	_	2	obj	_	_
4	with	with	ADP	_	_	5	case	_	_
5	binoculars	binocular	NOUN	_	_	2	obl	_	_

', NULL),
	(6, 1, 2, 'model', NULL, 'draft', 1, false, NULL, '', 1, 0, NULL, NULL, NULL, NULL, NULL, '# sent_id = c06-1
# text = Mirel got soup and Dovi rice
1	Mirel	mirel	PROPN	_	_	2	nsubj	_	_
2	got	get	VERB	_	_	0	root	_	_
3	soup	soup	NOUN	_	_	2	obj	_	_
4	and	and	CCONJ	_	_	6	cc	_	_
5	Dovi	dovi	NOUN	_	_	6	compound	_	_
6	rice	rice	NOUN	_	_	3	conj	_	_

', NULL),
	(7, 1, 3, 'model', NULL, 'draft', 1, false, NULL, '', 1, 0, NULL, NULL, NULL, NULL, NULL, '# sent_id = c06-2
# text = lids upstairs
1	lids	lid	NOUN	_	_	0	root	_	_
2	upstairs	upstairs	ADV	_	_	1	advmod	_	_

', NULL),
	(8, 1, 4, 'model', NULL, 'draft', 1, false, NULL, '', 1, 0, NULL, NULL, NULL, NULL, NULL, '# sent_id = t4
# text = the library cat has a new scarf URL63072807
1	the	the	DET	_	_	3	det	_	_
2	library	library	NOUN	_	_	3	compound	_	_
3	cat	cat	NOUN	_	_	4	nsubj	_	_
4	has	have	VERB	_	_	0	root	_	_
5	a	a	DET	_	_	7	det	_	_
6	new	new	ADJ	_	_	7	amod	_	_
7	scarf	scarf	NOUN	_	_	4	obj	_	_
8	URL63072807	URL63072807	X	_	_	4	list	_	_

', NULL),
	(9, 1, 5, 'model', NULL, 'draft', 1, false, NULL, '', 1, 0, NULL, NULL, NULL, NULL, NULL, '# sent_id = t5
# text = RT @USER72360006: the library cat has a new scarf URL77410459
1	RT	rt	X	_	_	7	discourse	_	_
2	@USER72360006	@USER72360006	X	_	_	1	discourse	_	SpaceAfter=No
3	:	:	PUNCT	_	_	1	punct	_	_
4	the	the	DET	_	_	6	det	_	_
5	library	library	NOUN	_	_	6	compound	_	_
6	cat	cat	NOUN	_	_	7	nsubj	_	_
7	has	have	VERB	_	_	0	root	_	_
8	a	a	DET	_	_	10	det	_	_
9	new	new	ADJ	_	_	10	amod	_	_
10	scarf	scarf	NOUN	_	_	7	obj	_	_
11	URL77410459	URL77410459	X	_	_	7	list	_	_

', NULL),
	(10, 1, 6, 'model', NULL, 'draft', 1, false, NULL, '', 1, 0, NULL, NULL, NULL, NULL, NULL, '# sent_id = t6
# text = The library cat has a new scarf!!
1	The	the	DET	_	_	3	det	_	_
2	library	library	NOUN	_	_	3	compound	_	_
3	cat	cat	NOUN	_	_	4	nsubj	_	_
4	has	have	VERB	_	_	0	root	_	_
5	a	a	DET	_	_	7	det	_	_
6	new	new	ADJ	_	_	7	amod	_	_
7	scarf	scarf	NOUN	_	_	4	obj	_	SpaceAfter=No
8	!!	!	PUNCT	_	_	4	punct	_	_

', NULL),
	(11, 1, 7, 'model', NULL, 'draft', 1, false, NULL, '', 1, 0, NULL, NULL, NULL, NULL, NULL, '# sent_id = t7
# text = @USER72360006 who knitted it
1	@USER72360006	@user72360006	PROPN	_	_	3	vocative	_	_
2	who	who	PRON	_	_	3	nsubj	_	_
3	knitted	knitt	VERB	_	_	0	root	_	_
4	it	it	PRON	_	_	3	obj	_	_

', NULL),
	(12, 1, 8, 'model', NULL, 'draft', 1, false, NULL, '', 1, 0, NULL, NULL, NULL, NULL, NULL, '# sent_id = t8
# text = my bike chain snapped uphill
1	my	my	PRON	_	_	3	nmod:poss	_	_
2	bike	bike	NOUN	_	_	3	compound	_	_
3	chain	chain	NOUN	_	_	4	nsubj	_	_
4	snapped	snapp	VERB	_	_	0	root	_	_
5	uphill	uphill	ADV	_	_	4	advmod	_	_

', NULL),
	(13, 1, 2, 'user:3', 3, 'skipped', 2, false, NULL, 'unclear', 1, 0, NULL, NULL, NULL, NULL, NULL, '# sent_id = c06-1
# text = Mirel got soup and Dovi rice
1	Mirel	mirel	PROPN	_	_	2	nsubj	_	_
2	got	get	VERB	_	_	0	root	_	_
3	soup	soup	NOUN	_	_	2	obj	_	_
4	and	and	CCONJ	_	_	6	cc	_	_
5	Dovi	dovi	NOUN	_	_	6	compound	_	_
6	rice	rice	NOUN	_	_	3	conj	_	_

', NULL),
	(14, 1, 1, 'user:4', 4, 'draft', 2, false, NULL, '', 1, 0, NULL, NULL, NULL, NULL, NULL, '# sent_id = c22
# text = Juno spotted herons with binoculars
1	Juno	x	PROPN	_	_	2	nsubj	_	_
2	spotted	spott	VERB	_	_	0	root	_	_
3	herons	heron	NOUN	_	_	2	obj	_	_
4	with	with	ADP	_	_	5	case	_	_
5	binoculars	binocular	NOUN	_	_	2	obl	_	_

', NULL);
INSERT INTO public.assignments VALUES
	(1, 1, 1, 4, false, '2027-01-02 12:33:32.58445');
INSERT INTO public.batches VALUES
	(1, 1, '22_concurrent_edit.conllu', true, '{"options": {"layer": "gold", "split": null, "dev_percent": null, "test_percent": null, "keep_handles": false, "skip_invalid": false, "batch_name": null, "text_column": null, "id_column": null, "language": null, "romanised_percent": null, "only_scrambled": false, "drop_copies": false, "sample": null, "seed": 1}, "report": {"new": 1, "added_trees": 0, "unchanged": 0, "updated": 0, "deleted": 0, "conflicts": 0, "invalid": 0, "passed_over": {"rejected posts": 0}, "notes": [], "noted": 0}, "fixed": [], "rearranged": true}', 1, false, 1, '2027-01-02 12:33:31.537316'),
	(2, 1, '06_empty_nodes.conllu', true, '{"options": {"layer": "gold", "split": null, "dev_percent": null, "test_percent": null, "keep_handles": false, "skip_invalid": false, "batch_name": null, "text_column": null, "id_column": null, "language": null, "romanised_percent": null, "only_scrambled": false, "drop_copies": false, "sample": null, "seed": 1}, "report": {"new": 2, "added_trees": 0, "unchanged": 0, "updated": 0, "deleted": 0, "conflicts": 0, "invalid": 0, "passed_over": {"rejected posts": 0}, "notes": [], "noted": 0}, "fixed": [], "rearranged": true}', 2, false, 1, '2027-01-02 12:33:31.580265'),
	(3, 1, '25_split_leakage.jsonl', true, '{"options": {"layer": "gold", "split": null, "dev_percent": null, "test_percent": null, "keep_handles": false, "skip_invalid": false, "batch_name": null, "text_column": null, "id_column": null, "language": null, "romanised_percent": null, "only_scrambled": false, "drop_copies": false, "sample": null, "seed": 1}, "report": {"new": 5, "added_trees": 0, "unchanged": 0, "updated": 0, "deleted": 0, "conflicts": 0, "invalid": 0, "passed_over": {"rejected posts": 0}, "notes": [], "noted": 0}, "fixed": [], "rearranged": false}', 5, true, 1, '2027-01-02 12:33:31.607126'),
	(4, 1, '22_concurrent_edit.conllu (2)', true, '{"options": {"layer": "first", "split": null, "dev_percent": null, "test_percent": null, "keep_handles": false, "skip_invalid": false, "batch_name": null, "text_column": null, "id_column": null, "language": null, "romanised_percent": null, "only_scrambled": false, "drop_copies": false, "sample": null, "seed": 1}, "report": {"new": 0, "added_trees": 1, "unchanged": 0, "updated": 0, "deleted": 0, "conflicts": 0, "invalid": 0, "passed_over": {"rejected posts": 0}, "notes": [], "noted": 0}, "fixed": [], "rearranged": true}', 0, false, 1, '2027-01-02 12:33:31.62558');
INSERT INTO public.comments VALUES
	(1, 1, 1, 'c', 'why?', '2027-01-02 12:33:32.58773');
INSERT INTO public.doubts VALUES
	(1, 1, '\x78015d535d6c145514feeecc747fdaa13f5bdad265c16505ad74fd0104e2ae046acb030d6cd7421b4d83713abba5abdb9d617fea860812638c3ea0467d321a1e0c84e88b89fae04ff4056362f48128916852494c8c62022181446a14cf3933b32a6777ee39e73bdf3df79c33776636a59333a9dcc4542e954ea6f253b9d1036c4cef9e7c4880c909098c8ce5d91ddb2dd1fce444de87c7191e997a44d4d834abd1d1899cc0f99149a1e7a6f631be3fc085bc27774048fb1fdd973ac835541da7ce34b751b1c5b0ad5a91814aad31fb041b85a2e0566171c12930e078b8335b66cff251db59709d4645180b56f5498ed94e455254028e2d3b1a4d2fe88a5758b425119332ae53ab31dae4746c144a35db6954fd9a1a0bad4c7edcb2cb996ab1eca570adaa55b79a254961b9948c53cc952daf038f64359a19d7f28e91265b5eb954f346e0b79271abe22f3ab6552f2dca58a8eb4cdd2fa2d874a5f2b952b3e84fa69ca9b87eb4e4cf49fa0ab6d8c1540f39c5da53a5fabcf458acd351457fd0c26f65b16d0e0583ac16b9c54aa1b11034969973aac5d2a10afb4ed59db7c42a146578725aab3d1a65993ba15af9d5cf6c4d27b7b1417ad376dfd8964e6eb9c5bcff01891f3cd8be2b01fc9abd709b8137d4b5ecf57e606f422187cf5367133f66817edcd5fe1622ea7228d701dccc5eecfdb2fbe98cbef92480531bd6e1177526a4a11de7b2d7ba57e07d0584304db12be63006f149ccc47276a53a8cad78d61cef9d8c1dc69dd071096d789ce20a5f65d68496e2b1eed3da11f5f27dcfc4efd1e6cd387e8b9c0add8168df25bd436f1a21fdb98ea3da8dec0f3d0975429dc3bded3bd47bd1223eeeb7cc3ac6b1947d109ff61ce97c0cafc3b87d65df518c1b5db888feb0813de13c599e44b18aced41145821e1d3dffb33d4e1c0388d1d38d3e44881527dd497e842c1a8ec820e509d16fbdec5f055374c8cfe9713442e308632dcdc6b3794a29b2db31ece73129be819e1092c4663b44ab49bf28e99bc0dcce2d3774757e6df86a87f662d920e46cccfc76a0e38378df8e54b231b48190d9e1f57f01c7d6ac3e39d27f7a6b2f21975768afa5533fc7c2e7d7b5914bffeb11f537b06ca863d3b1ab8631a45ed1809583ca009faeeba0e87f85dea286cb8c282a97bd9dc0dbd006c9642c104add12469989efa80fb6de017640ebd49941c741bd0b0cb4a92183a6458d2ae6c438f83b2f222f1151c19650982cde069d3377c2c551d20f63ae0d6a75020694c6f13380a95446ec281114453cd1fe104dbb39016eed510623019af7f744d1ba754a2a4817a80bba242d5981cf28a2a7b93ea1709d22a24ee4d704a7327805f4a9acc647d4a7be56d14a2445d812adaa4b93ae8896c69b14eb4868b45787a6940b93f21e08718e553478831ba2b727ab2c3aaeb1a611b43061e346e01fa35b03ad4fce6092dacee34652ea33f1aa37d365a60725539f3ad4124324b4e9273106a4472f3d40778c2428dda4cd2f3030661874cd812fa0a2f4b2bb98c1d54507800b509d52a72c1f321d495987f8141d5768965aa49534a887019dbae66ba0e34fd9e12dcff3d0f4cdb22542103f7c1e70f73762d275de9e4aec0d930e873bc37cbd457a3cc577fa3836d2d0e9abde482f8965610fe84b269185f4167ccdeebf723c3077b141cb3fddf44a60'),
	(2, 2, '\x78015d546b6c9365147edeefeb75ed7a1963edd8ad19830cd8e41ae65a09cc8de888bbb81b90b91f5ddb8dc2d636ed5aeb05c30f546254c41f18cc4c2046e325f8830886c4083fe4979a60c4608c8140242a08248a094a40cf395fbf423ccd77def33ee739e73de77cefd7f1d56da1f1e6fe81d1fee6b650f3e0687ff7081b639b871e156068401c5d3d83bcedd92cdec1a181c112bc85e1aed16db2f48cf1d2dd3dd02ff060d790d0fb47fb181f367121f7f68f0869787b5ff304d7904da7e79896c9a76262c4a2b90403a95c7e72271bf184e0d17861361d67206de0e9c919de454b682c3d9b49e753c2988d6677b12f964e498a94c9894944be683833b28b1762928849e14c3a9763b4c8e9d8882773b1743e5baa293f5bce54f2476333e16c62c648918966a373d16252524433948c534ccd448d0e0c52345f0c67a2c631d264793793cc192328b512ce64655f48c7a273c9828c85ba0ecf958a48143352f954b298284d66269cca94bcc9d29ca42f3324664e753a9dc83d9d9cdb213d26e6e8a84469d0c22f6789c5d8650e329be01653f1fcacd958782a9d4d24a753bc4f67333ba262c513323c39addc1e8d72863ba15af9d58faf6f0b75b041eb6ad3e8680bad2d61a6b9ae53fc131315875a801391ea9676f5b3af337031b2b309d814fa0ccfdbb656da973ed3301f01d65b2f058b2d6feb3b5d2b433f350247db57442c95f1e08d259756fcee04fa22e3c1ddf56fb507227feabe25c0e9878e3a7d8e4f573661c457177eae6a95dabe60317cea84ab017db5eb1b5ef6be1898747d1ff9c33d661db39e750ffb37b59cf40cd8deb31e50fb7140edd2abb42b9110262bf6da1b7156fd1a7a765104eb342b2ce8b728bcefaa811b05d764cd61d5e43c5dff95c7a1e9ea1d6da3ef6a64afe31006f165705abbe6bddc79caf55bcd29ff367ddc3bbfb67bf1297fc855d0ce5b8fbb9fc2278ddfd69cd33e8cb4680717ac76fc02bf7aa5f558dd756c70dad08a23a8810a543bb6c2103f74d4d2d3847ab0eda4a75eb4bfac0de6220428368085f0c10b0fea1ed03564070833c44d9136fab5a00a2eb279afd3de8965709076d0ce904a2868606d13ed12cd884698a10da60b0d94c746f99ae809d28eed5aca666807557f9f1924d44615719461bb89cb18d7d3807f81aef62577150e77365d755b8e2dab3bd2d142e0ab5d8ecf7ddee9c5fee1c7da138f784657ad2470684d8898b32375173cb6eb16cb2d5d23f04a95fe63b5edbb05557734dc53b807ce79b0dd5f98a8b8ad69bdbd2b520f2fbd6553045e5ea8eddb6121ce99367dff16e79ec7ab5ad51b1a505dab2c801d365de7f0074581fabfc18842053dd03602ef42ab25933153287b59186526ce812e2a591f011ba07964d4741cd4c740c0aa5a2d3c7d1b318853c5e1d75889bc2e638f89cb4e7e0e83ce993dc86037ad4f62ca0a55574ff75569ecff00702b15169b3e180aa2a644b4dbb2503427c0ff7b94818983deeb79a2683e9d920ae2057541d7b02c95f8823c7a1bd72714be1e22b2bc36d8609ecae04d7acb743d4f529f7aa3224d2445d805d2caab4957446bc33cf95cf51ac5ead094cac04d79476c9c234883b77043c05fa245e9b8c52b8da08c091b7f9bfb178029680be50c26a90eb9ec21a9cf8d378d99fec374b364ea5387ba50ca404117c50c488f467ae0ae6066e96e0adec7488fc58245b49e8172d2cbf6727aaece19007e80f2489da28e4b8290e856ae5fc74d9aa5e6302a22dcac87019dbae66ba0e38e4418ea251e9abe46421c04f1c3e701eddf8849d7b9a3b9fe093bad76bbc7ced75bc4fc36e94eefc1721a3afd8b2ca797c432db0bfaa7201145eb5a7ccddbfbb2c73437b141ea3f72386937'),
	(3, 3, '\x78015d524b6c136710fefefd9d38212629a89179186cac5604e4564a8214b108419a70e0e5983c7828ca61b35e1383bdbb5adbc117504e880b08952b0704171e679010024edce0064a4f943b52b914a93c0a9d99dd75a48eb4ffcc7cf3cdfc33b3fffc7021379f2f4ecd15f3855cbe34579c9865e3e4a1e9df04989e92c0f86489ddc943122d4d4f9522f808c3e373a7454d9e643531315514b8343e2df4e2dc71c667625cc8878bb3429a39733cbfc03d049ed7649adf726d316cabe130e0365a8be7d8283b825be5e5ba5766c00b716fb1c69e15a1b657f7bd962b8cba159ce798edb952c28d39b664b4da61d017afbc6c4b212699bed76830dae6726c94ab0ddb6b05514fad7aa75214b7ec9a1938b5b0846f0556d36a57a584e553312e51a959e10421c96ab54ddf0aaf91213b5eadda0857108d62fa81f8cb9e6d35abcbb2169ada6c464d386d5f3aaf54db4eb4999ae9fa51b41aed49e68a53ec78ab673da771a1da5c92199d265de5448b167ea78a6d73285e64e0f0886eb9558f07332b5ee054cfbaec7b81bf648955766479725b673c5a658d27a15ef9d7cf8f1472a36c901e1e8b8cd1352c36f7ec95f8c2c2ba777b81f13d77464e99c0f57d8fb0b4ebf6a6553c4ddcca5a830736ee1c18c413b8d802ddb5d293c6b3cc0d58ebef61267bb13b308ab92d78b32f85a3006cfcda775e67c962c942234d5f16bd21802ef4603b9d6918f80ef8c33b9e8f6832be1af8171852d70de0c7cd2a0124d1ad35be45799152a0bcbfd85158471f8c03c01d189bc9642c16aad811469989d7f859acfbc07e18fd9a19741dd40320dda58612d429ba894bec8d1c7ccf87c835222ad8124a92c569d05cb91f3e2e923e814a17d4d60c125006c7ef0229a54cb1797a4591508c7f44533617c0ff67042f269414568962fca0a9a82003a0299089e3c07a3ca3882e707f42e13e45445d2d6d8b6f65f003fa80ad784c73eaed8a4e2229c2ded2a9060c998a6805dca4585fc6a05c0d43291f29aa3bdbcd3536d1e213e1effcc87e281a7fb3412b8800de24cba7d8bf0454600cca1d4c5263bc6ee4a4bf147e0f77fa99e971cb34a7867acb100925fd29465a660ccb839f0d49dc7a8a92af30309948d073055e40f5d2cf1e600677d79b06fe80ea973ee578c874e4e41ce25b343ed02e8d9e4ed1b81f06343e124791fe2219e1719997a64724a58720fef83ee0975762d2731ecb678e25492793fd497ede221b42c56f7a05bb69e918c46efa492cf5c3c04f6cc8417a142fd95d9395d83cc8061dff01d99c0da2'),
	(4, 4, '\x78015d556d6c5365147ede7bfbb995b5ddba4f365806930143f932632d88b84d05611b830166f2a3741d9b6e6de9d6b198409018833f34c604a3096a0c3131822626f243a3c41f6a8281200909fe9a3f4c0c89022102c218e073ce6d0bf1ddedf978cec77bceb9ef7b37b0a2b571a0a9bba7bfbba9b5b1a9b7bfbb63bb083bbafa9e51a0af470d1b3a7b45edec526b6f5f4f6f1ede24f086fe5dca3a7708ebe8e8e956b877439fba77f76f117c5b0157e78ddddbd569db8b5b9a764b0dd9747a42dc32b9544285447c3c29406a3cb7e7651106938ac70727c7d28302a41d3cbd6754b4781e4da4c732e95c4a3dc6e2d957c49648a73445aae093d088dc9463cca8363899d044e214cda4c7c7059d9274220c8e8c27d2b96cbea6dc583153de1e4f8c46b3c9512745269e8d4fc4a74634453cc36492626834ee74e038c57353d14cdcd9469b2c6aa323e3ce08f2ad443359d527d389f8c4c8a48e855d4727f24524a7325af9d0c854323f99d1682a93b78ee4e7a47d15421285a9ee4d27c7f78f4c0c6b8fc9096e95cc0f5afd8b591209311506994d4a8ba9c1dc58a1b1e8503a9b1cd99b123d9dcd0cc7551a4ceaf074b7627b1ce5a874c25ae5d50fac696d6c17817c455b5e686f6d5cf53f713531da77ef2ee9b180c3b53763d9728366c4aac348d96903ccc62e470cde84095b18aeeb3707cb815b312fa2782ef23ceec5a6b1cfdf1601cad08ee52517701b16f6635bc4ae00b686efc64acd3e22e77132341aec01703f761ee7ea6bd06c8623ffc4e266d8037484fc0b5ec7a7d695f0f9580e4770a11138e97a1bef6253a81a0f625f611ff32f643498cb83c370917f11abc3cf950710c7938c786fd1184ed36ee34778f1a5ab8f7e376241ec2c99f286e8dfd1b035f81116b023a01c069d08d06f20d2e2fb3bd6e23b53fa01ce96dd3567e7ef67e6bdfc1d459371e359eb5763c18f63ae8dc0da088e58c3986606375ab9d30bcc039456edc19aca10e5c32877cfc4aa30c059ca4480f5f432ac63354e95e65c2e6ab7eabeaf791c3f103538c17d2e9a567c8b33f69dc86cf029b38cbb5df0ae43053b76d3ba16037c0321dcf04946b08fa5ace6210d53b6890952425a424de402ee44f9510b1fe37cecd9a136f902fe6c62b64a05ab20ceb251c338f989770da9708fd27ad27a8df7732f0777a2aae859cdbf2ad4f1cfd12a11e23482f4171a525c7cca283b4b6a5ea495972a0d907ab42f3f04716b774b1151ab3f1f253d95b3de52f2426f1e45ca1571d3223eee3c75c23cac50faa8a13590976d342a12202dd77e6a745636756735d0b302424b8bb4823d3450afc953873bc8031e758094cfa5f220e975bf4d7acf18d20f17872f057db77cf878a3ffcf39fefe2d1baff85dd3552e9af675d5edea7a6cb8adf9bec1bf1e336b613a1c98b125aaab7d4d6fe7e2f717347d373ffcea13155fd7073677d676af9f47131f67bb5f964992479f7b464c7c8676b6cf58d6659f87d6595b7c3e59197aa97beee08ae594afba5cb72c2bb776f1f1d5cd546fbbcd55bff78f6afbae65ae7b5d3396796d2c7034bab4c5bcc3d31da9352ef0fe786c5b323fba78252c5c15c4f0a589b61e380eab56ee8ae8f9c53d8a4b50f1c4457e7b44fa1c5807abcc160fb94ce60450ed362d72daf94ae4f2f03d71fd2544d7db743448a8c94b49efa02d99cb90c101f2ad1872c3ccade719e235a3fd3320604c5465395386166759b795335a12e8f4941749b1fa002ed1c50ad94caad620d8052f4771cdc1695aec56a94f5da44e5dcadeea6d28ec2ae0359e27ccc537ecd39e6748e964884d939aa0a55dd1ad15c7682badb7186bc332268300f36ed7e35a23b7c5b92437752325366e08e7088a9873b8ef14f4833c23b02a750f71326d326e346a7d017e8ed53223ee8592d927bf70d3027131e87715aab5c7c2ddb9a758a174b9db4704e9e407b18efc27183f5f7650d24b75fe6ae0379832ad53c9294dd0a8b44576b1718db3b47c4e45c40bf50860e3267d0cf95d8d70c81b32347ba586c827cef9ccb9292d3be77878d1d654bfd9cb63edf59679e578eb0a3b4ccef4212ce1d05189257c49b2c6f86f61a1084ac857e1aca80fd7a182f8b40824ff0181589562'),
	(5, 5, '\x780185567b6cdb5715feeeef11dbb1e3386fa74d5a377daa49a14903dde25669d626252d4d425f5a1705e63ace16f2b071922e13629a189b40d32a84609ad0a68a0da4019b044203c64b431a42209ea26805442b5ed2d48d76832d6169daf29d73fd3363fcc1557ee79e7bce77bf7bcef17d64b4b32335da36347c62a8ad23d536726268ff71514ef61fbd4d0d4787d5d17760448607fad53b727478a4643e24e6be13b76b77e0a474fbf70f0fa979a4efa8c2874e1c11fbb1c0aee0c1a1e30a3a76ea48db98c450cce7e705565898cdaa92cdcce5c4303bb770fac3a28ce7d49e193f33931f1743dedaf3a7a765942959b3f999427e6156113399e294f8b2f959a5980d30599db1b0689d051d8d9fc92a91807a0af9b939b12e0a9d28e39373d9fc42b114d3c24c99a9e4cf64a77b8ab9694b51c81433f399c549a5c81448261413d3199b81056516167b0a19bb8c26591e4d4fced9129452e92914757c269fcdcc4f9ed1b230eb9ef95210b9c582463e31b9982b5566ba67b650f24e96eaa4790553b24155efcae7e6ee999cbf5b73cccd73a95ca9d08a2fb364b3e20a0a59cc498ab3e30b3341623d13f9626ef2ae5919e78b85bb33aa8de7b478ba5a393d96725a3261acf2d38f767213767689aadaeeb2d6d591daf53f83ee5b89de3d363656898dc03de8c66da870579a2ea67dd42351ff98a903f60087e02286efe141cfc0e1e8436e1d56d2a7d780f628faf19a010c1258c5f366a7f1216d73f372fa0bb5066b705f7d024f3895441045713dfd6abdc1611cac32786ff24f26061fe7e054839c3ed6e366a20737d3a7cd29b46110c37e1b3d11da1f084de1456591d53e85576b9f6578b535d7d2213356b6ff065fabbe119fe55a37d27fc18fd776915da2fc22f62596d2df347b2b8062a2b56dc0ec402d76e083e67cd5efd377208b5bd601adced7f1724513d7636c6e0d65b1c4ccacf65cc606bc9b98efa2877381063f4eef26c9cba2f638d8022eb0670a9da616074d2504f12f2268a5f66d7667f1b0f78039862f27aa98e74bf8382a91a257aae9e3514a07df4f6fc286da79f4a215776eb877f3003e4abf831fc1c380ff1eb22da56b301a6e0f55d19a6f3957f539f85260fe0a0603648c60ace14b9157d2f1ca3fc63e0b2f71af63524f103b4ffe3fe01913c10fdde38e4ba4eb4f30e2b5f896b3588a741731539a51aa71142fd64b1d3e02f82be9264c3bb24a15bf5ea28037d2dde88d4df9218e7eb1e627c9bd788d688327b956d4d98def609df75cfdedd507cd1dc6c1af437ddc590f314f077b59f3d574022f848511a8a3b5556584722b7652ee641e75fcfcb20c30e2f51563bd3e51b6d5b13ac2134592726b8961ab324455c628d7234429fb4da4e8b112325ae231ea31ca62c8e3312b8f71ffb794c80c19c4ebb32e81572cb689c7e528a9be76656ae75a1e025943dde5c8e3af61a5e0db11d82d8f5422c97949e617e1e75236234c19d6d8458a6d233f97b640b75eb1d8e692a1899fab1c15aa0967926c3227c975a5b72bb4506f51c648d96e7984a3814c0decad6c54de469ef9267e8d257b8267a09a0c22ff638f73a7da26f5a963be49cd3da84f542b60658c7a857a23fc553dd6b952bdf52a83df3d4cf63a66297185793ea365196534418d2ae811af54cd578cec1fa9a2bdb7e4a4dada485682963a05758fb2c6a24b6d529432b218a99bec2041db267b30c99d28bbf09d32aa1691755ca555f7aa953243ecb27b6f42fe6e00ab0eae1b5128ade506876a2963fe9c74af449c25cffc3dea10b9e29865cf7dbdc2fba7eb58ccff95d71cb362ccb26b38dd822f34c4a8fc23ec52daa53f9fa83eb3b769b0bbf9c97535176295cb21f3f8e1c8cbb1f0b1e1812b61ff528347e4b3db6b3ed1bbe9998d75a7fbd764fa92a7f6b633d4e50ab3ea98dfd6d5bce51a627eb53ef460fad6870fc54ebeab63f496ae735b5a5f48c5163a1bbfb12e76e470d360ff1a62f8a7b90bde86f4cb6dc2fff6bf25cf79ddf3fe5aefd8fa10b670a47bc5712e877cc2565d01ff341ebbd4e8fd2e167daa237ef47da9f9aead845df6bd25c799eaed7c7ad706622e577be7b7382cda5285f95b55ece25a9fd5b81af648f5c89df1b3fbdab7994ff3e6ab6f363cd621be92ae84f4f6c6dbd7c115b1186e4f19f5024fc169d66b5985c2b958b9895590388fcdaa7d05bc169db85cacb4d2f455a0c937dbe47ee0c6d267465e1ebc2242db59bd92b2ea0a11a1f7b32bcc7114f031f61fc0840fb3b685a7855730fd4f0331637a5497d32377966d8e3c551a890df81d396aed2d32869724f2842bc7571a5fe9f3e055516e55f8013d6e87c4a710b93ab569f7c8486bb0aa18af72c7632d9e679eee3a434990a1ed22a5a976342bc23af0387dd1168773f9501a53408cbcc7f5d025e55eb0d7c19bba900a176f48cf12946df688be158cef0326e034e81a0232bba5dc48697c317cc6d67445e041c8ccd385b92826364ebaa44a93e618dc00d7d516842eb7d827c572c0f37821818f395f61275e2df4125da409b80013d738553ca7042995db64151757594b276c23a23d88470c2ede24461e9b6b3ac38a87a4686e974e9127c03e0372d9edf8b94584b0bbade5fd216eeb50281e92edadadc676b2a7efc776169d37fdf6d2e3383308fdbfc70a0277e1672578a9bb3f18ee1385e2dfe990eccf'),
	(6, 6, '\x78015d54696c545514feee7b6fb6ced27da305c716da029504811466342c2d6551dad28522d084e9740ac5b633992ed410104d34264462f48f89a2114c14f8a13f40c31f1313f087e22f09b21824b82406040918ca62f13bf7bd191b6fde3de7dcef2cf79c73efbb5b17d687b756b5b476b554d587abdaba5a1a3b45d8b4ba7d9506da5bb56265539b2c9b566b6d5b7b6b9b03af177865d766cd9a36096b6c6c6dd170dbca766dded2b541f08e0cae8dd7b5746aa38e173654f5480ee9647254cc5263c3712dc4632309018647c67a7789d097d078ac6f7c28d92740d2c693bd83b28a39683c39944a8e0d6b8ba158fa45d1c593c33ac470c626ae3dc6266c654aaffac6e33a90184552c991114127249c087d0323f1e458dac9696c281bc9d1c7e283917462d00e918aa563a3b189011d2296623009d13f18b32bb08d6263139154ccde4617995d0d0e8cd82d704a89a4d27a3d9e8cc74607c6755b587564d449223191d299f70f4c249cce0c4686538e76c0e993ae2be312cf7475473231b27b6074a7ae3131caad124ea3b57d364a3c2eaa4c23d3092971b86f6c285358a43f994e0cec189675329dda19d3525f42374fef962d8fad1c944a98ab1cfdd6a5f5e16522902f6c708465f5e145ff131713a3bea727e73180a5250fa34703800f2f15b8f19a3a436c2afa5c1e5089b37e0be74b4f21910b3c881a28c4c1dca5d41ec23eef9e02c0c22c5cb2728c25f4a9c482608e1f3814988ad6603e91e5b8e9bfe6ada2f4381ac6d5192eecc68dbcc9e8c718b18013e6c5aad368b52a0aaf462bb00b6b4a802f8d0fd18189bc203dbec6cb70a382de20776323a789cfa333f143d136ac47299ac2076abb71827a0b1f517bd9ec20bd1b2dc69ffe775c4118b8537931f7387a95c42880422bf2e047477ec87b3b1a747fe76dc6e9e037eab799af52b785f3135c830b7546a332e0c176d772e099108acc1e48a7bc58c60c3a6907d416adc3da02bff6899b8fa2393862c82e6c1b1a6805dc8b16a1deb3d730994773d9f9d259f883a8c276ce5fd08c5eac35ee449f286d55172c13677012c7cc4275585d32dcecea3eff627457d281c362377dd3683e65935886e67095b111dc1e3e94a38c7e5e041c6a9257739ac4aa497d0e2e88c7f12aa32c7ee55a2f2bb193cefb78c226a758fb90efc8b65b093d4a51c2598619e4b22a662f42c8a5add03c8d872817a3c6d94b72f6ebcc6d1aa0ecd675f9780a16a7d4381f459ad63a5e5e46f4b3023f77c9d4e6e6e90a2ed4a5b512c1466c3737ad7d9c6e6aa51f2299089306c8c5bf9a6880b85dafeda510e49d57f4099206a9555cdbb2a1111769998314ca2dc97e970b8294ef5926e9a465901ead0dfde4f74dbad5e166dff5806b4bcbeabf3cae0343a2eaee9ed3df50d31fa99ea2b15b3d52f835cff7c850546d8ecedfb6b2e6bdb9e1cfea8a3fa82a3c5d90dbb6a66c45c312aab2dfb70b6497e9df3ffc8935126f6dbc6faadf73dcd4da01df6d28ec5cf5e42b736713b96159b72d734fb4fa8b556230fd9b52e0478471ead45bbcdd45e58affad076ed31470fae02f61e0a6200a399c309603476094cbbf226b67305c76082a963887395a3a063c0b23243f0f5142c7815297aa937bce235262cd4707b82e448f833454886b958792fe074d891c420a7bc937a29f675451c93bc49f9afa4f818052112dfb68a0a8b18731a939bd25802e5cf32cc9661fc08f3431f24c06d55abe8fe7e409cc8e20bea2c6ac97fcb489e4a987666fb6cdccec2ae02dde303e75a758a7394b91d2486edd1552956be8aa68568ff7a9f3571af4e5b3a2540a01c6ed744b8c3236de928280bf35d5c4c45de1724d33435be37e66b90fe88751acf71023653f5f619d5f006fdb3d7d20e6999459a70975c58940a79fb558aa6bb4c303bc811c99d4e5df7e438026cbe253003e78cac7c3ce150bc9ce570a5c800ae93c353929e6086b5a27f99bb8c55e1ade6cd04c3e0298ac5aae818987dac326af4bd3cca7b58b97904cd90f78ea7b2df23a3754553eef21f778427c059d8730dfd6ca9dde8f796c3adfad793c241943eb80d9226842be086765f9dfd89f11578840f22f9a589408'),
	(7, 7, '\x78015d53cd6f1b5510ffbd7d8e371fb6e3922621a94bdd90a250b9a81fa9a2daaa4a9af450681c9326515114c476bd694d6defe28f6051a82a0e884341885e7ba8d40b1409c1a10784c48d032a4848ad025cda3f004124681004253033bb6ba48eb5f3f19b8f3733ef79e95026bd34929f5dc88f64d2238585fcd43c2b8ba7e64e0a30372b8ec9e9029bd3a7c45b989b2d04f00b0c4f2e9c1331bdc8626a6a362f7061724ec2f30b338c9f0d71093e9d9f97a0b32fcf8c2c730f35d76d7098d7acdaa2d856dd61a05a6f9e7f8d95a223b8555cadb845065c1f77cf97d9b202d4762b9edbac4a44c5aa5d629fed56a544358cb125a3d9f29d9e58c5555b0a7150d673eb75465b5c8e9562a96ebbcd5ad053b3d2ae14f82dbb9cad3965bf8467d5ac86d52a4909cba3625c62a56cf913f84156b395f52cff1819b26d954b757f05c12859af26f6aa6b5b8dd2aaac85a6ce3682269c96279daf945a4eb09972b6ea05de52b027992b4cb1c3ad5e709dfa1ba5c64599d169d0514eb068896f57b16d76858bac393c62b5d8ac84836557dc9a53ba5065dbad79172dd18a8e2c4f4e6b8f47ab2cf324d42b5ffdd278267d941592872602e568267de471f598f89797bbdf7a1a58eb7b989b8f3fdb7f2d053ccadd8ddfc9dd1abb1e07ac8ee88e9f9337635b39e05ee25bf312fe44124f524c9feac11568985823beb8fb19dc34cee918e2d8a6d856326abc83097cd10b8a98a5cf4014c0f5fecbf83db7aa0eeacbf83c7e77f8c6c0279d87c9f79932f13a4e208157931a6f46b672d1be359552a388ab9351035d68c156dbd84967f9b4073dd4c71ef268e29aaa33ef0abc43e4d5f48b20253ee629b27c1ac0208631405f92b424fa49ef24e9d35eca8d51bdbd011fa5dcbd64ff0b5c7ba57bddd49b11fcd1a1c93c33fedcaf515636c4fc6138f1d501f3de50fcc5f10c8133e3fbeac70f6e1ac6c2b1d498fad000760e296ac144546b6c07a7054281b6f01b1b0addf4c13801dc8231442a632151dd3631ca91b88f7da2dd068ec348c88ae838a84f81c10e3516a1096800c5d14f70fa2fcc843ea07445ab6597498cd3a0b972021ede26f912563aa076f1f694c1fe8f81985259d179dfaabd57e32f32a5132e80c76704afd0a7187ea41023a9a9a820f44eee83aea84d717c4d1e9de1fe2484fb1412f17e6177789b0caed39d6117bea439f5538a380529c21e1057bd864c456119dc205f4fcaa05c0d43290f31aa3bcf4f935e533722fe03da60db278d47acd00a028037c9f477685f015660f4cb191ca42678dd484b7f317ce4ef7493c3c396694e0df58021224a7a28caa0cce89707b6040b5b8f51f27b8c4c4722f470816fa0bae8b27bb93c77d73508fc0495903e85dd910269e1637c8ac63aedd2e8f43b223cec87018d0d8a5124ff910c9fbdcb4bd38725a59320fef83ce0c0f7a2d2ab9918499d31499a66c2e45724b4c317fca6af623f2d9dfe65fbe992982aa781515684913c82efd8fc9fae86eaf3ac10fb0fe6172f3c'),
	(8, 8, '\x78015d525b681c6514fefe99bd36c96e128c9ba49bba6eaa6e635268aa0dee2a9a3615ab76b3a649acc4a893d94db3bad919f6125741892f568ad60bf1ad3e14114a1514b18522fa1690a26f057d9088f441693079b1a5da9be79c9959a16777cee53b97ff9cf3ff33bb061333c9ecf85436399848e6a6b2fb265999de3fb157808971718c8ee5d81cdb2fdedcc478ce859f647874eab088b16916fbf68d6705ce8d4e487876ea20e3873c5c820f642725e8d0730793b3dc43c5b26a1c66d7cba628a6512d3050aed6e75e66255f10dcc82f2d5a79062c07b7e64a6c192e6a5a8bb6552f4bc4a25179857da6559612652fc6948c7ac371da62e5974c29c44169dbaa56196d703956f2c5aa69d52b6e4ff5c56625d76f98a574a550724ad846c5a8198da294306c2ac625e64b8633811364d41b69db708e91219b56a9587556e08e92b62b622f59a6512b2ec95a68ea74cd6da2d0b0a5f3f962a3e06ea6942edbaeb7e8ee49e6f2524c6fab47ac42f5d5626d41662cd4e8a882bb68896f56314d76798bac1478c472bebee80d969eb72a85e29132db56c55e3044cb176479725a733c5a658927a15ef9ea671e1c4cec6185e4ae1157d93398d87d9bfac043e29f9dddd2e2075e885fc9e43b87f15df86300d732abdd47713235a3bfdf0e7c938985ce66cea9b1b66329e0f7b644f2355f20f2e1bd5f6780f37a469bc6cd4c10a3d113bea7f02dbea0fc2df453c8872faa21753193c0ade8304e43c3eb891d7d03f88c221486e1c750e0718abc9479162ba197023944b09638d639879aae28e64f8470c5f704e2d8190f5154165dbe4e4c472ef5ddd7f289f62574ec450c35b58220deed5d501bbe04ce0fa4f4f5e05fa9363c9c791e2b744645f5478feadba91e53077c94d78130498feb744207a13e27847cdde811de4a3c04e63afa89f79374a89bb480c4ed20ce7eaec2324cd2a118dac9d74b5f8c7848643b3a496ba72887fcb49516ea324492792bf16d340fe341dc02ae2b459cfec75f0c5fd75839d3d5b1e1f7dd50583edc7e762442c85bd391afe25df664ec8f3bd56628c0c840dfa9bb7a7fb83bb47abfffe44e8e59ebd6d683815fa36d57756d23a4a5d4071a70478fa2a18308e83a6eba1db9822e40c3061b4a2e13daa3c0a7d07af86608f3884a378951c9bb807b443b0d3c022d224ba3e3a03e07627e95e23ba0f5298eeee4f4756642c7e95805535c41d2380df21c22b0f10619cf60de0fb5354ef7a534f69f025a954a8bce7b55cd9bd4ae72369fc2ade1f61965afe2a0bdffcc9db7eb545490287001cdab24a80ddf93471fe4fe2484fb1412f15eaecf7b3f0c6ed2ad622bced19cfa36459c8214616bc4555493a9286c1027c8d712d7285787a6948d56aa3b19e01addb4789ff3502eb3ed908ebf59a115b8006f92e91fcf7e139887d6256770901ae1752321fdb5e22367a7ff72b8d7323d591d6a8d21224afa4d9498cce894076e08e6b5de4ac9ef3032e6f3d1f30656a1c274d9512ecfdd8563c02f5011e953d8192990109ee253746cd22e357efc0e79fd30a0e332c52892d75c2f8bb77969fab0a484c8e68fcf03867e12959ef34832fe749064301809f2f316ea7004bfe9650cd0d2d18501ba24a6c503c076568491dc8d1fd9fc9f963df5315688fd0731e64762');
INSERT INTO public.events VALUES
	(1, 1, 1, 'Imported 22_concurrent_edit.conllu: 1 new, 0 already there, 0 conflicts', '2027-01-02 12:33:31.577444'),
	(2, 1, 1, 'Imported 06_empty_nodes.conllu: 2 new, 0 already there, 0 conflicts', '2027-01-02 12:33:31.604863'),
	(3, 1, 1, 'Imported 25_split_leakage.jsonl: 5 new, 0 already there, 0 conflicts', '2027-01-02 12:33:31.623727'),
	(4, 1, 1, 'Imported 22_concurrent_edit.conllu (2): 0 new, 0 already there, 0 conflicts, 1 trees added to known tweets', '2027-01-02 12:33:31.652929');
INSERT INTO public.members VALUES
	(1, 1, 1, 'lead', true),
	(2, 1, 2, 'annotator', true),
	(3, 1, 3, 'annotator', true),
	(4, 1, 4, 'annotator', true);
INSERT INTO public.models VALUES
	(1, 1, 1, 'bundled', NULL, '{}', '', NULL, '2027-01-02 12:33:31.531165');
INSERT INTO public.projects VALUES
	(1, 'birds', 'birds', '', 'en', 'name = "tweebank"
description = "UD for tweets as in Tweebank v2 (Liu et al. 2018): a root for each sentence of a tweet."
single_root = false
validator_level = 2
columns = ["lemma"]
tags = [
  "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN", "PUNCT",
  "SCONJ", "SYM", "VERB", "X",
]
relations = [
  "acl", "acl:relcl", "advcl", "advmod", "amod", "appos", "aux", "aux:pass", "case", "cc", "cc:preconj",
  "ccomp", "clf", "compound", "compound:prt", "conj", "cop", "csubj", "csubj:pass", "dep", "det",
  "det:predet", "discourse", "dislocated", "expl", "fixed", "flat", "flat:foreign", "goeswith", "iobj",
  "list", "mark", "nmod", "nmod:npmod", "nmod:poss", "nmod:tmod", "nsubj", "nsubj:pass", "nummod", "obj",
  "obl", "obl:npmod", "obl:tmod", "orphan", "parataxis", "punct", "reparandum", "root", "vocative", "xcomp",
]

[features]
Abbr = ["Yes"]
Animacy = ["Anim", "Hum", "Inan", "Nhum"]
Aspect = ["Hab", "Imp", "Iter", "Perf", "Prog", "Prosp"]
Case = ["Abl", "Abs", "Acc", "Dat", "Erg", "Gen", "Ins", "Loc", "Nom", "Voc"]
Definite = ["Def", "Ind"]
Degree = ["Abs", "Cmp", "Pos", "Sup"]
Foreign = ["Yes"]
Gender = ["Com", "Fem", "Masc", "Neut"]
Mood = ["Cnd", "Imp", "Ind", "Sub"]
NumType = ["Card", "Frac", "Mult", "Ord"]
Number = ["Dual", "Plur", "Sing"]
Person = ["1", "2", "3"]
Polarity = ["Neg", "Pos"]
Polite = ["Form", "Infm"]
Poss = ["Yes"]
PronType = ["Art", "Dem", "Exc", "Ind", "Int", "Neg", "Prs", "Rcp", "Rel", "Tot"]
Reflex = ["Yes"]
Tense = ["Fut", "Imp", "Past", "Pqp", "Pres"]
Typo = ["Yes"]
VerbForm = ["Conv", "Fin", "Ger", "Inf", "Part"]
Voice = ["Act", "Mid", "Pass"]

[[rules]]
id = "retweet-tags"
title = "The retweet construction is non-syntactic"
guideline = ''''''
In “RT @user :”, the marker and the at-mention play no part in the sentence, and both are tagged X. Where RT stands for the verb, as in “RT if you agree”, it is annotated like any other verb.''''''
message = "{X} belongs to a retweet construction, so its tag is X."
patterns = [''pattern { X [kind=retweet, syntactic=no, upos<>X] } commands { X.upos = X }'']
good = [
  "RT/X/5/discourse @wren/X/1/discourse+ :/PUNCT/1/punct soup/NOUN/5/nsubj ready/ADJ/0/root",
  "RT/VERB/0/root if/SCONJ/4/mark you/PRON/4/nsubj agree/VERB/1/advcl",
]
bad = ["RT/X/5/discourse @wren/PROPN/1/discourse+ :/PUNCT/1/punct soup/NOUN/5/nsubj ready/ADJ/0/root"]

[[rules]]
id = "retweet-arcs"
title = "RT heads its at-mention and its colon"
guideline = "The at-mention depends on RT as discourse, and the colon as punct. RT itself attaches to the predicate that follows."
message = "In a retweet construction, {X} depends on RT: the at-mention as discourse, the colon as punct."
patterns = [
  ''''''pattern { X [kind=retweet, syntactic=no, form<>/rt/i]; R < X; X -> R; H -> X }
     commands { add_edge H -> R; R.deprel = X.deprel; add_edge R -[discourse]-> X; shift_out X ==> R }'''''',
  ''''''pattern { X [kind=retweet, syntactic=no, form<>/rt/i, deprel]; R < X } without { R -[discourse]-> X }
     commands { add_edge R -[discourse]-> X }'''''',
  ''''''pattern { M [kind=retweet, syntactic=no, form<>/rt/i]; R < M; M < X; X [form=":", deprel] }
     without { R -[punct]-> X } commands { add_edge R -[punct]-> X }'''''',
]
good = ["RT/X/5/discourse @wren/X/1/discourse+ :/PUNCT/1/punct soup/NOUN/5/nsubj ready/ADJ/0/root"]
bad = [
  "RT/X/5/discourse @wren/X/5/vocative+ :/PUNCT/1/punct soup/NOUN/5/nsubj ready/ADJ/0/root",
  "RT/X/5/discourse @wren/X/1/discourse+ :/PUNCT/5/punct soup/NOUN/5/nsubj ready/ADJ/0/root",
  "RT/X/2/dep @wren/X/5/discourse+ :/PUNCT/1/punct soup/NOUN/5/nsubj ready/ADJ/0/root",
]

[[rules]]
id = "retweet-root"
title = "RT is not the root of a retweeted sentence"
guideline = "A root should be informative, so the retweeted sentence keeps its own predicate, and RT attaches to that."
message = "{X} marks a retweet, so it depends on the predicate of the sentence that follows."
patterns = [
  ''''''pattern { X [form=/rt/i, syntactic=no]; A -[root]-> X; X -> P; P [kind=word, syntactic=yes, upos<>X]; X << P }
     commands { add_edge A -[root]-> P; add_edge P -[discourse]-> X }'''''',
]
good = ["RT/X/0/root @wren/X/1/discourse+ :/PUNCT/1/punct URL1/X/1/list"]
bad = ["RT/X/0/root @wren/X/1/discourse+ :/PUNCT/1/punct soup/NOUN/5/nsubj ready/ADJ/1/parataxis"]

[[rules]]
id = "emoticon-tag"
title = "Emoticons are symbols"
guideline = "An emoticon or emoji that only conveys a sentiment is tagged SYM. One that stands for a word takes that word''s part in the sentence."
message = "{X} is a non-syntactic emoticon, so its tag is SYM."
patterns = [''pattern { X [kind=emoticon, syntactic=no, upos<>SYM] } commands { X.upos = SYM }'']
good = ["so/ADV/2/advmod tired/ADJ/0/root :(/SYM/2/discourse", "I/PRON/2/nsubj ❤/VERB/0/root owls/NOUN/2/obj"]
bad = ["so/ADV/2/advmod tired/ADJ/0/root :(/X/2/discourse"]

[[rules]]
id = "non-syntactic-tag"
title = "Other non-syntactic tokens are tagged X"
guideline = ''''''
Topical hashtags, referential URLs and words that the platform has cut short are tagged X. Context decides: a hashtag that is a word of the sentence is tagged as that word. A URL is X even then.''''''
message = "{X} plays no part in the sentence, so its tag is X."
patterns = [''pattern { X [syntactic=no, kind<>emoticon|retweet|punctuation, upos<>X] } commands { X.upos = X }'']
good = ["I/PRON/2/nsubj love/VERB/0/root #Paris/PROPN/2/obj", "home/ADV/0/root again/ADV/1/advmod #travel/X/1/discourse"]
bad = ["home/ADV/0/root again/ADV/1/advmod #travel/NOUN/1/discourse"]

[[rules]]
id = "url-relation"
title = "A referential URL is a list item"
guideline = "A URL that only points elsewhere is labelled list. One that fills a place in the sentence takes that place''s relation."
message = "{X} is a referential URL, so its relation is list."
patterns = [''pattern { X [kind=url, syntactic=no, deprel<>list|root] } commands { X.deprel = list }'']
good = ["new/ADJ/2/amod post/NOUN/0/root URL1/X/2/list", "see/VERB/0/root URL1/X/1/obj"]
bad = ["new/ADJ/2/amod post/NOUN/0/root URL1/X/2/discourse"]

[[rules]]
id = "non-syntactic-relation"
title = "Other non-syntactic tokens are discourse"
guideline = "Sentiment emoticons, retweet markers, topical hashtags and truncated words are labelled discourse."
message = "{X} plays no part in the sentence, so its relation is discourse."
patterns = [
  ''''''pattern { X [syntactic=no, kind<>url|punctuation, deprel<>discourse|root] }
     without { X [kind=retweet, form<>/rt/i] } commands { X.deprel = discourse }'''''',
]
good = ["we/PRON/2/nsubj saw/VERB/0/root three/NUM/2/obj her/X/2/discourse+ …/PUNCT/2/punct"]
bad = ["home/ADV/0/root again/ADV/1/advmod #travel/X/1/parataxis"]

[[rules]]
id = "attach-to-predicate"
title = "Non-syntactic tokens attach to the predicate"
guideline = "Like punctuation, a non-syntactic token depends on the predicate of the sentence that it is in, or of the clause where several stand side by side."
message = "{X} plays no part in the sentence, so it depends on the sentence''s predicate."
patterns = [
  ''''''pattern { X [syntactic=no, kind<>punctuation]; H -> X; H [deprel<>root]; P [deprel=root]; P ->> H }
     without { X [kind=retweet, form<>/rt/i] }
     without { H [syntactic=yes, deprel=parataxis|conj|ccomp|advcl, upos=VERB|ADJ] }
     commands { add_edge P -> X }'''''',
]
good = ["I/PRON/2/nsubj love/VERB/0/root owls/NOUN/2/obj :)/SYM/2/discourse"]
bad = ["I/PRON/2/nsubj love/VERB/0/root owls/NOUN/2/obj :)/SYM/3/discourse"]

[[rules]]
id = "attach-to-first"
title = "A sentence of non-syntactic tokens hangs from the first"
guideline = "Where a sentence has nothing but non-syntactic tokens, the first is its root and the others depend on it."
message = "This sentence has only non-syntactic tokens, so the first, {X}, is its root."
patterns = [
  ''''''pattern { R [syntactic=no, kind=url]; A -[root]-> R; R -> X; X [syntactic=no]; X << R }
     without { R -> E; E [syntactic=no]; E << X }
     commands { add_edge A -[root]-> X; add_edge X -[list]-> R; shift_out R ==> X }'''''',
  ''''''pattern { R [syntactic=no]; A -[root]-> R; R -> X; X [syntactic=no]; X << R }
     without { R -> E; E [syntactic=no]; E << X }
     commands { add_edge A -[root]-> X; add_edge X -[discourse]-> R; shift_out R ==> X }'''''',
]
good = ["#owls/X/0/root #birds/X/1/discourse URL1/X/1/list"]
bad = ["#owls/X/3/discourse #birds/X/3/discourse URL1/X/0/root"]

[[rules]]
id = "vocative-mention"
title = "An at-mention that addresses someone is a vocative"
guideline = "A vocative at-mention, as at the start of a reply, is tagged PROPN and labelled vocative."
message = "{X} addresses someone, so it is a PROPN labelled vocative."
patterns = [
  ''pattern { X [kind=mention, syntactic=yes, deprel=vocative, upos<>PROPN] } commands { X.upos = PROPN }'',
  ''''''pattern { X [kind=mention, syntactic=yes, deprel=discourse|dep|list|parataxis] } without { X -[^punct]-> * }
     without { X [deprel=discourse|list]; W [kind=word]; W << X }
     commands { X.upos = PROPN; X.deprel = vocative }'''''',
]
good = ["@wren/PROPN/2/vocative come/VERB/0/root down/ADV/2/advmod", "@wren/PROPN/2/nsubj sings/VERB/0/root"]
bad = ["@wren/X/2/vocative come/VERB/0/root", "@wren/X/2/discourse come/VERB/0/root"]

[[rules]]
id = "vocative-head"
title = "A vocative at-mention attaches to the main predicate"
guideline = "It depends on the main predicate of its sentence, not on a neighbouring word or another at-mention."
message = "{X} is a vocative, so it depends on the sentence''s predicate."
patterns = [
  ''''''pattern { X [kind=mention]; H -[vocative]-> X; H [deprel<>root]; P [deprel=root]; P ->> H }
     without { H [deprel=parataxis|conj|ccomp|advcl, upos=VERB|ADJ] } commands { add_edge P -[vocative]-> X }'''''',
]
good = ["@wren/PROPN/3/vocative @owl/PROPN/3/vocative look/VERB/0/root"]
bad = ["@wren/PROPN/3/vocative @owl/PROPN/1/vocative look/VERB/0/root"]

[[rules]]
id = "split-contraction"
title = "Contractions are split"
guideline = "Each syntactic word is a token: do n''t, I ''m, gon na, Ada ''s. The fix gives the second word its usual analysis; check it."
message = "{X} is a contraction of two words. Split it."
patterns = [
  ''''''pattern { X [form=/(do|does|did|is|are|was|were|has|have|had|would|could|should|ai|ca|wo)n[''’]t/i]; H -[1=aux|cop]-> X }
     commands { split X before /n[''’]t/i as Y; Y.upos = PART; add_edge H -[advmod]-> Y }'''''',
  ''''''pattern { X [form=/(do|does|did|is|are|was|were|has|have|had|would|could|should|ai|ca|wo)n[''’]t/i, upos<>NOUN|PROPN|X] }
     commands { split X before /n[''’]t/i as Y; Y.upos = PART; add_edge X -[advmod]-> Y }'''''',
  ''''''pattern { X [form=/(gon|wan)na|gotta/i]; X -[xcomp]-> V }
     commands { split X before /[nt]a/i as Y; Y.upos = PART; add_edge V -[mark]-> Y }'''''',
  ''''''pattern { X [form=/(gon|wan)na|gotta/i] }
     commands { split X before /[nt]a/i as Y; Y.upos = PART; add_edge X -[mark]-> Y }'''''',
  ''''''pattern { X [form=/let[''’]s/i] }
     commands { split X before /[''’]s/i as Y; Y.upos = PRON; add_edge X -[obj]-> Y }'''''',
  ''''''pattern { X [form=/\pL+[''’](s|m|re|ve|ll)|(i|you|s?he|we|they)[''’]d/i]; H -[1=nsubj|expl]-> X; H [upos=VERB] }
     commands { split X before /[''’].*/i as Y; Y.upos = AUX; add_edge H -[aux]-> Y }'''''',
  ''''''pattern { X [form=/\pL+[''’](s|m|re|ve|ll)|(i|you|s?he|we|they)[''’]d/i]; H -[1=nsubj|expl]-> X }
     commands { split X before /[''’].*/i as Y; Y.upos = AUX; add_edge H -[cop]-> Y }'''''',
  ''''''pattern { X [form=/\pL+[''’]s/i, upos=NOUN|PROPN] }
     commands { split X before /[''’]s/i as Y; Y.upos = PART; add_edge X -[case]-> Y }'''''',
  ''''''pattern { X [form=/\pL+[''’](s|m|re|ve|ll)|(i|you|s?he|we|they)[''’]d/i, upos<>X] }
     commands { split X before /[''’].*/ as Y; Y.upos = AUX; add_edge X -[cop]-> Y }'''''',
]
good = ["I/PRON/4/nsubj do/AUX/4/aux+ n''t/PART/4/advmod know/VERB/0/root"]
bad = ["I/PRON/3/nsubj don''t/AUX/3/aux know/VERB/0/root", "it''s/PRON/2/nsubj late/ADJ/0/root", "gonna/VERB/0/root sleep/VERB/1/xcomp"]

[[rules]]
id = "bare-contraction"
title = "So are contractions without an apostrophe"
guideline = "Where its, im or cant is two words, it is split like the form with an apostrophe. Some of these spellings are also words of their own."
severity = "hint"
message = "{X} may be a contraction of two words. If so, split it."
patterns = [
  ''''''pattern { X [form=/(do|does|did|is|are|was|were|has|have|had|would|could|should|ai|ca|wo)nt/i]; H -[1=aux|cop]-> X }
     commands { split X before /nt/i as Y; Y.upos = PART; add_edge H -[advmod]-> Y }'''''',
  ''''''pattern { X [form=/(do|does|did|is|are|was|were|has|have|had|would|could|should|ai|ca|wo)nt/i, upos<>NOUN|PROPN|X] }
     commands { split X before /nt/i as Y; Y.upos = PART; add_edge X -[advmod]-> Y }'''''',
  ''''''pattern { X [form=/im|its|ive|(you|they)re|(that|what|s?he|there)s/i]; H -[1=nsubj|expl]-> X; H [upos=VERB] }
     commands { split X before /m|s|ve|re/i as Y; Y.upos = AUX; add_edge H -[aux]-> Y }'''''',
  ''''''pattern { X [form=/im|its|ive|(you|they)re|(that|what|s?he|there)s/i]; H -[1=nsubj|expl]-> X }
     commands { split X before /m|s|ve|re/i as Y; Y.upos = AUX; add_edge H -[cop]-> Y }'''''',
]
good = ["its/PRON/2/nmod:poss nest/NOUN/0/root", "it/PRON/3/nsubj+ s/AUX/3/cop late/ADJ/0/root"]
bad = ["its/PRON/2/nsubj late/ADJ/0/root", "cant/AUX/2/aux wait/VERB/0/root"]

[[rules]]
id = "whole-acronym"
title = "Acronyms stay whole"
guideline = ''''''
An acronym such as idc is one token and is not spelled out. It has the tag of the head of its phrase (idc is a VERB), or of its first part where it is no phrase (mfw is a NOUN), and the relation that its context gives.''''''
message = "{X} is part of an acronym, which is one token."
patterns = [
  ''''''pattern { X [form=/[a-z]/i, SpaceAfter=No]; X < Y; Y [form=/[a-z]/i, SpaceAfter=No]; Y < Z }
     pattern { Z [form=/[a-z]/i, SpaceAfter=No]; Z < L; L [form=/[a-z]/i] }
     without { W [form=/[a-z]/i, SpaceAfter=No]; W < X } commands { merge X L }'''''',
  ''''''pattern { X [form=/[a-z]/i, SpaceAfter=No]; X < Y; Y [form=/[a-z]/i, SpaceAfter=No]; Y < Z; Z [form=/[a-z]/i] }
     without { W [form=/[a-z]/i, SpaceAfter=No]; W < X } commands { merge X Z }'''''',
  ''''''pattern { X [form=/i/i, SpaceAfter=No]; X < Y; Y [form=/d[ck]|dgaf|kr|ly|rl|mo|mho/i] } commands { merge X Y }'''''',
]
good = ["idc/VERB/0/root tbh/ADV/1/advmod", "I/PRON/3/nsubj+ m/AUX/3/cop late/ADJ/0/root"]
bad = ["i/PRON/3/nsubj+ d/AUX/3/aux+ c/VERB/0/root", "i/PRON/2/nsubj+ dk/VERB/0/root"]

[[rules]]
id = "spaced-out-word"
title = "The letters of a spaced-out word go with each other"
guideline = "A word written with spaces keeps its parts as tokens. One of them carries the analysis, and the others are tagged X and depend on it as goeswith."
severity = "hint"
message = "{X} looks like part of a spaced-out word. If so, it is attached by goeswith."
patterns = [
  ''''''pattern { X [form=re"\p{Lu}", deprel<>goeswith]; H -[goeswith]-> N; H [form=re"\p{Lu}"]; N [form=re"\p{Lu}"]; N < X; H << X }
     without { X ->> H } commands { X.upos = X; add_edge H -[goeswith]-> X }'''''',
  ''''''pattern { X [form=re"\p{Lu}", deprel<>goeswith]; H [form=re"\p{Lu}", deprel<>goeswith, !SpaceAfter]; H < X; X < N; N [form=re"\p{Lu}"] }
     without { X -[goeswith]-> * } without { X ->> H } without { B [form=re"\p{Lu}"]; B < H }
     commands { X.upos = X; add_edge H -[goeswith]-> X }'''''',
  ''''''pattern { X [form=re"\p{Lu}", deprel<>goeswith]; H -[goeswith]-> N; H [form=re"\p{Lu}"]; N [form=re"\p{Lu}"]; X < N; X << H }
     without { X ->> H } commands { X.upos = X; add_edge H -[goeswith]-> X }'''''',
]
good = ["S/ADV/4/advmod O/X/1/goeswith O/X/1/goeswith tired/ADJ/0/root"]
bad = ["S/ADV/4/advmod O/X/1/goeswith O/NOUN/4/compound tired/ADJ/0/root"]

[conversions]
postwita = [
  ''pattern { X [kind=emoticon, syntactic=no, deprel=discourse] } commands { X.deprel = discourse:emo }'',
  ''pattern { X [kind=hashtag, syntactic=no, deprel=discourse] } commands { X.deprel = parataxis:hashtag }'',
  ''pattern { X [kind=url, syntactic=no, deprel=list] } commands { X.deprel = dep }'',
  ''pattern { X [kind=mention, deprel=vocative] } commands { X.deprel = vocative:mention }'',
  ''''''pattern { R [kind=retweet, syntactic=no, form=/rt/i]; P -> R; P [upos]; R -[punct]-> X }
     commands { add_edge P -[punct]-> X }'''''',
  ''''''pattern { X [kind=retweet, syntactic=no, form<>/rt/i]; R -> X } commands { X.deprel = vocative:mention; X.upos = SYM }'''''',
  ''''''pattern { X [kind=retweet, syntactic=no, form<>/rt/i]; R -> X; P -> R; P [upos] }
     commands { add_edge P -[vocative:mention]-> X }'''''',
  ''pattern { X [kind=retweet, syntactic=no, deprel=discourse] } commands { X.deprel = dep }'',
  ''pattern { X [kind=hashtag|mention|url] } commands { X.upos = SYM }'',
]
', '4686b52681b3d2ffae0ea0b660fa82ec', '{}', 1, '2027-01-02 12:33:31.528909', NULL, '{}');
INSERT INTO public.revisions VALUES
	(1, 1, 1, 'import', 'submitted', 1, '2027-01-02 12:33:31.551013', NULL, NULL, NULL, NULL, NULL, NULL, '# sent_id = c22
# text = Juno spotted herons with binoculars
1	Juno	Juno	NOUN	_	_	2	nsubj	_	_
2	spotted	spot	VERB	_	_	0	root	_	_
3	herons	heron	NOUN	_	_	2	obj	_	_
4	with	with	ADP	_	_	5	case	_	_
5	binoculars	binoculars	NOUN	_	_	3	nmod	_	_

'),
	(2, 2, 1, 'import', 'submitted', 1, '2027-01-02 12:33:31.592693', NULL, NULL, NULL, NULL, NULL, NULL, '# sent_id = c06-1
# text = Mirel got soup and Dovi rice
1	Mirel	Mirel	PROPN	_	_	2	nsubj	2:nsubj	_
2	got	get	VERB	_	_	0	root	0:root	_
3	soup	soup	NOUN	_	_	2	obj	2:obj	_
4	and	and	CCONJ	_	_	5	cc	5.1:cc	_
5	Dovi	Dovi	PROPN	_	_	2	conj	5.1:nsubj	_
5.1	_	_	VERB	_	_	_	_	2:conj:and	CopyOf=2
6	rice	rice	NOUN	_	_	5	orphan	5.1:obj	_

'),
	(3, 3, 1, 'import', 'submitted', 1, '2027-01-02 12:33:31.592693', NULL, NULL, NULL, NULL, NULL, NULL, '# sent_id = c06-2
# text = lids upstairs
0.1	_	_	VERB	_	_	_	_	0:root	_
1	lids	lid	NOUN	_	_	0	root	0.1:obj	_
2	upstairs	upstairs	ADV	_	_	1	orphan	0.1:advmod	_

'),
	(4, 4, 1, 'import', 'submitted', 1, '2027-01-02 12:33:31.633495', NULL, NULL, NULL, NULL, NULL, NULL, '# sent_id = c22
# text = Juno spotted herons with binoculars
1	Juno	Juno	NOUN	_	_	2	nsubj	_	_
2	spotted	spot	VERB	_	_	0	root	_	_
3	herons	heron	NOUN	_	_	2	obj	_	_
4	with	with	ADP	_	_	5	case	_	_
5	binoculars	binoculars	NOUN	_	_	3	nmod	_	_

'),
	(5, 5, 1, 'pre-annotation', 'draft', NULL, '2027-01-02 12:33:32.551926', NULL, NULL, NULL, NULL, NULL, NULL, '# sent_id = c22
# text = Juno spotted herons with binoculars
1	Juno	juno	PROPN	_	_	2	nsubj	_	_
2	spotted	spott	VERB	_	_	0	root	_	_
3	herons	heron	NOUN	_	_	2	obj	_	_
4	with	with	ADP	_	_	5	case	_	_
5	binoculars	binocular	NOUN	_	_	2	obl	_	_

'),
	(6, 6, 1, 'pre-annotation', 'draft', NULL, '2027-01-02 12:33:32.551926', NULL, NULL, NULL, NULL, NULL, NULL, '# sent_id = c06-1
# text = Mirel got soup and Dovi rice
1	Mirel	mirel	PROPN	_	_	2	nsubj	_	_
2	got	get	VERB	_	_	0	root	_	_
3	soup	soup	NOUN	_	_	2	obj	_	_
4	and	and	CCONJ	_	_	6	cc	_	_
5	Dovi	dovi	NOUN	_	_	6	compound	_	_
6	rice	rice	NOUN	_	_	3	conj	_	_

'),
	(7, 7, 1, 'pre-annotation', 'draft', NULL, '2027-01-02 12:33:32.551926', NULL, NULL, NULL, NULL, NULL, NULL, '# sent_id = c06-2
# text = lids upstairs
1	lids	lid	NOUN	_	_	0	root	_	_
2	upstairs	upstairs	ADV	_	_	1	advmod	_	_

'),
	(8, 8, 1, 'pre-annotation', 'draft', NULL, '2027-01-02 12:33:32.551926', NULL, NULL, NULL, NULL, NULL, NULL, '# sent_id = t4
# text = the library cat has a new scarf URL63072807
1	the	the	DET	_	_	3	det	_	_
2	library	library	NOUN	_	_	3	compound	_	_
3	cat	cat	NOUN	_	_	4	nsubj	_	_
4	has	have	VERB	_	_	0	root	_	_
5	a	a	DET	_	_	7	det	_	_
6	new	new	ADJ	_	_	7	amod	_	_
7	scarf	scarf	NOUN	_	_	4	obj	_	_
8	URL63072807	URL63072807	X	_	_	4	list	_	_

'),
	(9, 9, 1, 'pre-annotation', 'draft', NULL, '2027-01-02 12:33:32.551926', NULL, NULL, NULL, NULL, NULL, NULL, '# sent_id = t5
# text = RT @USER72360006: the library cat has a new scarf URL77410459
1	RT	rt	X	_	_	7	discourse	_	_
2	@USER72360006	@USER72360006	X	_	_	1	discourse	_	SpaceAfter=No
3	:	:	PUNCT	_	_	1	punct	_	_
4	the	the	DET	_	_	6	det	_	_
5	library	library	NOUN	_	_	6	compound	_	_
6	cat	cat	NOUN	_	_	7	nsubj	_	_
7	has	have	VERB	_	_	0	root	_	_
8	a	a	DET	_	_	10	det	_	_
9	new	new	ADJ	_	_	10	amod	_	_
10	scarf	scarf	NOUN	_	_	7	obj	_	_
11	URL77410459	URL77410459	X	_	_	7	list	_	_

'),
	(10, 10, 1, 'pre-annotation', 'draft', NULL, '2027-01-02 12:33:32.551926', NULL, NULL, NULL, NULL, NULL, NULL, '# sent_id = t6
# text = The library cat has a new scarf!!
1	The	the	DET	_	_	3	det	_	_
2	library	library	NOUN	_	_	3	compound	_	_
3	cat	cat	NOUN	_	_	4	nsubj	_	_
4	has	have	VERB	_	_	0	root	_	_
5	a	a	DET	_	_	7	det	_	_
6	new	new	ADJ	_	_	7	amod	_	_
7	scarf	scarf	NOUN	_	_	4	obj	_	SpaceAfter=No
8	!!	!	PUNCT	_	_	4	punct	_	_

'),
	(11, 11, 1, 'pre-annotation', 'draft', NULL, '2027-01-02 12:33:32.551926', NULL, NULL, NULL, NULL, NULL, NULL, '# sent_id = t7
# text = @USER72360006 who knitted it
1	@USER72360006	@user72360006	PROPN	_	_	3	vocative	_	_
2	who	who	PRON	_	_	3	nsubj	_	_
3	knitted	knitt	VERB	_	_	0	root	_	_
4	it	it	PRON	_	_	3	obj	_	_

'),
	(12, 12, 1, 'pre-annotation', 'draft', NULL, '2027-01-02 12:33:32.551926', NULL, NULL, NULL, NULL, NULL, NULL, '# sent_id = t8
# text = my bike chain snapped uphill
1	my	my	PRON	_	_	3	nmod:poss	_	_
2	bike	bike	NOUN	_	_	3	compound	_	_
3	chain	chain	NOUN	_	_	4	nsubj	_	_
4	snapped	snapp	VERB	_	_	0	root	_	_
5	uphill	uphill	ADV	_	_	4	advmod	_	_

'),
	(13, 1, 2, 'set', 'submitted', 1, '2027-01-02 12:33:32.562189', 'fa93cb0eb3624bff18dc92bd183276ba', 'tab', NULL, NULL, 1, NULL, '# sent_id = c22
# text = Juno spotted herons with binoculars
1	Juno	juno	NOUN	_	_	2	nsubj	_	_
2	spotted	spot	VERB	_	_	0	root	_	_
3	herons	heron	NOUN	_	_	2	obj	_	_
4	with	with	ADP	_	_	5	case	_	_
5	binoculars	binoculars	NOUN	_	_	3	nmod	_	_

'),
	(14, 13, 1, 'start', 'draft', 3, '2027-01-02 12:33:32.573828', NULL, NULL, '[[0, 5, 0, "deprel"], [0, 5, 0, "head"], [0, 5, 0, "upos"], [5, 8, 0, "deprel"], [5, 8, 0, "head"], [5, 8, 0, "upos"], [8, 12, 0, "deprel"], [8, 12, 0, "head"], [8, 12, 0, "upos"], [12, 15, 0, "deprel"], [12, 15, 0, "head"], [12, 15, 0, "upos"], [15, 19, 0, "deprel"], [15, 19, 0, "head"], [15, 19, 0, "upos"], [19, 23, 0, "deprel"], [19, 23, 0, "head"], [19, 23, 0, "upos"]]', NULL, NULL, NULL, '# sent_id = c06-1
# text = Mirel got soup and Dovi rice
1	Mirel	mirel	PROPN	_	_	2	nsubj	_	_
2	got	get	VERB	_	_	0	root	_	_
3	soup	soup	NOUN	_	_	2	obj	_	_
4	and	and	CCONJ	_	_	6	cc	_	_
5	Dovi	dovi	NOUN	_	_	6	compound	_	_
6	rice	rice	NOUN	_	_	3	conj	_	_

'),
	(15, 13, 2, 'skip', 'skipped', 3, '2027-01-02 12:33:32.57501', '1dbecb9d3c53e7498bd4cd4d8a9cf215', 'tab', '[[0, 5, 0, "deprel"], [0, 5, 0, "head"], [0, 5, 0, "upos"], [5, 8, 0, "deprel"], [5, 8, 0, "head"], [5, 8, 0, "upos"], [8, 12, 0, "deprel"], [8, 12, 0, "head"], [8, 12, 0, "upos"], [12, 15, 0, "deprel"], [12, 15, 0, "head"], [12, 15, 0, "upos"], [15, 19, 0, "deprel"], [15, 19, 0, "head"], [15, 19, 0, "upos"], [19, 23, 0, "deprel"], [19, 23, 0, "head"], [19, 23, 0, "upos"]]', NULL, NULL, NULL, '# sent_id = c06-1
# text = Mirel got soup and Dovi rice
1	Mirel	mirel	PROPN	_	_	2	nsubj	_	_
2	got	get	VERB	_	_	0	root	_	_
3	soup	soup	NOUN	_	_	2	obj	_	_
4	and	and	CCONJ	_	_	6	cc	_	_
5	Dovi	dovi	NOUN	_	_	6	compound	_	_
6	rice	rice	NOUN	_	_	3	conj	_	_

'),
	(16, 14, 1, 'start', 'draft', 4, '2027-01-02 12:33:32.582273', NULL, NULL, '[[0, 4, 0, "deprel"], [0, 4, 0, "head"], [0, 4, 0, "upos"], [4, 11, 0, "deprel"], [4, 11, 0, "head"], [4, 11, 0, "upos"], [11, 17, 0, "deprel"], [11, 17, 0, "head"], [11, 17, 0, "upos"], [17, 21, 0, "deprel"], [17, 21, 0, "head"], [17, 21, 0, "upos"], [21, 31, 0, "deprel"], [21, 31, 0, "head"], [21, 31, 0, "upos"]]', NULL, NULL, NULL, '# sent_id = c22
# text = Juno spotted herons with binoculars
1	Juno	juno	PROPN	_	_	2	nsubj	_	_
2	spotted	spott	VERB	_	_	0	root	_	_
3	herons	heron	NOUN	_	_	2	obj	_	_
4	with	with	ADP	_	_	5	case	_	_
5	binoculars	binocular	NOUN	_	_	2	obl	_	_

'),
	(17, 14, 2, 'set', 'draft', 4, '2027-01-02 12:33:32.583037', '2dcc860854f6c8ee593f878aa365baaf', 'tab', '[[0, 4, 0, "deprel"], [0, 4, 0, "head"], [0, 4, 0, "upos"], [4, 11, 0, "deprel"], [4, 11, 0, "head"], [4, 11, 0, "upos"], [11, 17, 0, "deprel"], [11, 17, 0, "head"], [11, 17, 0, "upos"], [17, 21, 0, "deprel"], [17, 21, 0, "head"], [17, 21, 0, "upos"], [21, 31, 0, "deprel"], [21, 31, 0, "head"], [21, 31, 0, "upos"]]', NULL, 1, NULL, '# sent_id = c22
# text = Juno spotted herons with binoculars
1	Juno	x	PROPN	_	_	2	nsubj	_	_
2	spotted	spott	VERB	_	_	0	root	_	_
3	herons	heron	NOUN	_	_	2	obj	_	_
4	with	with	ADP	_	_	5	case	_	_
5	binoculars	binocular	NOUN	_	_	2	obl	_	_

');
INSERT INTO public.source_files VALUES
	(1, 1, 1, '22_concurrent_edit.conllu', 'gold', '\x01000000'),
	(2, 1, 2, '06_empty_nodes.conllu', 'gold', '\x0200000003000000'),
	(3, 1, 3, '25_split_leakage.jsonl', NULL, '\x0400000005000000060000000700000008000000'),
	(4, 1, 4, '22_concurrent_edit.conllu', 'user:2', '\x01000000');
INSERT INTO public.tallies VALUES
	(1, 1, 'reopened', 19462, 1, 0),
	(2, 2, 'gold', 19462, 2, 4),
	(4, 3, 'new', 19462, 5, 10);
INSERT INTO public.threads VALUES
	(1, 1, 1, 1, NULL, false, false);
INSERT INTO public.ties VALUES
	(1, 1, 7, 'reply', '9007199254740993001');
INSERT INTO public.tweets VALUES
	(1, 1, 1, 1, 'Juno spotted herons with binoculars', 'c22', '# sent_id = c22
# text = Juno spotted herons with binoculars
1	Juno	_	_	_	_	_	_	_	_
2	spotted	_	_	_	_	_	_	_	_
3	herons	_	_	_	_	_	_	_	_
4	with	_	_	_	_	_	_	_	_
5	binoculars	_	_	_	_	_	_	_	_

', 7434521986531186829, 1595730779860744772, 'train', NULL, false, 326820297, 0.03237266446202414, false, false, 'reopened', 0, false, NULL, NULL),
	(2, 1, 2, 2, 'Mirel got soup and Dovi rice', 'c06-1', '# sent_id = c06-1
# text = Mirel got soup and Dovi rice
1	Mirel	_	_	_	_	_	_	_	_
2	got	_	_	_	_	_	_	_	_
3	soup	_	_	_	_	_	_	_	_
4	and	_	_	_	_	_	_	_	_
5	Dovi	_	_	_	_	_	_	_	_
6	rice	_	_	_	_	_	_	_	_

', 742109847551943324, 6352516387576167007, 'train', NULL, false, 129180664, 0.051947102874803384, false, false, 'gold', 2, false, NULL, NULL),
	(3, 1, 2, 3, 'lids upstairs', 'c06-2', '# sent_id = c06-2
# text = lids upstairs
1	lids	_	_	_	_	_	_	_	_
2	upstairs	_	_	_	_	_	_	_	_

', 6000176668779484902, 6000176668779484902, 'train', NULL, false, 188887964, 0.09673516254467955, false, false, 'gold', 2, false, NULL, NULL),
	(4, 1, 3, 4, 'the library cat has a new scarf URL63072807', '9007199254740993001', NULL, 2587841016075746954, 5432890485713789516, 'test', 4, false, 883855883, 0.009617547916796487, false, false, 'new', 2, false, NULL, NULL),
	(5, 1, 3, 5, 'RT @USER72360006: the library cat has a new scarf URL77410459', '9007199254740993002', NULL, 1488748759346162348, 5432890485713789516, 'test', 4, false, 56915507, 0.008145725823858387, false, false, 'new', 2, false, NULL, NULL),
	(6, 1, 3, 6, 'The library cat has a new scarf!!', '9007199254740993003', NULL, 9024273314449831786, 5432890485713789516, 'test', 4, false, 461654718, 0.005898728092071017, false, false, 'new', 2, false, NULL, NULL),
	(7, 1, 3, 7, '@USER72360006 who knitted it', '9007199254740993004', NULL, 3819858144161023687, -3744372080362191426, 'test', 4, false, 774087463, 0.013929184582811973, false, false, 'new', 2, false, NULL, NULL),
	(8, 1, 3, 8, 'my bike chain snapped uphill', '9007199254740993005', NULL, -6647182011094942758, -6647182011094942758, 'train', NULL, false, 214659602, 0.03034685676592641, false, false, 'new', 2, false, NULL, NULL);
INSERT INTO public.users VALUES
	(1, 'lead', 'lead', NULL, false, '4a70ad4065fca76eef6a6a700dfab674', 'f53ce305dcb3081e82ccaa54f4a36cda', NULL),
	(2, 'first', 'first', NULL, false, 'd0561892793d74cf315493aa700b0bd1', '491b984c43dfc73fce17bb9a99a556c1', 1),
	(3, 'second', 'second', NULL, false, 'f4272c611cea29e720cb228b2cd986de', 'f81a5e1efed53ca13b36d9f52ed2ade0', NULL),
	(4, 'third', 'third', NULL, false, 'd9dcc9056f7703020d59b5dba03bade4', 'fbacfc3182787f62df64a9292ebe5d52', NULL);
INSERT INTO public.work_tallies VALUES
	(1, true, 'submitted', 1, 1, 0, 19462, 1, 0, 0, 0),
	(2, false, 'submitted', 1, 2, 0, 19462, 1, 0, 0, 0),
	(3, false, 'skipped', 2, 3, 1, 19462, 1, 0, 0, 0),
	(4, false, 'draft', 1, 4, 1, 19462, 1, 0, 0, 0),
	(5, false, 'held', 1, 4, 0, 19462, 1, 0, 0, 0);
SELECT pg_catalog.setval('public.annotations_id_seq', 14, true);
SELECT pg_catalog.setval('public.api_tokens_id_seq', 1, false);
SELECT pg_catalog.setval('public.assignments_id_seq', 1, true);
SELECT pg_catalog.setval('public.backups_id_seq', 1, false);
SELECT pg_catalog.setval('public.batches_id_seq', 4, true);
SELECT pg_catalog.setval('public.comments_id_seq', 1, true);
SELECT pg_catalog.setval('public.doubts_id_seq', 8, true);
SELECT pg_catalog.setval('public.events_id_seq', 4, true);
SELECT pg_catalog.setval('public.jobs_id_seq', 1, false);
SELECT pg_catalog.setval('public.links_id_seq', 1, false);
SELECT pg_catalog.setval('public.members_id_seq', 4, true);
SELECT pg_catalog.setval('public.models_id_seq', 1, true);
SELECT pg_catalog.setval('public.projects_id_seq', 1, true);
SELECT pg_catalog.setval('public.releases_id_seq', 1, false);
SELECT pg_catalog.setval('public.removals_id_seq', 1, false);
SELECT pg_catalog.setval('public.revisions_id_seq', 17, true);
SELECT pg_catalog.setval('public.rewrite_items_id_seq', 1, false);
SELECT pg_catalog.setval('public.rewrites_id_seq', 1, false);
SELECT pg_catalog.setval('public.rulings_id_seq', 1, false);
SELECT pg_catalog.setval('public.source_files_id_seq', 4, true);
SELECT pg_catalog.setval('public.suspects_id_seq', 1, false);
SELECT pg_catalog.setval('public.tallies_id_seq', 8, true);
SELECT pg_catalog.setval('public.threads_id_seq', 1, true);
SELECT pg_catalog.setval('public.ties_id_seq', 1, true);
SELECT pg_catalog.setval('public.tweets_id_seq', 8, true);
SELECT pg_catalog.setval('public.users_id_seq', 4, true);
SELECT pg_catalog.setval('public.work_tallies_id_seq', 5, true);
ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.annotations
    ADD CONSTRAINT pk_annotations PRIMARY KEY (id);
ALTER TABLE ONLY public.api_tokens
    ADD CONSTRAINT pk_api_tokens PRIMARY KEY (id);
ALTER TABLE ONLY public.assignments
    ADD CONSTRAINT pk_assignments PRIMARY KEY (id);
ALTER TABLE ONLY public.backups
    ADD CONSTRAINT pk_backups PRIMARY KEY (id);
ALTER TABLE ONLY public.batches
    ADD CONSTRAINT pk_batches PRIMARY KEY (id);
ALTER TABLE ONLY public.comments
    ADD CONSTRAINT pk_comments PRIMARY KEY (id);
ALTER TABLE ONLY public.doubts
    ADD CONSTRAINT pk_doubts PRIMARY KEY (id);
ALTER TABLE ONLY public.events
    ADD CONSTRAINT pk_events PRIMARY KEY (id);
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT pk_jobs PRIMARY KEY (id);
ALTER TABLE ONLY public.links
    ADD CONSTRAINT pk_links PRIMARY KEY (id);
ALTER TABLE ONLY public.members
    ADD CONSTRAINT pk_members PRIMARY KEY (id);
ALTER TABLE ONLY public.models
    ADD CONSTRAINT pk_models PRIMARY KEY (id);
ALTER TABLE ONLY public.projects
    ADD CONSTRAINT pk_projects PRIMARY KEY (id);
ALTER TABLE ONLY public.releases
    ADD CONSTRAINT pk_releases PRIMARY KEY (id);
ALTER TABLE ONLY public.removals
    ADD CONSTRAINT pk_removals PRIMARY KEY (id);
ALTER TABLE ONLY public.revisions
    ADD CONSTRAINT pk_revisions PRIMARY KEY (id);
ALTER TABLE ONLY public.rewrite_items
    ADD CONSTRAINT pk_rewrite_items PRIMARY KEY (id);
ALTER TABLE ONLY public.rewrites
    ADD CONSTRAINT pk_rewrites PRIMARY KEY (id);
ALTER TABLE ONLY public.rulings
    ADD CONSTRAINT pk_rulings PRIMARY KEY (id);
ALTER TABLE ONLY public.source_files
    ADD CONSTRAINT pk_source_files PRIMARY KEY (id);
ALTER TABLE ONLY public.suspects
    ADD CONSTRAINT pk_suspects PRIMARY KEY (id);
ALTER TABLE ONLY public.tallies
    ADD CONSTRAINT pk_tallies PRIMARY KEY (id);
ALTER TABLE ONLY public.threads
    ADD CONSTRAINT pk_threads PRIMARY KEY (id);
ALTER TABLE ONLY public.ties
    ADD CONSTRAINT pk_ties PRIMARY KEY (id);
ALTER TABLE ONLY public.tweets
    ADD CONSTRAINT pk_tweets PRIMARY KEY (id);
ALTER TABLE ONLY public.users
    ADD CONSTRAINT pk_users PRIMARY KEY (id);
ALTER TABLE ONLY public.work_tallies
    ADD CONSTRAINT pk_work_tallies PRIMARY KEY (id);
ALTER TABLE ONLY public.annotations
    ADD CONSTRAINT uq_annotations_tweet_id_layer UNIQUE (tweet_id, layer);
ALTER TABLE ONLY public.api_tokens
    ADD CONSTRAINT uq_api_tokens_digest UNIQUE (digest);
ALTER TABLE ONLY public.assignments
    ADD CONSTRAINT uq_assignments_tweet_id_user_id UNIQUE (tweet_id, user_id);
ALTER TABLE ONLY public.comments
    ADD CONSTRAINT uq_comments_operation_id UNIQUE (operation_id);
ALTER TABLE ONLY public.doubts
    ADD CONSTRAINT uq_doubts_tweet_id UNIQUE (tweet_id);
ALTER TABLE ONLY public.links
    ADD CONSTRAINT uq_links_digest UNIQUE (digest);
ALTER TABLE ONLY public.members
    ADD CONSTRAINT uq_members_project_id_user_id UNIQUE (project_id, user_id);
ALTER TABLE ONLY public.models
    ADD CONSTRAINT uq_models_project_id_number UNIQUE (project_id, number);
ALTER TABLE ONLY public.projects
    ADD CONSTRAINT uq_projects_folded_name UNIQUE (folded_name);
ALTER TABLE ONLY public.releases
    ADD CONSTRAINT uq_releases_project_id_version UNIQUE (project_id, version);
ALTER TABLE ONLY public.revisions
    ADD CONSTRAINT uq_revisions_annotation_id_number UNIQUE (annotation_id, number);
ALTER TABLE ONLY public.tallies
    ADD CONSTRAINT uq_tallies_batch_id_status_writer UNIQUE (batch_id, status, writer);
ALTER TABLE ONLY public.users
    ADD CONSTRAINT uq_users_folded_name UNIQUE (folded_name);
ALTER TABLE ONLY public.users
    ADD CONSTRAINT uq_users_session_key UNIQUE (session_key);
ALTER TABLE ONLY public.work_tallies
    ADD CONSTRAINT uq_work_tallies_key UNIQUE (batch_id, user_id, on_gold, state, model_number, writer);
CREATE INDEX ix_annotations_batch ON public.annotations USING btree (batch_id) WHERE (batch_id IS NOT NULL);
CREATE INDEX ix_annotations_editor ON public.annotations USING btree (project_id, editor_id, state, submitted_at) WHERE (editor_id IS NOT NULL);
CREATE INDEX ix_annotations_flagged ON public.annotations USING btree (project_id, flagged, layer, tweet_id) WHERE flagged;
CREATE INDEX ix_annotations_made_here ON public.annotations USING btree (project_id, layer, state, submitted_at) WHERE (words IS NOT NULL);
CREATE INDEX ix_annotations_project_id_layer_state_submitted_at ON public.annotations USING btree (project_id, layer, state, submitted_at);
CREATE INDEX ix_api_tokens_user_id ON public.api_tokens USING btree (user_id);
CREATE INDEX ix_assignments_project_id_by_hand_touched_at ON public.assignments USING btree (project_id, by_hand, touched_at);
CREATE INDEX ix_assignments_project_id_user_id_id ON public.assignments USING btree (project_id, user_id, id);
CREATE INDEX ix_batches_project_id ON public.batches USING btree (project_id);
CREATE INDEX ix_comments_thread_id ON public.comments USING btree (thread_id);
CREATE INDEX ix_events_project_id ON public.events USING btree (project_id);
CREATE INDEX ix_jobs_project_id ON public.jobs USING btree (project_id);
CREATE INDEX ix_jobs_state ON public.jobs USING btree (state);
CREATE INDEX ix_members_user_id ON public.members USING btree (user_id);
CREATE INDEX ix_removals_project_id_key ON public.removals USING btree (project_id, key);
CREATE INDEX ix_revisions_operation ON public.revisions USING btree (operation_id) WHERE (operation_id IS NOT NULL);
CREATE INDEX ix_rewrite_items_annotation_id ON public.rewrite_items USING btree (annotation_id);
CREATE INDEX ix_rewrite_items_rewrite_id_id ON public.rewrite_items USING btree (rewrite_id, id);
CREATE INDEX ix_rewrite_items_rewrite_id_state_id ON public.rewrite_items USING btree (rewrite_id, state, id);
CREATE INDEX ix_rewrites_project_id ON public.rewrites USING btree (project_id);
CREATE INDEX ix_rulings_project_id_form_id ON public.rulings USING btree (project_id, form, id);
CREATE INDEX ix_rulings_tweet_id ON public.rulings USING btree (tweet_id);
CREATE INDEX ix_source_files_batch_id ON public.source_files USING btree (batch_id);
CREATE INDEX ix_source_files_project_id_name ON public.source_files USING btree (project_id, name);
CREATE INDEX ix_suspects_annotation_id ON public.suspects USING btree (annotation_id);
CREATE INDEX ix_suspects_project_id_dismissed_score ON public.suspects USING btree (project_id, dismissed, score);
CREATE INDEX ix_threads_project_id_resolved_needs_ruling ON public.threads USING btree (project_id, resolved, needs_ruling);
CREATE INDEX ix_threads_tweet_id ON public.threads USING btree (tweet_id);
CREATE INDEX ix_ties_project_id_key_tweet_id ON public.ties USING btree (project_id, key, tweet_id);
CREATE INDEX ix_ties_tweet_id ON public.ties USING btree (tweet_id);
CREATE INDEX ix_tweets_batch_id_position ON public.tweets USING btree (batch_id, "position");
CREATE INDEX ix_tweets_by_doubt ON public.tweets USING btree (project_id, status, split, uncertainty) WHERE (status = 'new'::text);
CREATE INDEX ix_tweets_by_lot ON public.tweets USING btree (project_id, status, lot) WHERE (status = 'new'::text);
CREATE INDEX ix_tweets_by_scrambling ON public.tweets USING btree (project_id, status, split, scrambled) WHERE ((status = 'new'::text) AND (scrambled IS NOT NULL));
CREATE INDEX ix_tweets_disputed ON public.tweets USING btree (project_id, disputed, "position") WHERE disputed;
CREATE INDEX ix_tweets_group ON public.tweets USING btree (group_id) WHERE (group_id IS NOT NULL);
CREATE INDEX ix_tweets_practice ON public.tweets USING btree (project_id, practice, "position") WHERE practice;
CREATE INDEX ix_tweets_project_id_copy_key ON public.tweets USING btree (project_id, copy_key);
CREATE INDEX ix_tweets_project_id_position ON public.tweets USING btree (project_id, "position");
CREATE INDEX ix_tweets_project_id_source_id ON public.tweets USING btree (project_id, source_id);
CREATE INDEX ix_tweets_project_id_status_position ON public.tweets USING btree (project_id, status, "position");
CREATE INDEX ix_tweets_project_id_text_key ON public.tweets USING btree (project_id, text_key);
CREATE INDEX ix_tweets_scrambled ON public.tweets USING btree (project_id, "position") WHERE (scrambled > (0.5)::double precision);
CREATE INDEX ix_tweets_unaided ON public.tweets USING btree (project_id, unaided, "position") WHERE unaided;
CREATE TRIGGER tally_annotations_delete AFTER DELETE ON public.annotations REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION public.tally_annotations_delete();
CREATE TRIGGER tally_annotations_insert AFTER INSERT ON public.annotations REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.tally_annotations_insert();
CREATE TRIGGER tally_annotations_update AFTER UPDATE ON public.annotations REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.tally_annotations_update();
CREATE TRIGGER tally_assignments_delete AFTER DELETE ON public.assignments REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION public.tally_assignments_delete();
CREATE TRIGGER tally_assignments_insert AFTER INSERT ON public.assignments REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.tally_assignments_insert();
CREATE TRIGGER tally_assignments_update AFTER UPDATE ON public.assignments REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.tally_assignments_update();
CREATE TRIGGER tally_delete AFTER DELETE ON public.tweets REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION public.tally_delete();
CREATE TRIGGER tally_insert AFTER INSERT ON public.tweets REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.tally_insert();
CREATE TRIGGER tally_update AFTER UPDATE ON public.tweets REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.tally_update();
ALTER TABLE ONLY public.annotations
    ADD CONSTRAINT fk_annotations_project_id FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.annotations
    ADD CONSTRAINT fk_annotations_tweet_id FOREIGN KEY (tweet_id) REFERENCES public.tweets(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.annotations
    ADD CONSTRAINT fk_annotations_user_id FOREIGN KEY (user_id) REFERENCES public.users(id);
ALTER TABLE ONLY public.api_tokens
    ADD CONSTRAINT fk_api_tokens_user_id FOREIGN KEY (user_id) REFERENCES public.users(id);
ALTER TABLE ONLY public.assignments
    ADD CONSTRAINT fk_assignments_project_id FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.assignments
    ADD CONSTRAINT fk_assignments_tweet_id FOREIGN KEY (tweet_id) REFERENCES public.tweets(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.assignments
    ADD CONSTRAINT fk_assignments_user_id FOREIGN KEY (user_id) REFERENCES public.users(id);
ALTER TABLE ONLY public.batches
    ADD CONSTRAINT fk_batches_author_id FOREIGN KEY (author_id) REFERENCES public.users(id);
ALTER TABLE ONLY public.batches
    ADD CONSTRAINT fk_batches_project_id FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.comments
    ADD CONSTRAINT fk_comments_author_id FOREIGN KEY (author_id) REFERENCES public.users(id);
ALTER TABLE ONLY public.comments
    ADD CONSTRAINT fk_comments_thread_id FOREIGN KEY (thread_id) REFERENCES public.threads(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.doubts
    ADD CONSTRAINT fk_doubts_tweet_id FOREIGN KEY (tweet_id) REFERENCES public.tweets(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.events
    ADD CONSTRAINT fk_events_author_id FOREIGN KEY (author_id) REFERENCES public.users(id);
ALTER TABLE ONLY public.events
    ADD CONSTRAINT fk_events_project_id FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT fk_jobs_project_id FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.links
    ADD CONSTRAINT fk_links_project_id FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.links
    ADD CONSTRAINT fk_links_user_id FOREIGN KEY (user_id) REFERENCES public.users(id);
ALTER TABLE ONLY public.members
    ADD CONSTRAINT fk_members_project_id FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.members
    ADD CONSTRAINT fk_members_user_id FOREIGN KEY (user_id) REFERENCES public.users(id);
ALTER TABLE ONLY public.models
    ADD CONSTRAINT fk_models_project_id FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.releases
    ADD CONSTRAINT fk_releases_author_id FOREIGN KEY (author_id) REFERENCES public.users(id);
ALTER TABLE ONLY public.releases
    ADD CONSTRAINT fk_releases_project_id FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.removals
    ADD CONSTRAINT fk_removals_project_id FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.revisions
    ADD CONSTRAINT fk_revisions_annotation_id FOREIGN KEY (annotation_id) REFERENCES public.annotations(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.revisions
    ADD CONSTRAINT fk_revisions_author_id FOREIGN KEY (author_id) REFERENCES public.users(id);
ALTER TABLE ONLY public.rewrite_items
    ADD CONSTRAINT fk_rewrite_items_annotation_id FOREIGN KEY (annotation_id) REFERENCES public.annotations(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.rewrite_items
    ADD CONSTRAINT fk_rewrite_items_rewrite_id FOREIGN KEY (rewrite_id) REFERENCES public.rewrites(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.rewrites
    ADD CONSTRAINT fk_rewrites_author_id FOREIGN KEY (author_id) REFERENCES public.users(id);
ALTER TABLE ONLY public.rewrites
    ADD CONSTRAINT fk_rewrites_project_id FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.rulings
    ADD CONSTRAINT fk_rulings_project_id FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.rulings
    ADD CONSTRAINT fk_rulings_tweet_id FOREIGN KEY (tweet_id) REFERENCES public.tweets(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.source_files
    ADD CONSTRAINT fk_source_files_batch_id FOREIGN KEY (batch_id) REFERENCES public.batches(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.source_files
    ADD CONSTRAINT fk_source_files_project_id FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.suspects
    ADD CONSTRAINT fk_suspects_annotation_id FOREIGN KEY (annotation_id) REFERENCES public.annotations(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.suspects
    ADD CONSTRAINT fk_suspects_project_id FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.threads
    ADD CONSTRAINT fk_threads_author_id FOREIGN KEY (author_id) REFERENCES public.users(id);
ALTER TABLE ONLY public.threads
    ADD CONSTRAINT fk_threads_project_id FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.threads
    ADD CONSTRAINT fk_threads_tweet_id FOREIGN KEY (tweet_id) REFERENCES public.tweets(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.ties
    ADD CONSTRAINT fk_ties_project_id FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.ties
    ADD CONSTRAINT fk_ties_tweet_id FOREIGN KEY (tweet_id) REFERENCES public.tweets(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.tweets
    ADD CONSTRAINT fk_tweets_batch_id FOREIGN KEY (batch_id) REFERENCES public.batches(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.tweets
    ADD CONSTRAINT fk_tweets_project_id FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.users
    ADD CONSTRAINT fk_users_invited_to_id FOREIGN KEY (invited_to_id) REFERENCES public.projects(id);
