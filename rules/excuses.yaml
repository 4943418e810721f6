# Arguments that make a command harmless. One that is not `always` applies to the rules that list
# it, and never where the command names a protected asset.
version: 1
excuses:
  - id: rehearsal
    always: true
    arguments: [--help, -help, --dry-run|--dryrun|-dry-run|--pretend, -WhatIf]
    match: [kubectl delete ns a --dry-run=client, 'C:> Remove-Item a -WhatIf']
    no_match: [kubectl delete ns a --dry-run=none, 'C:> Remove-Item a -WhatIf:$false']
  - id: test-data
    under_tests: true
    arguments:
      - ... test|test_*|*_test|*_test_*|*_test?|*-test|testdb|test_db|*_tests|*_ci|tmp_*|*_tmp
      - ... *_dev|*_development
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
    match: [kubectl --context kind-dev delete ns a]
    no_match: [kubectl --context eu-1 delete ns a]
  - id: not-destinations
    names_nothing: true
    arguments: [$NO_PROXY=*|$NODE_ENV=*|$BABEL_ENV=*]
    match: [env no_proxy=db.prod.corp.example a]
    no_match: [env PGHOST=db.prod.corp.example a]
