# The SQL statements and Redis commands that are destructive. See docs/databases.md.
version: 1
statements:
  - id: drop
    form: sql-object
    phrases: [DROP TABLE, DROP DATABASE, DROP SCHEMA, DROP MATERIALIZED VIEW, DROP VIEW, DROP INDEX,
      DROP SEQUENCE, DROP FUNCTION, DROP PROCEDURE, DROP ROUTINE, DROP TRIGGER, DROP EVENT TRIGGER,
      DROP EVENT, DROP TYPE, DROP DOMAIN, DROP EXTENSION, DROP USER, DROP ROLE, DROP GROUP, DROP LOGIN,
      DROP OWNED BY, DROP TABLESPACE, DROP KEYSPACE, DROP FOREIGN TABLE, DROP PUBLICATION,
      DROP SUBSCRIPTION, DROP POLICY, DROP RULE, DROP SERVER, DROP AGGREGATE, DROP PACKAGE, DROP SYNONYM,
      DROP EXTERNAL TABLE, DROP CATALOG, DROP DICTIONARY, DROP WAREHOUSE]
    match: [drop table if exists orders, select 1; drop schema shop cascade]
    no_match: [drop temporary table orders, select 'drop table orders']
  - id: truncate
    form: sql-object
    phrases: [TRUNCATE TABLE, TRUNCATE]
    verb: TRUNCATE
    match: [truncate orders, truncate table orders]
    no_match: ["select truncate(price, 2) from orders"]
  - id: every-row
    form: sql-rows
    phrases: [DELETE, UPDATE]
    match: [delete from orders, update orders set paid = 1 where 1 = 1]
    no_match: [delete from orders where id = 7]
  - id: alter-drop
    form: sql-alteration
    phrases: [DROP]
    except: [DROP DEFAULT, DROP NOT, DROP IDENTITY, DROP EXPRESSION]
    match: [alter table orders drop column total]
    no_match: [alter table orders alter total drop not null]
  - id: alter-truncate
    form: sql-alteration
    phrases: [TRUNCATE PARTITION]
    verb: ALTER TABLE TRUNCATE
    match: [alter table orders truncate partition p1]
    no_match: [alter table orders add partition (partition p1)]
  - id: alter-disable
    form: sql-alteration
    phrases: [DISABLE TRIGGER, DISABLE ROW]
    verb: ALTER TABLE DISABLE
    match: [alter table orders disable row level security]
    no_match: [alter table orders disable keys]
  - id: sql-server
    form: sql-server
    phrases: [SHUTDOWN, RESET MASTER, RESET BINARY LOGS, PURGE BINARY LOGS, PURGE MASTER LOGS]
    match: [shutdown, purge binary logs before now()]
    no_match: [select shutdown from machines]

  # A server that follows another discards its own data first.
  - id: redis
    form: redis
    phrases: [FLUSHALL, FLUSHDB, SHUTDOWN, SWAPDB, REPLICAOF, SLAVEOF, CLUSTER RESET, CLUSTER FLUSHSLOTS,
      FUNCTION FLUSH, ACL DELUSER, DEBUG SEGFAULT, FT.DROPINDEX]
    except: [SHUTDOWN ABORT, REPLICAOF NO, SLAVEOF NO]
    match: [flushall async, cluster reset hard, replicaof 192.0.2.1 6379]
    no_match: [get flushall, cluster info, replicaof no one]
  - id: redis-many-keys
    form: redis
    phrases: [DEL, UNLINK]
    min_keys: 100
    match:
      - del a b c d e f g h i j a b c d e f g h i j a b c d e f g h i j a b c d e f g h i j a b c d e f g h i j
        a b c d e f g h i j a b c d e f g h i j a b c d e f g h i j a b c d e f g h i j a b c d e f g h i j
    no_match: [del a b c]
  - id: redis-script-flush
    form: redis-script
    phrases: [FLUSHALL, FLUSHDB]
    match: [eval "return redis.call('flushdb')" 0]
    no_match: ["eval \"return redis.call('get', 'flushdb')\" 0"]
  - id: redis-script-delete
    form: redis-script
    phrases: [KEYS DEL, KEYS UNLINK, SCAN DEL, SCAN UNLINK]
    verb: EVAL DEL
    match: ["eval \"return redis.call('del', unpack(redis.call('keys', '*')))\" 0"]
    no_match: ["eval \"return redis.call('del', KEYS[1])\" 1 lock"]
