# Database clients, and the tools of frameworks that manage a database.

psql, pgcli, usql:
  stdin: query
  options:
    -h, --host: value
    -p, --port: value
    -U, --username: value
    -d, --dbname: value
    -v, --set, --variable: value
    -F, --field-separator: value
    -R, --record-separator: value
    -P, --pset: value
    -f, --file: read
    -o, --output: write
    -c, --command: query

mysql, mariadb, mycli, mysqlsh:
  stdin: query
  options:
    -h, --host: value
    -P, --port: value
    -u, --user: value
    -D, --database: value
    -S, --socket: value
    -p, --password: joined
    -e, --execute: query
    --init-command: query

sqlite, duckdb, litecli:
  traits: [single_dash, versioned]
  operands: [value, query...]
  stdin: query
  options:
    -separator: value
    -newline: value
    -nullvalue: value
    -init: read
    -cmd: query
    -c, -s: query

mongo, mongosh:
  language: javascript
  stdin: query
  options:
    --host: value
    --port: value
    -u, --username: value
    -p, --password: value
    --authenticationDatabase: value
    -f, --file: read
    --eval: query

redis-cli, valkey-cli, keydb-cli:
  traits: [ignores_case]
  operands: [query...]
  stdin: query
  options:
    -h: value
    -p: value
    -s: value
    -a, --pass: value
    -u: value
    -n: value
    -r: value
    -i: value
    -d: value
    --user: value
    --pattern: value
    --cacert: value
    --cert: value
    --key: value

clickhouse, clickhouse-client, snowsql, sqlcmd:
  stdin: query
  options:
    -h, --host: value
    --port: value
    -u, --user: value
    --password: value
    -d, --database: value
    -S: value
    -U: value
    -P: value
    -q, --query: query
    -Q: query

cqlsh, cockroach, trino, presto, hive, beeline, spark-sql, influx:
  stdin: query
  options:
    -u: value
    -p: value
    -k: value
    --url: value
    --host: value
    --server: value
    -e, --execute, -execute: query

bq, turso, cypher-shell, sqlplus:
  operands: [query...]
  stdin: query
  options:
    --project_id: value
    --location: value
    --format: value

pg_restore, pg_dump:
  options:
    -h, --host: value
    -p, --port: value
    -U, --username: value
    -d, --dbname: value
    -j, --jobs: value
    -n, --schema: value
    -t, --table: value
    -F, --format: value
    -c, --clean: flag
    -C, --create: flag
    -f, --file: write

mysqladmin, mariadb-admin:
  options:
    -h, --host: value
    -P, --port: value
    -u, --user: value
    -S, --socket: value
    -p, --password: joined

snow sql, prisma db execute:
  stdin: query
  options:
    -c, --command: query
    -q, --query: query

supabase db query:
  operands: [query]
  stdin: query

supabase db:
  operands: [verb]

dolt sql:
  stdin: query
  options:
    -q, --query: query

pscale shell, fly postgres connect, flyctl postgres connect, fly mpg connect, railway connect, gcloud sql connect:
  stdin: query

sqlite-utils:
  operands: [value, query]

dropdb, dropuser:
  options:
    -h, --host: value
    -p, --port: value
    -U, --username: value
    -V, --version: flag

etcdctl, rabbitmqctl, nodetool:
  operands: [verb]

flask, wp:
  operands: [verb]

celery:
  operands: [verb]
  options:
    -A, --app: value

flyway, migrate, goose:
  traits: [single_dash]
  options:
    -path: value
    -database: value
    -source: value
    -dir: value

alembic:
  operands: [verb]
  options:
    -c, --config: value
    -n, --name: value
    -x: value
    -m, --message: text

# These are started through their interpreter: `php artisan`, `python manage.py`, `node ace`.
php, python, node, sail, symfony, spring:
  traits: [launcher]

artisan, console, ace, manage.py, rails, rake:
  traits: [package_tool]

artisan:
  language: perl
  options:
    --env: value
  verbs:
    db: { stdin: query }
    tinker:
      stdin: source
      options:
        --execute: source

manage.py, django-admin, django:
  language: python
  verbs:
    dbshell: { stdin: query }
    shell, shell_plus:
      stdin: source
      options:
        -c, --command: source

rails:
  language: ruby
  options:
    -e, --environment: value
  verbs:
    dbconsole: { aliases: [db], stdin: query }
    console: { aliases: [c], stdin: source }
    runner: { aliases: [r], operands: [source] }
    generate: { aliases: [g] }
    destroy: { aliases: [d] }
    server: { aliases: [s] }
    test: { aliases: [t] }

mix run:
  options:
    -e, --eval: source

flask:
  language: python

flask shell:
  stdin: source
