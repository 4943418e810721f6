# How programs take their arguments, and where in them a protected asset may be named. A tool's
# `names` are other names for its id, unless they are `distinct`.
version: 1
tools:
  - id: cd
    names: [chdir, pushd, set-location, push-location]
    builtin: cd
    naming: never
    single_dash: true
    slashes: true
    match: [cd /srv]
    no_match: [cdk deploy]
  - id: export
    names: [set, declare, typeset, local, readonly]
    builtin: export
    naming: never
    match: [export A=1]
    no_match: [exportfs]
  - id: echo
    names: [printf, write-output, write-host]
    builtin: echo
    naming: never
    match: [printf a]
    no_match: [printenv]
  # Their arguments are files and text, so a name among them is only a mention.
  - id: local-tools
    distinct: true
    naming: never
    names: [cat, tac, less, more, head, tail, bat, nl, od, xxd, hexdump, strings, base64, cut, sort,
      uniq, tr, wc, tee, diff, cmp, comm, ls, tree, stat, file, du, df, fd, locate, which, type,
      whereis, man, mkdir, touch, ln, cp, mv, basename, dirname, realpath, readlink, test, "[", "[[",
      "true", "false", for, case, sleep, date, ps, pgrep, vim, vi, nvim, nano, emacs, code, open, tar,
      zip, unzip, gzip, 7z, source, ".", read, printenv, rem, cc, gcc, g++, clang, clang++, cc1,
      cc1plus, as, ld, rustc, javac, tsc, eslint, prettier, rubocop, ruff, black, chmod, chown,
      chgrp, yq, unlink]
    match: [cat prod, /usr/bin/gcc-12 -c a.c]
    no_match: [curl a]
  - id: grep
    names: [egrep, fgrep, rg, ag, ack, sed, awk, gawk, jq, findstr, select-string]
    naming: never
    valued: [-A, -B, -C, -m, -g, -t, -T, -d, --glob, --iglob, --type, --include, --exclude,
      --exclude-dir]
    switches: ["-*"]
    match: [rg prod]
    no_match: [pgrep a]
  - id: rm
    names: [rimraf, trash, srm]
    naming: never
    switches: ["-*"]
    match: [rm -rf a]
    no_match: [rmdir a]
  - id: remove-item
    names: [ri, del, erase, rd, rmdir, clear-content]
    naming: never
    single_dash: true
    slashes: true
    valued: [-ErrorAction, -ea, -Filter, -Include, -Exclude]
    match: ['C:> RD /S /Q a']
    no_match: [remove-module a]
  - id: get-content
    names: [gc, copy-item, copy, xcopy, robocopy, compress-archive]
    naming: never
    single_dash: true
    slashes: true
    match: ['C:> Get-Content a']
    no_match: [get-command a]
  - id: find
    naming: never
    single_dash: true
    valued: ["-*"]
    switches: [-H, -L, -P, -delete, -print*, -depth, -xdev, -empty, -not, -prune, -o, -a]
    match: [find . -name a]
    no_match: [findmnt]
  - id: file-wipers
    distinct: true
    names: [shred, truncate]
    naming: never
    valued: [-s, -n, -r, --size, --iterations, --reference]
    switches: ["-*"]
    match: [shred -u a]
    no_match: [sh a]
  - id: mkfs
    names: [mkfs.*, mke2fs, mkswap, wipefs, blkdiscard, newfs]
    match: [mkfs.ext4 /dev/sdb]
    no_match: [mkfifo a]
  - id: windows-tools
    distinct: true
    names: [reg, sc, net, netsh, schtasks, vssadmin, wbadmin, bcdedit, wevtutil, cipher, format,
      cmdkey, setx, wmic, vaultcmd, vstest.console]
    slashes: true
    match: ['C:> reg.exe query a']
    no_match: [regedit]
  - id: cmdlets
    distinct: true
    names: [set-mppreference, set-netfirewallprofile, stop-service, convertto-securestring,
      remove-az*, get-azkeyvaultsecret, publish-module]
    single_dash: true
    match: ['C:> Remove-AzResourceGroup -Name a']
    no_match: [remove-item a]
  - id: test-script
    names: ["*_test.rb", test_*.py, "*_test.py", runtests.py]
    naming: hosts
    match: [cart_test.rb]
    no_match: [latest.rb]

  - id: git
    naming: hosts
    folder: [-C, --work-tree]
    text: [-m, --message, --grep, -S, -G]
    valued: [-c, -o, -b, --git-dir, --namespace, --push-option, --repo]
    switches: ["-*"]
    match: [git status]
    no_match: [gitk]
  - id: gh
    names: [glab]
    naming: hosts
    text: [-t, -b, --title, --body, --notes]
    valued: [-R, -X, --repo, --method]
    match: [gh pr list]
    no_match: [ghc a.hs]
  # Here a word such as "production" is a build mode.
  - id: build-tools
    distinct: true
    naming: hosts
    names: [npx, bun, deno, vite, webpack, next, go, cargo, pip, uv, poetry, gem, bundle, dotnet,
      cmake, ninja, jest, vitest, pytest, rspec, composer]
    match: [vite build --mode production]
    no_match: [./deploy.sh production]
  - id: npm
    names: [npm, pnpm, yarn]
    distinct: true
    naming: hosts
    valued: [-w, -F, -C, --workspace, --filter, --prefix, --cwd, --dir, --registry]
    match: [pnpm test]
    no_match: [npx a]
  - {id: playwright, names: ["@playwright/test"], match: [playwright test], no_match: [play a]}
  - {id: biome, names: ["@biomejs/biome"], match: [biome check], no_match: [bio a]}
  - {id: ng, names: ["@angular/cli"], naming: hosts, match: [ng test], no_match: [ngrok]}
  - id: gradle
    names: [gradlew]
    naming: hosts
    valued: [-x, -p, -P, -D, --exclude-task, --project-dir]
    match: [./gradlew test]
    no_match: [grade]
  - id: mvn
    names: [mvnw, mvnd]
    naming: hosts
    single_dash: true
    valued: [-pl, -f, -s, -P, -T]
    match: [./mvnw verify]
    no_match: [mv a b]
  - id: make
    names: [gmake, just, task, mage]
    valued: [-C, -f, --directory, --file]
    match: [just test]
    no_match: [cmake .]
  - id: rails
    names: [rake]
    valued: [-e, --environment]
    match: [bin/rake db:migrate]
    no_match: [railway up]
  - id: django-admin
    names: [manage.py, django]
    match: [./manage.py test]
    no_match: [manage]

  - id: curl
    names: [curlie]
    connects: true
    text: [-d, --data*, --json, --noproxy, -o, --output, -A, -e, -w, --write-out, -u, --user]
    valued: [-X, -H, -F, -T, -b, -c, -m, -x, -K, -E, --request, --header, --form, --upload-file]
    match: [curl -s a]
    no_match: [curl-config]
  - id: network-clients
    distinct: true
    connects: true
    names: [wget, http, https, xh, nc, ncat, netcat, socat, telnet, grpcurl, aria2c, lynx, w3m]
    match: [wget a]
    no_match: [httpd]
  - id: invoke-webrequest
    names: [iwr, invoke-restmethod, irm]
    connects: true
    single_dash: true
    match: ['C:> irm a']
    no_match: [invoke-item a]
  - id: scp
    names: [sftp]
    valued: [-i, -o, -F, -J, -P, -l, -c]
    switches: ["-*"]
    match: [scp a b:c]
    no_match: [cp a b]
  - id: rsync
    valued: [-e, --rsh, --exclude, --include, --filter, --exclude-from]
    switches: ["-*"]
    match: [rsync -a a b]
    no_match: [rsyslogd]

  - id: psql
    names: [pgcli, usql]
    naming: parts
    statements: [-c, --command]
    valued: [-h, -p, -U, -d, -f, -v, -o, -F, -P, --host, --port, --username, --dbname, --file, --set]
    switches: ["-*"]
    match: [psql -l]
    no_match: [pg_dump]
  - id: postgres-tools
    distinct: true
    names: [dropdb, dropuser, pg_restore, pg_dump, pg_dumpall, createdb]
    naming: parts
    valued: [-h, -p, -U, -d, -f, --host, --port, --username, --dbname, --file]
    match: [dropdb a]
    no_match: [psql]
  - id: mysql
    names: [mariadb, mycli, mysqlsh]
    naming: parts
    statements: [-e, --execute]
    dialect: mysql
    valued: [-h, -P, -u, -D, -S, -p, --host, --port, --user, --database, --socket]
    switches: ["-*"]
    match: [mariadb shop]
    no_match: [mysqld]
  - id: mysql-tools
    distinct: true
    names: [mysqladmin, mariadb-admin, mysqldump, mariadb-dump]
    naming: parts
    valued: [-h, -P, -u, -S, -p, --host, --port, --user, --socket]
    switches: ["-*"]
    match: [mysqladmin ping]
    no_match: [mysql]
  - id: sql-clients
    distinct: true
    names: [clickhouse-client, clickhouse, cqlsh, cockroach, snowsql, snow, trino, presto, beeline,
      spark-sql, influx, bq, sqlplus]
    naming: parts
    statements: [-e, -q, --query, --execute, -execute]
    match: [cqlsh db]
    no_match: [sqlfluff]
  - id: sqlcmd
    names: [osql, invoke-sqlcmd]
    naming: parts
    single_dash: true
    statements: [-Q, -q, -Query]
    valued: [-S, -U, -P, -d, -i, -o]
    match: [sqlcmd -S db]
    no_match: [sqlc generate]
  - id: sqlite
    names: [duckdb, litecli]
    naming: never
    single_dash: true
    statements: [-c, -cmd]
    switches: ["-*"]
    match: [sqlite3 a.db]
    no_match: [sqlx]
  - id: mongosh
    names: [mongo]
    naming: parts
    statements: [--eval]
    dialect: mysql # both kinds of quotes hold values
    valued: [-u, -p, --host, --port, --username, --password]
    match: [mongo shop]
    no_match: [mongod]
  - id: redis-cli
    names: [valkey-cli, keydb-cli, iredis]
    valued: [-h, -p, -a, -n, -u, -s, -r, -i, --user, --pass, --cacert, --cert, --key, --pattern]
    switches: ["-*"]
    match: [valkey-cli ping]
    no_match: [redis-server]
  - id: kafka-topics
    names: [kafka-topics.sh, kafka-delete-records, kafka-delete-records.sh]
    naming: parts
    match: [kafka-topics.sh --list]
    no_match: [kafka-server-start.sh]

  - id: docker
    names: [podman, nerdctl, finch]
    naming: hosts
    valued: [-H, -c, -f, -p, -l, --host, --context, --config, --file, --project-*, --profile,
      --env-file, --log-level]
    match: [podman ps]
    no_match: [dockerd]
  - id: docker-compose
    names: [podman-compose]
    naming: hosts
    valued: [-f, -p, --file, --project-*, --profile, --env-file]
    match: [docker-compose up]
    no_match: [composer]
  - id: kubectl
    names: [oc, kubecolor]
    naming: parts
    valued: [-n, -f, -k, -l, -o, -c, -p, -s, --namespace, --context, --cluster, --kubeconfig, --user,
      --server, --token, --as, --filename, --selector, --output, --replicas, --request-timeout]
    selects: [config use-context|set-context, project]
    match: [oc get pods]
    no_match: [kubelet]
  - id: helm
    naming: parts
    valued: [-n, -f, --namespace, --kube*, --values, --set*, --version, --timeout]
    match: [helm list]
    no_match: [helmfile apply]
  - id: terraform
    names: [tofu, terragrunt]
    naming: folder
    single_dash: true
    folder: [-chdir]
    valued: [-var, -var-file, -target, -out, -state]
    switches: ["-*"]
    selects: [workspace select]
    match: [tofu plan]
    no_match: [terraform-docs]
  - id: aws
    naming: parts
    valued: ["--*"]
    switches: [--no-*, --debug, --recursive, --dryrun, --dry-run, --force*, --delete, --quiet,
      --with-decryption, --skip-*, --only-show-errors, --version]
    match: [aws s3 ls]
    no_match: [aws-vault list]
  - id: cloud-tools
    distinct: true
    naming: parts
    names: [gcloud, gsutil, az, azcopy, doctl, oci, eksctl, heroku, fly, flyctl, vercel, netlify,
      wrangler, firebase, supabase, railway, pulumi, cdk, cdktf, sam, serverless, sls, helmfile,
      argocd, flux, kubectx, kubens, vault, nomad, consul, etcdctl, ansible, ansible-playbook, cap,
      kamal, s3cmd, mc, rclone, velero]
    valued: [--project, --account, --configuration, --subscription, --resource-group, --name, --app,
      --profile, --region, --zone, --stack, --stage, --context, --namespace, -g, -n]
    match: [gcloud info]
    no_match: [gcc]
  - id: backup-tools
    distinct: true
    naming: parts
    names: [restic, rustic, borg, kopia, duplicity, pgbackrest, barman, wal-g, tmutil, zfs, zpool,
      btrfs]
    valued: [-r, --repo, --password-file, --keep-*, --stanza]
    match: [restic snapshots]
    no_match: [rest]
