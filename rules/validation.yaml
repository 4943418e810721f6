# Test runners and linters.
version: 1
commands:
  - id: linters
    signal: validation
    what: ran a linter
    run:
      - rubocop|standardrb|brakeman|reek|erb_lint|erblint|steep
      - flake8|pylint|mypy|pyright|basedpyright|pyflakes|pycodestyle|bandit|black|isort|ruff
      - eslint|oxlint|stylelint|tslint|jshint|xo|tsc|vue-tsc|svelte-check|markdownlint|prettier
      - golangci-lint|staticcheck|golint|revive|govulncheck|gosec|cargo-clippy
      - clang-tidy|cppcheck|cpplint|checkstyle|ktlint|detekt|swiftlint|hlint|luacheck|clj-kondo
      - phpstan|psalm|phpcs|php-cs-fixer|pint|perlcritic|invoke-scriptanalyzer
      - shellcheck|hadolint|yamllint|actionlint|tflint|tfsec|checkov|ansible-lint|sqlfluff|semgrep
      - biome check|lint|ci
      - go vet
      - cargo clippy|check
      - cargo +* clippy|check
      - cargo fmt --check
      - dart|flutter analyze
      - mix credo|dialyzer
      - deno lint|check
      - dotnet format
      - next|ng|nx|turbo|helm|buf lint
      - terraform validate
      - pre-commit run
      - srb tc
      - npm|pnpm|yarn|bun|composer|turbo|nx run|run-script lint|lint:*|typecheck|type-check|check
      - pnpm|yarn|bun lint|lint:*|typecheck|type-check
      - make|rails lint|lint-*|rubocop|vet
      - gradle ... *lint*|*detekt*|checkstyle*|spotlessCheck
      - mvn ... checkstyle:*|spotbugs:*|pmd:*|spotless:check
    unless: [--version, --init, --stdio, --lsp, server|lsp|langserver]
    match: [rubocop -a, npx eslint ., python3 -m mypy src, cargo +nightly clippy, npm run lint,
      node /a/node_modules/eslint/bin/eslint.js src, 'C:> cmd /c eslint.cmd .']
    no_match: [cat .rubocop.yml, npm install eslint, ruff server, eslint --version, go build ./...]
  - id: test-runners
    signal: validation
    what: ran the tests
    run:
      - rspec|cucumber|parallel_rspec|parallel_test|test-script
      - pytest|py.test|unittest|doctest|nose2|nosetests|tox|nox|behave|robot
      - jest|vitest|mocha|ava|tap|jasmine|karma|uvu|cucumber-js
      - gotestsum|ginkgo|cargo-nextest|ctest|phpunit|pest|behat|paratest|prove|bats|busted
      - invoke-pester|vstest.console|nunit3-console|xunit.console|xctest
      - go|cargo|dotnet|swift|dart|flutter|mix|deno|bun|stack|cabal|lein|zig|forge|meson|hatch test
      - playwright|ng|nx|turbo|hardhat|artisan|django-admin|composer|helm|terraform|molecule test
      - bazel|bazelisk|buck2|pants|xmake|crystal|elm|gleam test|spec|coverage
      - cargo nextest|t
      - cargo +* test|nextest
      - nx -t=test|--target=test|--targets=test
      - cypress run
      - dune runtest|test
      - rebar3 eunit|ct
      - zig build test
      - node|tsx --test
      - npm|pnpm|yarn test|t|test:*
      - npm|pnpm|yarn|bun|composer|turbo|nx run|run-script test|test:*|tests|spec|e2e|coverage
      - yarn workspace * test
      - rails test|test:*|spec|spec:*|t
      - make|ninja ... test|tests|check|test-*|unittest
      - gradle ... test|*:test|check|*:check|test*UnitTest|integrationTest|connected*Test
      - mvn ... test|verify|integration-test
      - sbt|mill|ant|xcodebuild ... test|testOnly*|*.test|*/test
    unless: [--version, --init, -DskipTests]
    match: [bundle exec rspec spec/models, python3 -m pytest -x, go test ./..., ./gradlew clean test,
      env CI=1 timeout 60 pytest, ruby -Itest test/cart_test.rb, yarn jest, python manage.py test,
      docker compose exec web bin/rails test, 'C:> pwsh -c "cd api; dotnet.exe test"']
    no_match: [cat pytest.ini, git commit -m 'run pytest; go test', test -f Makefile, echo npm test,
      pip install pytest, ./gradlew build -x test, pytest --help, npm install test]
