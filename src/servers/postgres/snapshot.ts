/**
 * Keeps a copy of every row and sequence in a schema of its own, lists what is created later, and counts changes to the
 * rest. Emptying a few tables, and dropping those that an app has made, takes far less time than copying a database.
 */
export const TAKE_SNAPSHOT = `
CREATE SCHEMA kafka_double;
CREATE TABLE kafka_double.relations (relation regclass, is_table boolean, refill text);
CREATE SEQUENCE kafka_double.schema_changes;
CREATE TABLE kafka_double.created (classid oid, objid oid, is_part boolean);
CREATE VIEW kafka_double.own_size AS SELECT (SELECT count(*) FROM pg_class) AS classes, (SELECT count(*) FROM pg_depend) AS links;
CREATE TABLE kafka_double.size AS TABLE kafka_double.own_size;
CREATE TABLE kafka_double.large_objects AS SELECT oid FROM pg_largeobject_metadata;
CREATE VIEW kafka_double.own_settings AS SELECT * FROM pg_db_role_setting
  WHERE setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()));
CREATE TABLE kafka_double.settings AS SELECT setdatabase = 0 AS is_global, setrole, setconfig FROM kafka_double.own_settings;

DO $$
DECLARE
  one record;
  columns text;
  has_rows boolean;
  refill text;
BEGIN
  FOR one IN
    SELECT class.oid, relkind, format('%I.%I', nspname, relname) AS name
    FROM pg_class class JOIN pg_namespace namespace ON namespace.oid = relnamespace
    WHERE relkind IN ('r', 'S') AND nspname !~ '^(pg_|information_schema$|kafka_double$)' ORDER BY class.oid
  LOOP
    IF one.relkind = 'S' THEN
      EXECUTE format('SELECT format(''SELECT setval(%s, %%s, %%L)'', last_value, is_called) FROM %s', one.oid, one.name)
        INTO refill;
    ELSE
      SELECT string_agg(quote_ident(attname), ', ') INTO columns FROM pg_attribute
        WHERE attrelid = one.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = '';
      EXECUTE format('SELECT EXISTS (SELECT FROM ONLY %s)', one.name) INTO has_rows;
      refill := NULL;
      IF has_rows AND columns IS NOT NULL THEN
        EXECUTE format('CREATE TABLE kafka_double.rows_%s AS SELECT %s FROM ONLY %s', one.oid, columns, one.name);
        refill := format('INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE TABLE kafka_double.rows_%s', one.name, columns, one.oid);
      END IF;
    END IF;
    INSERT INTO kafka_double.relations VALUES (one.oid, one.relkind = 'r', refill);
  END LOOP;
END $$;

CREATE FUNCTION kafka_double.restore() RETURNS boolean LANGUAGE plpgsql
SET session_replication_role = replica SET client_min_messages = warning SET lock_timeout = '1s' AS $$
DECLARE
  used text;
  statement text;
  one record;
BEGIN
  IF (SELECT is_called FROM kafka_double.schema_changes) THEN RETURN false; END IF;
  FOR one IN SELECT DISTINCT * FROM kafka_double.created ORDER BY is_part, objid LOOP
    SELECT 'DROP ' || replace(type, 'composite ', '') || ' ' || identity || ' CASCADE' INTO statement
      FROM pg_identify_object(one.classid, one.objid, 0);
    IF statement IS NOT NULL THEN EXECUTE statement; END IF;
  END LOOP;
  IF FOUND THEN
    -- Something old may have been attached to something new, and have gone with it.
    IF EXISTS (TABLE kafka_double.own_size EXCEPT TABLE kafka_double.size) THEN RETURN false; END IF;
    DELETE FROM kafka_double.created;
  END IF;
  SELECT string_agg('ONLY ' || relation, ', ') INTO used FROM kafka_double.relations
    WHERE is_table AND pg_relation_size(relation) > 0;
  IF used IS NOT NULL THEN EXECUTE 'TRUNCATE ' || used || ' CASCADE'; END IF;
  FOR statement IN SELECT refill FROM kafka_double.relations WHERE refill IS NOT NULL LOOP EXECUTE statement; END LOOP;
  PERFORM lo_unlink(oid) FROM pg_largeobject_metadata WHERE oid NOT IN (TABLE kafka_double.large_objects);
  DELETE FROM kafka_double.own_settings;
  INSERT INTO pg_db_role_setting SELECT CASE WHEN is_global THEN 0 ELSE oid END, setrole, setconfig
    FROM kafka_double.settings, pg_database WHERE datname = current_database();
  RETURN true;
END $$;

CREATE FUNCTION kafka_double.note_change() RETURNS event_trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
  last_old oid := (SELECT oid FROM pg_event_trigger WHERE evtname = 'kafka_double');
  droppable regclass[] := '{pg_class, pg_type, pg_proc, pg_namespace, pg_extension, pg_trigger}';
BEGIN
  IF tg_tag LIKE 'DROP%' OR EXISTS (
    SELECT FROM pg_event_trigger_ddl_commands()
    WHERE (objid > last_old AND (in_extension OR classid = ANY (droppable))) IS NOT TRUE
  ) THEN
    PERFORM nextval('kafka_double.schema_changes');
  ELSE
    INSERT INTO kafka_double.created SELECT classid, objid, object_type IN ('index', 'sequence')
      FROM pg_event_trigger_ddl_commands() WHERE NOT in_extension;
  END IF;
END $$;
CREATE EVENT TRIGGER kafka_double ON ddl_command_end EXECUTE FUNCTION kafka_double.note_change();
UPDATE kafka_double.size SET (classes, links) = (TABLE kafka_double.own_size);
`;

/** A connection that is idle, and holds no lock, may be one that the test keeps for the next run. */
export const RESTORE = `
SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()
  AND (state <> 'idle' OR pid IN (SELECT pid FROM pg_locks WHERE locktype = 'advisory'));
SELECT kafka_double.restore() AS restored`;
