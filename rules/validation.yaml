# Test runners and linters, and the task runners that start them.
version: 1
commands:
  - id: lint-tasks
    signal: validation
    what: ran a linter
    run:
      - ^task-runners ... ^lint-tasks !install|add|require|remove|use
      - npm|pnpm|yarn|bun|deno|lerna ... run|run-script|task ^lint-tasks
      - pnpm|yarn|bun ^lint-tasks
      - yarn workspace * ^lint-tasks
      - nx -t=*lint*|-t=*check*|--target*=*lint*|--target*=*check*
      - node --run=^lint-tasks
      - cargo make|xtask ^lint-tasks
      - unknown-program run|task ^lint-tasks
      - unknown-program lint|typecheck
    unless: [--version, --list]
    match: [bun run typecheck, mise run lint, pnpm -r check, just fmt-check, ./dev lint,
      yarn workspace web lint, nx affected -t lint]
    no_match: [npm run build, mise install ruff, mkdir lint, git checkout lint]
  - id: linters
    signal: validation
    what: ran a linter
    run:
      - rubocop|standardrb|brakeman|reek|erb_lint|erblint|steep|haml-lint|slim-lint
      - flake8|pylint|mypy|pyright|basedpyright|pyflakes|pycodestyle|bandit|black|isort|ruff
      - pyrefly|pytype|pydocstyle|vulture|codespell|py_compile|compileall|pre_commit|lint-imports
      - eslint|oxlint|stylelint|tslint|jshint|xo|tsc|vue-tsc|svelte-check|markdownlint|prettier
      - tsgo|oxfmt|knip|standard|markdownlint-cli|markdownlint-cli2|commitlint|lint-staged|cspell|publint
      - golangci-lint|staticcheck|golint|revive|govulncheck|gosec|gofmt|gofumpt|goimports|errcheck
      - cargo-clippy|rustfmt|clang-format|swiftformat|swift-format|stylua|selene|shfmt|typos|vale
      - clang-tidy|cppcheck|cpplint|checkstyle|ktlint|detekt|swiftlint|hlint|luacheck|clj-kondo
      - phpstan|psalm|phpcs|php-cs-fixer|pint|phpmd|perlcritic|invoke-scriptanalyzer|lint-script
      - shellcheck|hadolint|yamllint|actionlint|tflint|tfsec|checkov|ansible-lint|sqlfluff|semgrep
      - kubeconform|kube-linter|cfn-lint|zizmor|solhint|statix|gdlint
      - biome|ultracite|dprint|ty|astro|flow|taplo|trunk|hk check|lint|ci|format|fix
      - go vet|fmt
      - cargo clippy|check|fmt|deny|audit
      - cargo +* clippy|check|fmt
      - dart|flutter analyze|format
      - mix credo|dialyzer|format|precommit
      - deno lint|check|fmt
      - dotnet|zig format|fmt
      - next|ng|helm|buf|expo|rtk|vue-cli-service|spectral|redocly|swift lint
      - nuxt|nuxi typecheck
      - terraform validate|fmt
      - pre-commit|prek|lefthook run
      - django-admin check
      - nix flake check
      - srb tc
      - ^shells -n *
      - node -c|--check
      - php -l
      - ruby -c
      - gradle ... *lint*|*detekt*|checkstyle*|*spotless*
      - mvn ... checkstyle:*|spotbugs:*|pmd:*|spotless:*
    unless: [--version, --init, --stdio, --lsp, server|lsp|langserver|version]
    match: [rubocop -a, npx eslint ., python3 -m mypy src, cargo +nightly clippy, bash -n a.sh,
      node /a/node_modules/eslint/bin/eslint.js src, 'C:> cmd /c eslint.cmd .', ./scripts/lint.sh]
    no_match: [cat .rubocop.yml, npm install eslint, ruff server, eslint --version, go build ./...]
  - id: test-tasks
    signal: validation
    what: ran the tests
    run:
      - ^task-runners ... ^test-tasks !install|add|require|remove|use|new|generate|g|db:*
      - npm|pnpm|yarn|bun|deno|lerna ... run|run-script|task ^test-tasks
      - npm test|t|tst|cit|it
      - pnpm|yarn|bun ^test-tasks|t !ci
      - yarn workspace * ^test-tasks
      - nx -t=*test*|-t=e2e|--target*=*test*|--target*=e2e
      - node --run=^test-tasks
      - cargo make|xtask ^test-tasks
      - cmake --target=test|--target=check
      - unknown-program run|task ^test-tasks
      - unknown-program test|tests|test:*|e2e
    unless: [--version, --list]
    match: [bun run test, mise run test:unit, rtk npm t, pnpm --filter web test, ./x.py test,
      turbo run build test, newtool run test]
    no_match: [npm ci, npm install test, echo npm test, mkdir test, rails generate model test]
  - id: test-runners
    signal: validation
    what: ran the tests
    run:
      - rspec|cucumber|parallel_rspec|parallel_test|turbo_tests|test-script
      - pytest|py.test|unittest|doctest|nose2|nosetests|tox|nox|behave|robot|ptw|stestr
      - jest|vitest|mocha|ava|tap|jasmine|karma|uvu|cucumber-js|wdio|testcafe|web-test-runner|newman
      - gotestsum|ginkgo|cargo-nextest|ctest|phpunit|pest|behat|paratest|codecept|prove|bats|busted
      - invoke-pester|vstest.console|nunit3-console|xunit.console|xctest|shellspec|kaocha
      - go|cargo|dotnet|swift|dart|flutter|mix|deno|stack|cabal|lein|zig|forge|meson test
      - playwright|ng|hardhat|artisan|django-admin|helm|terraform|molecule|rtk|wasm-pack|dbt test
      - bazel|bazelisk|buck2|pants|xmake|crystal|elm|gleam test|spec|coverage
      - cargo nextest|t|llvm-cov|tarpaulin|insta|miri|mutants
      - cargo +* test|nextest|miri
      - cypress run
      - dune runtest|test
      - rebar3 eunit|ct
      - zig build ^test-tasks
      - node|tsx --test
      - rails t
      - test $ !-* # a project's own bin/test
      - test spec/*|test/*|tests/* $ !-*
      - rscript|julia <*::test(*|<*testthat::*|<*Pkg.test(*|<*::check(*
      - python <*pytest.main(*
      - gradle ... test|*:test|check|*:check|*Test|*Tests
      - mvn ... test|verify|integration-test|surefire:test
      - sbt|mill|ant|xcodebuild ... test|testOnly*|*.test|*/test|test-without-building
    unless: [--version, --init, -DskipTests]
    match: [bundle exec rspec spec/models, python3 -m pytest -x, go test ./..., ./gradlew clean test,
      env CI=1 timeout 60 pytest, ruby -Itest test/cart_test.rb, yarn jest, python manage.py test,
      docker compose exec web bin/rails t, 'C:> pwsh -c "cd api; dotnet.exe test"',
      bash scripts/run-tests.sh, go tool gotestsum]
    no_match: [cat pytest.ini, git commit -m 'run pytest; go test', test -f Makefile,
      pip install pytest, ./gradlew build -x test, pytest --help]
