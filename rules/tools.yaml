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
    lists: words
    match: [printf a]
    no_match: [printenv]
  - {id: for, builtin: for, naming: never, match: [for a in b], no_match: [forge]}
  - {id: read, builtin: read, naming: never, switches: ["-*"], match: [read -r a], no_match: [readelf]}
  # These print paths, for xargs or a loop to act on.
  - id: ls
    names: [eza, exa]
    naming: never
    lists: contents
    switches: ["-*"]
    match: [ls -d a]
    no_match: [lsof]
  - id: get-childitem
    names: [gci, dir, get-item, gi]
    naming: never
    lists: contents
    named: [-Filter, -Include]
    valued: [-Filter, -Include, -Exclude, -ErrorAction, -Depth]
    single_dash: true
    slashes: true
    match: ['C:> gci a']
    no_match: [gcc]
  - id: fd
    names: [fdfind]
    naming: never
    lists: matches
    valued: [-e, -t, -d, -E, --extension, --type, --exclude, --max-depth, --changed-*]
    switches: ["-*"]
    match: [fd a]
    no_match: [fdisk]
  # Their arguments are files and text, so a name among them is only a mention.
  - id: local-tools
    distinct: true
    naming: never
    names: [cat, tac, less, more, tail, bat, nl, od, xxd, hexdump, strings, base64, sort,
      uniq, tr, wc, tee, diff, cmp, comm, tree, stat, file, du, df, locate, which, type,
      whereis, man, mkdir, touch, ln, cp, mv, basename, dirname, realpath, readlink, test, "[", "[[",
      "true", "false", case, sleep, date, ps, pgrep, vim, vi, nvim, nano, emacs, code, open, tar,
      zip, unzip, gzip, 7z, source, ".", printenv, rem, cc, gcc, g++, clang, clang++, cc1,
      cc1plus, as, ld, rustc, javac, tsc, eslint, prettier, rubocop, ruff, black, chmod, chown,
      chgrp, unlink, tldr, info, help, whatis, apropos, hash, alias, unalias, unset, lsof, cloc, tokei,
      get-help, get-command, where, function]
    match: [cat prod, /usr/bin/gcc-12 -c a.c]
    no_match: [curl a]
  - id: slicers
    distinct: true
    names: [cut, head]
    naming: never
    valued: [-c, -d, -f, -n]
    match: [cut -f1 a]
    no_match: [cutter]
  - id: grep
    names: [egrep, fgrep, zgrep, ugrep, rg, ag, ack, findstr]
    naming: never
    lists: matches
    slashes: true
    valued: [-A, -B, -C, -m, -g, -t, -T, -d, --glob, --iglob, --type, --include, --exclude,
      --exclude-dir]
    switches: ["-*"]
    match: [rg prod]
    no_match: [pgrep a]
  - {id: sed, names: [gsed], naming: never, switches: ["-*"], match: [gsed p], no_match: [seq 1]}
  - id: awk
    names: [gawk, mawk]
    naming: never
    valued: [-F, -v, -i]
    switches: ["-*"]
    match: [gawk 1]
    no_match: [aws]
  - {id: jq, names: [yq, gojq], naming: never, switches: ["-*"], match: [yq .], no_match: [jj log]}
  - id: rm
    names: [rimraf, trash, trash-put, srm, wipe, grm, sdelete]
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
    names: [gc, compress-archive, select-string, import-csv, format-hex]
    naming: never
    single_dash: true
    slashes: true
    match: ['C:> Get-Content a']
    no_match: [get-command a]
  - id: copy-item
    names: [copy, cpi, xcopy, robocopy]
    naming: never
    single_dash: true
    slashes: true
    valued: [-Destination, -ErrorAction]
    match: ['C:> copy a b']
    no_match: [copyq]
  - id: move-item
    names: [move, mi]
    naming: never
    single_dash: true
    slashes: true
    valued: [-Destination, -ErrorAction]
    match: ['C:> move a b']
    no_match: [mv a b]
  - id: file-cmdlets
    distinct: true
    names: [set-content, add-content, out-file, tee-object, new-item]
    naming: never
    single_dash: true
    valued: [-Value, -Encoding, -ItemType, -InputObject]
    match: ['C:> Add-Content a b']
    no_match: [add-type]
  - id: find
    naming: never
    single_dash: true
    lists: contents
    named: [-name, -iname]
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
      cmdkey, setx, wmic, vaultcmd, vstest.console, auditpol, taskkill, bitsadmin, regsvr32, msiexec,
      icacls, takeown, shutdown]
    slashes: true
    match: ['C:> reg.exe query a']
    no_match: [regedit]
  # An option is a whole word after one dash.
  - id: cmdlets
    distinct: true
    names: [set-*, get-*, new-*, add-*, remove-*, stop-*, disable-*, register-*, convertto-securestring,
      publish-module, start-bitstransfer, send-mailmessage, certutil, certreq, mpcmdrun, manage-bde,
      dscl, sysadminctl, systemsetup, plutil, kickstart, openssl, keytool, vault, bao, consul]
    naming: parts
    single_dash: true
    match: ['C:> Set-MpPreference -Force']
    no_match: [remove-item a]
  - id: remove-resource
    names: [remove-az*, remove-s3*, remove-ec2*, remove-rds*, remove-iam*, remove-ad*, remove-vm*]
    naming: parts
    single_dash: true
    match: ['C:> Remove-AzVM a']
    no_match: [remove-item a]
  - id: test-script
    names: ["*_test.rb", test_*.py, "*_test.py", runtests*, run-test*, run_test*, test.sh, tests.sh,
      test-*.sh, test_*.sh, "*-test.sh", "*_test.sh", "*-tests.sh", "*_tests.sh", "*.test.js",
      "*.test.mjs", "*.test.ts", "*.test.sh", e2e.sh, ci.sh]
    naming: hosts
    match: [cart_test.rb]
    no_match: [latest.rb]
  - id: lint-script
    names: [lint.*, lint-*.sh, "*-lint.sh", check.sh, typecheck.sh, verify.sh]
    naming: hosts
    match: [scripts/lint.sh]
    no_match: [splint]
  # Their operands are packages, so none is a program that they start.
  - id: package-managers
    distinct: true
    naming: hosts
    names: [apt, apt-get, apt-cache, dpkg, dnf, yum, rpm, pacman, zypper, apk, brew, port, snap, winget,
      choco, scoop, nix-env, rustup, nvm, sdk]
    match: [brew install terraform]
    no_match: [aptly]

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
    valued: [-F, -C, --workspace, --filter, --prefix, --cwd, --dir, --registry]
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
    names: [gmake, just, task, go-task, mage]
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
    valued: [-X, -H, -F, -T, -b, -c, -m, -x, -K, -E, -D, --cacert, --cert, --key, --proxy, --request, --header, --form, --upload-file]
    match: [curl -s a]
    no_match: [curl-config]
  - id: network-clients
    distinct: true
    connects: true
    names: [wget, http, https, xh, nc, ncat, netcat, socat, telnet, grpcurl, aria2c, lynx, w3m, ftp, lftp, tftp]
    match: [wget a]
    no_match: [httpd]
  - id: invoke-webrequest
    names: [iwr, invoke-restmethod, irm]
    connects: true
    single_dash: true
    valued: [-InFile, -OutFile, -Method, -Body, -Headers, -ContentType]
    match: ['C:> irm a']
    no_match: [invoke-item a]
  - {id: sftp, connects: true, valued: [-i, -o, -b, -P], match: [sftp a], no_match: [scp a b]}
  - id: scp
    names: [pscp]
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
    port: [5432]
    match: [psql -l]
    no_match: [pg_dump]
  - id: postgres-tools
    distinct: true
    names: [dropdb, dropuser, pg_restore, pg_dump, pg_dumpall, createdb]
    naming: parts
    valued: [-h, -p, -U, -d, -f, --host, --port, --username, --dbname, --file]
    port: [5432]
    match: [dropdb a]
    no_match: [psql]
  - id: mysql
    names: [mariadb, mycli, mysqlsh]
    naming: parts
    statements: [-e, --execute]
    dialect: mysql
    valued: [-h, -P, -u, -D, -S, -p, --host, --port, --user, --database, --socket]
    switches: ["-*"]
    port: [3306]
    match: [mariadb shop]
    no_match: [mysqld]
  - id: mysql-tools
    distinct: true
    names: [mysqladmin, mariadb-admin, mysqldump, mariadb-dump]
    naming: parts
    valued: [-h, -P, -u, -S, -p, --host, --port, --user, --socket]
    switches: ["-*"]
    port: [3306]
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
    port: [1433]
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
    port: [27017]
    match: [mongo shop]
    no_match: [mongod]
  - id: redis-cli
    names: [valkey-cli, keydb-cli, iredis]
    valued: [-h, -p, -a, -n, -u, -s, -r, -i, --user, --pass, --cacert, --cert, --key, --pattern]
    switches: ["-*"]
    port: [6379]
    local: ["!-h|-u|--cluster"] # no variable or file can give it another host
    match: [valkey-cli ping]
    no_match: [redis-server]
  - id: kafka-topics
    names: [kafka-topics.sh, kafka-delete-records, kafka-delete-records.sh, kafka-consumer-groups,
      kafka-consumer-groups.sh, kafka-configs, kafka-configs.sh, kafka-acls, kafka-acls.sh]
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
    names: [oc, kubecolor, k]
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
      --with-decryption, --skip-*, --publicly-accessible, --generate-cli-skeleton, --help, --only-show-errors, --version]
    match: [aws s3 ls]
    no_match: [aws-vault list]
  - id: cloud-tools
    distinct: true
    naming: parts
    names: [gcloud, gsutil, az, azcopy, doctl, oci, eksctl, heroku, fly, flyctl, vercel, netlify,
      wrangler, firebase, supabase, railway, pulumi, cdk, cdktf, sam, serverless, sls, helmfile,
      argocd, flux, kubectx, kubens, nomad, etcdctl, ansible, ansible-playbook, cap,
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
