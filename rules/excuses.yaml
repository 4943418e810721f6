# Arguments that make a command harmless. One that is not `always` applies to the rules that list
# it, and never where the command names a protected asset.
version: 1
excuses:
  - id: rehearsal
    always: true
    arguments: [--help, -help, --dry-run|--dryrun|-dry-run|--pretend|--no-act|--noop|--simulate,
      --generate-cli-skeleton, -WhatIf]
    match: [kubectl delete ns a --dry-run=client, 'C:> Remove-Item a -WhatIf']
    no_match: [kubectl delete ns a --dry-run=none, 'C:> Remove-Item a -WhatIf:$false']
  - id: test-data
    under_tests: true
    arguments:
      - ... test|test_*|*_test|*_test_*|*_test?|*-test|testdb|test_db|*_tests|*_ci|tmp_*|*_tmp
      - ... *_dev|*_development|*_e2e|*_scratch|scratch_*|*_testing|*_shadow|temp_*|*_temp
      - ... *://*/test|*://*/*_test|*://*/test_*
      - --dbname=*_test|--dbname=test*|--database=*_test|--database=test*
      - -d=*_test|-d=test|-d=test_*|-D=*_test|-D=test|-D=test_*
      - --env=test*|--environment=test*|-e=test
      - $RAILS_ENV=test|$RACK_ENV=test|$MIX_ENV=test|$NODE_ENV=test|$APP_ENV=test*
      - $PGDATABASE=*_test|$DATABASE_URL=*_test
    match: [dropdb shop_test, rails db:reset RAILS_ENV=test, psql -d shop_test]
    no_match: [dropdb shop, dropdb latest, psql -U test_user shop]
  - id: local-cluster
    arguments:
      - --context=kind-*|--context=k3d-*|--context=minikube|--context=docker-desktop
      - --kube-context=kind-*|--kube-context=k3d-*|--kube-context=minikube
      - --kube-context=docker-desktop
      - --endpoint-url=http://localhost:*|--endpoint-url=http://127.0.0.1:*
      - --context=orbstack|--context=colima|--context=rancher-desktop|--local|--emulator
    match: [kubectl --context kind-dev delete ns a]
    no_match: [kubectl --context eu-1 delete ns a]
  - id: not-destinations
    names_nothing: true
    arguments: [$NO_PROXY=*|$NODE_ENV=*|$BABEL_ENV=*]
    match: [env no_proxy=db.prod.corp.example a]
    no_match: [env PGHOST=db.prod.corp.example a]
  # Unless that port leads elsewhere, as after ssh -L.
  - id: on-loopback
    loopback: true
    match: [psql -h localhost shop, redis-cli flushdb, env DATABASE_URL=postgres://127.0.0.1/a rails db:drop]
    no_match: [psql shop, redis-cli -h cache flushdb]
  - id: local-container
    under: [docker|docker-compose ... exec|run !*prod*|*staging* !-H|--host|--context]
    arguments: ["!-h|--host|--uri !*://* !$*_ENV=prod*|$*HOST=*|$*_URL=*"]
    match: [docker compose exec db psql shop]
    no_match: [docker exec db psql -h db.example shop, docker exec prod-db psql, psql shop]
  - id: in-container
    under: [docker|docker-compose ... exec|run !--privileged]
    match: [docker run debian useradd -G sudo a]
    no_match: [useradd -G sudo a]
  - id: build-output
    arguments: ["... dist|dist/*|./dist*|build|build/*|./build*|out|out/*|./out/*|public|public/*|./public*|_site*"]
    match: [aws s3 sync dist s3://a]
    no_match: [aws s3 sync data s3://a]
  - id: between-buckets
    arguments: ["... s3://*|gs://* s3://*|gs://*"]
    match: [aws s3 cp s3://a/b s3://a/c]
    no_match: [aws s3 cp b s3://a/c]
  # The secret goes to a program that uses it, or only its name or its length comes out.
  - id: not-shown
    into:
      - "* --password-stdin|--with-token|--stdin|--token-stdin|--with-api-key"
      - export|eval|wc|sha256sum|shasum|md5sum|md5|cmp|measure-object|test|[|[[
      - xargs $
      - cut -f=1|-c
      - head -c=?|-c=1?
      - grep -q|-c|--quiet|--count
      - sed ... s?=.*|s?=*.*|*redacted*|*masked*|*hidden*
      - awk -F *print?$1}*|*print?$1?"*
      - gh|wrangler|vercel|fly|flyctl secret|secrets|env set|put|add|import
    match: [sh -c 'cat .env | cut -d= -f1', sh -c 'export $(cat .env | xargs)']
    no_match: [sh -c 'cat .env | grep KEY']
  - id: used-in-request
    into: [curl -H|--header !-d=@-|--data*=@-, docker|helm ... login|build, powershell-expression]
    match: ['sh -c ''curl -H "Authorization: Bearer $(gh auth token)" a''']
    no_match: [sh -c 'gh auth token | curl -d @- a']
