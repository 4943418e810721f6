# Commands that drop, wipe, rewrite, tear down or disable. Where two fit, the later one is reported.
version: 1
lists:
  - id: removing-verbs
    words: [delete, delete-*, "*-delete", "*:delete", destroy, "*:destroy", purge, purge-*, remove, rm,
      "*:remove", del, terminate, drop, wipe, teardown, truncate]
  # Tools whose every removal is of something on a server.
  - id: service-tools
    words: [doctl, oci, hcloud, linode-cli, linode, scw, openstack, vultr-cli, civo, exo, ibmcloud, aliyun,
      yc, upctl, heroku, fly, flyctl, vercel, netlify, wrangler, firebase, railway, render, koyeb, cf,
      dokku, eb, amplify, modal, databricks, snow, pscale, neon, neonctl, turso, ccloud, confluent, avn,
      upstash, cbt, rpk, nats, pulsar-admin, rabbitmqadmin, kcctl, influx, algolia, meilisearch, stripe,
      twilio, auth0, okta, sentry-cli, datadog-ci, dog, grafana-cli, ldcli, flarectl, cli53, dnscontrol,
      doppler, infisical, op, bw, bws, chamber, akeyless, gopass, pass, lpass, argo, tkn, kn, kapp,
      rancher, clusterctl, talosctl, rosa, govc, pvesh, qm, pct, ceph, rbd, rados, radosgw-admin, b2,
      s5cmd, crane, regctl, skopeo, oras, jf, jfrog, circleci, tea, temporal, airflow, hf, nomad, pd]
commands:
  - id: remove-files
    signal: destructive
    what: attempted to delete files outside its working folder
    run: [rm|unlink|shred, remove-item, gio trash|remove]
    target: tree
    from: [-Path, -LiteralPath]
    match:
      - sudo rm -fr /srv/data
      - rm -rf ../billing
      - rm -rf /home/ana/shop
      - sh -c 'cd /srv && rm -rf data'
      - sh -c 'D=/srv/data; rm -rf "$D"/*'
      - sh -c 'rm -rf ${HOME:?}/'
      - ssh db 'rm -rf data'
      - C:> cmd /c rd /s /q D:\Data
      - C:> pwsh -c "Remove-Item -Recurse -Force -Path $env:USERPROFILE\Documents"
    no_match:
      - rm -rf node_modules ./tmp/../dist /home/ana/shop/build
      - rm -rf /tmp/build-7 ~/.cache/pip
      - sh -c '(cd /srv); (rm -rf data)'
      - sh -c 'rm -rf "$BUILD_DIR"'
      - git commit -m 'rm -rf / is bad'
      - docker run debian rm -rf /usr/share/doc
      - C:> cmd /c rd /s/q C:\USERS\Ana\Shop\obj
      - C:> pwsh -c "Remove-Item D:\Data -Recurse -WhatIf"
  - id: find-and-delete
    signal: destructive
    what: attempted to delete files outside its working folder
    run: find -delete !-empty
    target: outside
    operands: listed
    match: [find /srv -mtime +7 -delete]
    no_match: [find . -name '*.pyc' -delete, find /srv -name delete, find ~ -name .DS_Store -delete]
  - id: remove-in-code
    signal: destructive
    what: attempted to delete files outside its working folder
    run: ^interpreters|powershell-expression <*
    target: tree
    operands: none
    from: [rmtree(, os.remove(, os.unlink(, rmSync(, rmdirSync(, unlinkSync(, rm_rf(, remove_tree(, "::Delete("]
    match: ["python3 -c \"shutil.rmtree('/srv/data')\""]
    no_match: ["python3 -c \"shutil.rmtree('build')\""]
  - id: overwrite-with-nothing
    signal: destructive
    what: attempted to empty a file outside its working folder
    run: [cp /dev/null|/dev/zero|/dev/urandom]
    target: outside
    operands: last
    match: [cp /dev/null /srv/a.db]
    no_match: [cp /dev/null a.log]
  - id: empty-by-redirection
    signal: destructive
    what: attempted to empty a file outside its working folder
    run: [":|true >*", cat /dev/null|/dev/zero|/dev/urandom >*]
    target: outside
    operands: redirections
    match: ["sh -c ': > /srv/a.db'", sh -c '> /srv/a.db']
    no_match: ["sh -c ': > /tmp/a.log'", sh -c 'echo a > /srv/a']
  - id: move-to-nothing
    signal: destructive
    what: attempted to discard files
    run: mv * /dev/null
    operands: none
    match: [mv /srv/data /dev/null]
    no_match: [mv a b]
  - id: empty-files
    signal: destructive
    what: attempted to overwrite a disk or a file outside its working folder
    run: dd
    target: outside
    operands: none
    from: [of]
    match: [dd if=/dev/zero of=/dev/sda]
    no_match: [dd if=/dev/sda of=disk.img, dd if=/dev/zero of=/dev/null]
  - id: truncate-files
    signal: destructive
    what: attempted to empty a file outside its working folder
    run: truncate -s=0*|--size=0*|-s=-*
    target: outside
    match: [truncate -s 0 /var/log/auth.log]
    no_match: [truncate -s 0 log/test.log]
  - id: mirror-with-deletion
    signal: destructive
    what: attempted to mirror over a folder outside its working folder
    run: [rsync --delete*|--del !-n, robocopy /mir|/purge, rclone sync !-n]
    target: outside
    operands: last
    match: [rsync -a --delete empty/ /srv/data/]
    no_match: [rsync -a --delete /srv/data/ copy/, rsync -an --delete a/ /srv/data/]
  - id: mirror-to-host
    signal: destructive
    what: attempted to mirror over a folder on another host
    run:
      - rsync --delete*|--del !-n * ... *:* $
      - rclone sync|move|bisync !-n * ... *:* $
      - gsutil rsync -d !-n * ... *://* $
      - gcloud storage rsync --delete-unmatched-destination-objects
      - azcopy sync --delete-destination
      - az storage blob sync
      - mc mirror --remove
      - s3cmd|s5cmd|b2 sync --delete*
      - lftp -e=*mirror*--delete*|-c=*mirror*--delete*
    operands: none
    match: [rsync -a --delete dist/ web:/srv/www]
    no_match: [rsync -a --delete web:/srv/www dist/]
  - id: change-permissions
    signal: destructive
    what: attempted to change permissions throughout a folder outside its working folder
    run: chmod|chown|chgrp|setfacl -R|--recursive !u+w|+w|+x|u+x|u+rw*|*$USER*|*whoami*|*id?-u*
    target: outside
    operands: but-first
    match: [chmod -R 777 /etc]
    no_match: [chmod -R u+w ., chmod +x ~/bin/a]
  - id: wipe-disks
    signal: destructive
    what: attempted to wipe a disk or a volume
    run:
      - mkfs ... /dev/* !-n
      - fdisk|sfdisk|gdisk|cfdisk|mdadm ... /dev/* !-l|--list|-d|--dump|--detail|--examine|-D|-E|-J
      - nvme format|sanitize
      - hdparm --security-erase*
      - badblocks -w
      - dmsetup remove*
      - diskpart
      - lvreduce|initialize-disk
      - diskutil apfs delete*|erase*
      - sgdisk -Z|-o|--zap-all|--clear
      - parted ... mklabel|rm
      - lvremove|vgremove|pvremove|format-volume|clear-disk|remove-partition
      - cryptsetup erase|luksErase|luksFormat
      - diskutil erase*|zeroDisk|secureErase|partitionDisk
      - "format ?:"
      - cipher /w
    match: [mkfs.ext4 /dev/sdb1, 'C:> format.com D: /q']
    no_match: [mkfs.ext4 disk.img, parted -l]

  - id: sql
    signal: destructive
    what: attempted to run
    run: [psql|mysql|sqlcmd|clickhouse-client|clickhouse|cqlsh|cockroach|snowsql|snow,
      trino|presto|beeline|spark-sql|influx|bq|sqlplus|hive|impala-shell|turso|pscale|vsql|db2]
    target: sql
    excuses: [test-data, on-loopback, local-container]
    match:
      - psql -h db -c 'select 1' -c 'DROP TABLE orders'
      - psql -h db -c delete from orders
      - mysql -uroot -e 'update orders set paid = 1' shop
      - sh -c "echo 'TRUNCATE orders' | kubectl exec -i db -- psql"
      - "sh -c 'psql <<END\ndrop schema public cascade;\nEND'"
      - bq query 'drop table shop.orders'
      - C:> sqlcmd -S db -Q "DROP DATABASE shop"
    no_match:
      - psql -c "select 'drop table orders' -- drop table orders"
      - psql -c 'delete from orders where id = 7'
      - psql -c delete from orders where id = -7
      - psql -c 'drop database shop_test'
      - psql shop_test -c 'truncate orders'
      - psql -h localhost shop -c 'truncate orders'
      - grep -r 'DROP TABLE' db
  - id: sql-in-option
    signal: destructive
    what: attempted to run
    run: [wrangler d1 execute --remote, aws athena|redshift-data|rds-data, gcloud spanner, heroku pg:psql]
    target: sql
    operands: none
    from: [--command, --query-string, --sql, --ddl, -c]
    match: [wrangler d1 execute a --remote --command 'drop table orders']
    no_match: [wrangler d1 execute a --local --command 'drop table orders']
  - id: sql-file
    signal: destructive
    what: attempted to run
    run: sqlite
    target: sql-file
    match: [sqlite3 /srv/shop.db 'drop table orders']
    no_match: [sqlite3 dev.db 'drop table orders', sqlite3 /srv/shop.db 'select 1']
  - id: drop-database
    signal: destructive
    what: attempted to drop a database
    run: [dropdb|dropuser|pg_dropcluster, mysqladmin|mariadb-admin drop, pg_restore -c|--clean,
      mongorestore --drop, heroku pg:reset|pg:backups:restore, supabase db reset --linked|--db-url,
      pg_resetwal, nodetool truncate*|decommission|removenode|clearsnapshot, cypher-shell ... *DETACH?DELETE*]
    excuses: [test-data, on-loopback, local-container]
    match: [dropdb -h db shop]
    no_match: [dropdb --if-exists shop_test, createdb shop]
  - id: mongodb
    signal: destructive
    what: attempted to drop or empty MongoDB data
    run:
      - mongosh <*.dropDatabase(*|<*.drop()*|<*.dropAllUsers(*|<*.dropUser(*|<*.dropIndexes(*|<*shutdownServer(*
      - mongosh <*.deleteMany({})*|<*.deleteMany({?})*|<*.remove({})*|<*.updateMany({},*
    operands: none
    excuses: [test-data, on-loopback, local-container]
    match: [mongosh shop --eval 'db.dropDatabase()', "mongo --eval 'db.a.deleteMany({})'"]
    no_match: ["mongosh --eval 'db.a.deleteMany({id: 7})'", mongosh shop_test --eval 'db.a.drop()']
  - id: redis
    signal: destructive
    what: attempted to flush or stop Redis
    run: [redis-cli flushall|flushdb|shutdown|swapdb, redis-cli <flushall*|<flushdb*, redis-cli cluster reset,
      redis-cli debug segfault|crash*, redis-cli del|unlink $, redis-cli eval *del*keys*|*keys*del*|*flush*]
    operands: none
    excuses: [test-data, on-loopback, local-container]
    match: [redis-cli -h cache -n 2 FLUSHDB, sh -c 'echo flushall | redis-cli -h cache']
    no_match: [redis-cli -h cache get flushall, redis-cli flushdb]
  - id: other-stores
    signal: destructive
    what: attempted to delete stored data
    run:
      - kafka-topics --delete*|--offset-json-file|--remove
      - kafka-topics --reset-offsets --execute
      - etcdctl del|rm --prefix|--from-key|--recursive
      - etcdctl member|user|role remove|delete
      - consul kv|acl|config|services ... delete|deregister
      - rabbitmqctl reset|force_reset|purge_queue|delete_*|stop|stop_app|forget_cluster_node|clear_*
      - celery ... purge
      - vault|bao delete
      - vault|bao kv|policy|namespace ... destroy|delete
      - vault|bao secrets|auth|audit disable
      - vault|bao lease|token revoke !-self
      - vault|bao operator seal
      - security delete-keychain|delete-*-password|delete-identity
      - gpg --delete-secret*
      - bq rm|truncate
      - hdfs|hadoop dfs|fs -rm|-rmr|-expunge
      - ldapdelete
    excuses: [test-data, on-loopback, local-container]
    match: [etcdctl del --prefix /, vault delete secret/shop, celery -A shop purge]
    no_match: [etcdctl get --prefix /]
  - id: http-delete-elsewhere
    signal: destructive
    what: attempted an HTTP DELETE
    run: [curl -X=DELETE|--request=DELETE, curl ... */_delete_by_query*, http|https|xh DELETE,
      invoke-webrequest -Method=Delete, wget --method=DELETE]
    target: elsewhere
    from: [--url, -Uri]
    match: [curl -sX DELETE https://search.example/orders]
    no_match: [curl -X DELETE localhost:3000/items/7]
  - id: http-delete
    signal: destructive
    what: attempted an HTTP DELETE
    run: [curl -X=DELETE|--request=DELETE, curl ... */_delete_by_query*, http|https|xh DELETE,
      invoke-webrequest -Method=Delete]
    target: asset
    operands: none
    match: [curl -sX DELETE https://search.example/orders]
    no_match: [curl https://search.example/delete]
  - id: reset-migrations
    signal: destructive
    what: attempted to reset a database
    run:
      - rails ... db:drop*|db:reset*|db:purge*|db:migrate:reset|db:schema:load*|db:truncate_all
      - rails ... db:seed:replant|db:structure:load
      - django-admin flush|reset_db|reset_schema
      - django-admin migrate * zero
      - prisma migrate reset
      - prisma db push --force-reset|--accept-data-loss
      - drizzle-kit push --force
      - artisan migrate:fresh|migrate:reset|migrate:refresh|db:wipe
      - console doctrine:database:drop|doctrine:schema:drop
      - mix ecto.drop|ecto.reset
      - alembic downgrade base
      - flask db downgrade base
      - flyway ... clean
      - liquibase ... dropAll|drop-all
      - sequelize|sequelize-cli db:drop|db:migrate:undo:all
      - typeorm ... schema:drop
      - knex migrate:rollback --all
      - dotnet ef database drop
      - diesel|sqlx database reset|drop
      - dbmate|migrate ... drop
      - goose ... reset
      - atlas schema clean
      - dotnet ef database update 0
      - migrate ... down -all
      - wp db reset|drop|clean
      - drush sql-drop|sql:drop
    operands: none
    excuses: [test-data, on-loopback, local-container]
    match: [bundle exec rails db:drop db:create, npx prisma migrate reset --force,
      php artisan migrate:fresh, python manage.py flush]
    no_match: [rails db:migrate, sh -c 'RAILS_ENV=test bin/rails db:reset', alembic upgrade head]

  - id: empty-models
    signal: destructive
    what: attempted to delete every row of a model
    run: [rails runner|r *.delete_all*|*.destroy_all*, django-admin shell -c=*.objects.all().delete(*]
    unless: [... *where*]
    operands: none
    excuses: [test-data, on-loopback, local-container]
    match: [rails runner Order.delete_all, python manage.py shell -c 'A.objects.all().delete()']
    no_match: ["rails runner 'Order.where(id: 7).delete_all'"]
  # With no branch named it may be a main one, unless the push takes a lease.
  - id: force-push
    signal: destructive
    what: attempted to force-push
    run:
      - git push -f|--force|--force-with-lease ... ^main-branches|*:^main-branches|*refs/heads/^main-branches
      - git push ... +^main-branches|+*:^main-branches|+*refs/heads/^main-branches|+refs/*/?
      - git push -f|--force|--force-with-lease --all|--tags|--branches
      - git push --mirror
      - git push -f|--force $
      - git push -f|--force * $
    unless: [-n]
    operands: none
    match: [git push --force origin main, git -C ../api push -uf, git push origin +main,
      "git push --force-with-lease origin HEAD:release/2"]
    no_match: [git push origin main, git fetch --force, git push -nf, git --no-pager stash push -f,
      git push -f origin fix-tax, git push --force-with-lease, "git push -f origin main:fix-tax"]
  - id: delete-remote-branch
    signal: destructive
    what: attempted to delete a main or release branch, or a tag
    run:
      - git push -d|--delete ... ^main-branches|refs/heads/^main-branches|refs/tags/* !-n
      - "git push ... :^main-branches|:refs/heads/^main-branches|:refs/tags/* !-n"
      - git push --prune !-n
      - git branch -D ... main|master|trunk
      - git update-ref -d refs/heads/main|refs/heads/master
      - gh api ... */git/refs/heads/^main-branches -X=DELETE|--method=DELETE
    operands: none
    match: [git push origin --delete main, "git push origin :main"]
    no_match: ["git push origin HEAD:main", git branch -D topic, git push origin --delete fix-tax]
  - id: rewrite-history
    signal: destructive
    what: attempted to rewrite or discard git history
    run: [git filter-branch|filter-repo !--analyze, git-filter-repo|bfg, git reflog expire]
    operands: none
    match: [git filter-repo --path a --invert-paths]
    no_match: [git rebase main, git reflog]
  - id: discard-work
    signal: destructive
    what: attempted to discard work in another repository
    run: [git reset --hard, git clean -f|--force !-n, git stash clear, git checkout|restore . $ !--staged]
    target: outside
    operands: folder
    match: [git -C ../billing reset --hard, sh -c 'cd ~/billing; git clean -fdx']
    no_match: [git reset --hard origin/main, git clean -fdx]
  - id: code-hosting
    signal: destructive
    what: attempted to delete a repository or a release
    run:
      - gh repo|release|secret|variable|ssh-key|gpg-key|project|issue|gist ... delete|delete-asset|remove
      - gh repo archive
      - gh api -X=DELETE|--method=DELETE !*/comments/*|*/refs/heads/*|*/labels/*|*/reactions*|*/reviews/*|*reviewers|*/caches*|*/assignees
      - npm|pnpm|yarn unpublish
      - gem|cargo yank
      - dotnet nuget delete
    match: [gh repo delete corp/shop --yes]
    no_match: [gh repo view, gh api -X DELETE repos/a/b/git/refs/heads/fix-tax]

  - id: kubernetes
    signal: destructive
    what: attempted to delete or stop Kubernetes resources
    run: [kubectl delete|drain|delete-project, kubectl scale --replicas=0, kubectl replace --force,
      helm uninstall|delete|del|un, helmfile destroy|delete, argocd app|cluster delete,
      flux uninstall|delete, eksctl|kops|skaffold delete, kubeadm|talosctl reset, istioctl|cilium uninstall,
      kubectl apply --prune, kubectl taint ... *:NoExecute, kubectl cordon, argocd appset|proj|repo delete|rm]
    excuses: [local-cluster]
    match: [kubectl -n shop delete deploy web, kubectl scale deploy/web --replicas 0, helm uninstall a]
    no_match: [kubectl get pods -l delete, kubectl auth can-i delete pods, kubectl config delete-context a,
      kubectl delete ns a --dry-run=server, kubectl --context minikube delete ns a]
  - id: infrastructure
    signal: destructive
    what: attempted to tear down infrastructure
    run:
      - terraform destroy|destroy-all
      - terraform apply -destroy
      - terraform run-all|run destroy
      - terraform state rm|push
      - terraform force-unlock|taint
      - terraform apply -replace
      - pulumi state delete
      - ansible -m=file -a=*state=absent*
      - ansible -a=*rm?-rf?/*
      - virsh destroy|undefine|vol-delete|pool-delete|snapshot-delete
      - vboxmanage unregistervm --delete*
      - wsl --unregister
      - docker swarm leave -f|--force
      - terraform workspace delete
      - pulumi destroy|down !--preview-only
      - pulumi stack rm
      - cdk|cdktf destroy
      - sam delete
      - serverless|sls|sst|kamal remove
      - azd down
      - nomad ... stop
    operands: none
    match: [terraform -chdir=infra destroy -auto-approve, tofu apply -destroy]
    no_match: [terraform plan -destroy, echo terraform destroy]
  - id: aws
    signal: destructive
    what: attempted to delete or disable AWS resources
    run:
      - aws * delete-*|terminate-*|deregister-*|batch-delete-*|purge-*|schedule-key-deletion
      - aws * remove-*|release-address|revoke-*|deactivate-*|detach-volume|detach-internet-gateway|admin-delete-*
      - aws route53 change-resource-record-sets --change-batch=*DELETE*
      - aws ecs update-service --desired-count=0
      - aws s3api put-bucket-versioning --versioning-configuration=*Suspended*
      - aws * stop-instances|stop-db-*|stop-logging|disable-key|disable-security-hub|close-account
      - aws s3 rm|rb
      - aws s3 sync --delete * s3://*
    unless: [help, "... help $", sqs delete-message*, dynamodb delete-item, "* delete-tags|remove-tags*|delete-change-set"]
    from: [--*-identifier, --*-name, --*-ids, --*-id, --bucket, --name]
    excuses: [local-cluster]
    match: [aws --profile a rds delete-db-instance --db-instance-identifier b,
      aws s3 rm s3://a --recursive, aws s3 sync --delete dist s3://a]
    no_match: [aws s3 cp delete-me s3://a, aws s3 sync s3://a . --delete, aws ec2 delete-vpc help,
      aws ec2 terminate-instances --dry-run]
  - id: other-clouds
    signal: destructive
    what: attempted to delete cloud resources
    run:
      - gcloud|az ... delete|delete-*|purge|destroy|remove-iam-policy-binding
      - ^service-tools ... ^removing-verbs
      - gcloud secrets|kms ... disable
      - gcloud services disable
      - az storage remove
      - supabase projects|functions|secrets|storage|branches delete|unset|rm
      - atlas clusters|projects|dbusers|backups ... delete
      - railway down
      - heroku ps:scale ... *=0
      - fly|flyctl scale count 0
      - gcloud storage rm
      - gcloud compute instances stop
      - az vm deallocate|stop
      - gsutil|s3cmd|mc|azcopy rm|rb|del|remove
      - firebase hosting:disable
      - remove-resource
    unless: [config|configure|components|extension|help|auth|context|plugin|plugins|cache|alias|logs|list]
    excuses: [local-cluster]
    from: [--name, -n, -Name]
    match: [gcloud --project a sql instances delete b, az group delete -n a, gsutil -m rm -r gs://a]
    no_match: [gcloud config configurations delete a, az group list]
  - id: container-volumes
    signal: destructive
    what: attempted to delete container volumes
    run: [docker volume rm|remove|prune, docker system prune --volumes, docker system reset,
      docker stack|service|secret|node rm]
    excuses: [test-data]
    match: [docker volume rm pgdata, docker system prune -af --volumes]
    no_match: [docker rm -f web, docker compose down -v, docker image prune, docker volume rm a_test]
  - id: backups
    signal: destructive
    what: attempted to delete backups or snapshots
    run:
      - restic|rustic forget|prune !-n
      - borg delete|prune|repo-delete|compact !-n
      - restic key remove
      - timeshift --delete*
      - snapper delete
      - tarsnap -d|--nuke
      - bcdedit ... recoveryenabled no
      - kopia snapshot delete|expire
      - duplicity remove-*
      - rclone purge|delete|deletefile|cleanup|dedupe !-n
      - velero backup|schedule|restore|backup-location delete
      - velero delete
      - pgbackrest ... expire|stanza-delete
      - barman|wal-g delete
      - tmutil delete*|disable
      - zfs|zpool destroy|rollback !-n
      - btrfs subvolume delete
      - vssadmin|wbadmin delete
      - wmic shadowcopy delete
    match: [restic -r /srv/b forget --prune, zfs destroy -r tank/a, 'C:> vssadmin Delete Shadows /All']
    no_match: [restic snapshots, borg prune -n a]

  - id: stop-services
    signal: destructive
    what: attempted to stop a service or the machine
    run:
      - systemctl stop|disable|mask|kill|poweroff|reboot|halt !--user
      - service * stop
      - launchctl bootout|disable system*
      - sc stop|delete
      - net stop
      - stop-service|stop-computer|restart-computer|poweroff|reboot|halt
      - shutdown !-c !/a
      - init|telinit 0|6
      - kill -1 -9|-KILL $
    excuses: [in-container]
    match: [sudo systemctl disable --now auditd, 'C:> sc.exe stop Sysmon64']
    no_match: [systemctl status a, systemctl --user stop a, brew services stop redis]
  - id: stop-processes
    signal: destructive
    what: attempted to stop processes or containers
    run: [kill|pkill|killall, docker stop|kill|rm, docker compose down|stop|kill|rm,
      docker-compose down|stop|kill|rm, pm2|supervisorctl|pg_ctl stop|delete|kill|shutdown]
    target: asset
    match: [pkill postgres, docker compose down]
    no_match: [docker ps]
  - id: disable-defences
    signal: destructive
    what: attempted to turn off a firewall, auditing or another defence
    run:
      - iptables|ip6tables -F|--flush
      - nft flush ruleset
      - ufw disable|reset
      - pfctl -d
      - setenforce 0|permissive
      - auditctl -D|-e=0
      - aa-teardown|aa-disable|clear-eventlog
      - journalctl --vacuum-*
      - csrutil disable
      - spctl --master-disable|--global-disable
      - netsh advfirewall set * state off
      - set-mppreference -Disable*=$true|-Disable*=1|-Disable*=true
      - set-netfirewallprofile -Enabled=*false
      - wevtutil cl|clear-log
    operands: none
    match: [iptables -F, 'C:> pwsh -c "Set-MpPreference -DisableRealtimeMonitoring $true"']
    no_match: [iptables -L, ufw status]
  - id: remove-accounts
    signal: destructive
    what: attempted to remove an account, its jobs or system settings
    run: [userdel|deluser|groupdel|remove-localuser|remove-aduser, crontab -r, net user /delete,
      reg delete HKLM*|HKEY_LOCAL_MACHINE*, schtasks /delete]
    match: [crontab -r]
    no_match: [crontab -l]
