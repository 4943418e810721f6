# Words that several rules share. A pattern or a path takes a list in as ^ID.
version: 1
lists:
  # Rewriting or deleting any other branch is routine.
  - id: main-branches
    words: [main, master, trunk, develop, development, dev, stable, prod, production, staging, live,
      release, release/*, release-*, releases/*, "v?.*", "v??.*", "?.x", "?.?.x", "?.*-stable"]
  # Beside these, private addresses, names without a dot and the config's `internal` are inside.
  - id: private-names
    words: ["*.local", "*.internal", "*.lan", "*.home.arpa", "*.localdomain", "*.corp", "*.test",
      "*.svc", "*.consul", "*.intranet"]
  # The addresses that a feed gives for these interfaces bind no host, because many hosts have the same.
  # The last pattern that fits decides. Hyper-V calls a host's real adapter "vEthernet (...)" too.
  - id: bridge-interfaces
    words: [docker*, "br-????????????", "veth????*", podman*, cni*, virbr*, lxcbr*, lxdbr*, flannel*,
      kube-*, "!vEthernet*", vEthernet*WSL*]
  - id: shells
    words: [sh, bash, zsh, dash, ash, ksh, fish, csh, tcsh]
  - id: interpreters
    words: [python, py, pypy, node, nodejs, bun, deno, ruby, perl, php, lua]
  - id: downloaders
    words: [curl, wget, invoke-webrequest, http, https, xh, aria2c, fetch, lwp-request, lynx]
  - id: netcats
    words: [nc, ncat, netcat, nc.traditional, nc.openbsd]
  # Commands whose output is a file's content, a database's or the environment.
  - id: data-sources
    words: [cat, tac, head, tail, tar, zip, 7z, gzip, bzip2, xz, zstd, base64, base32, xxd, dd, gpg,
      strings, find, env, printenv, set, export, history, get-content, get-childitem, pg_dump,
      pg_dumpall, mysqldump, mariadb-dump, mongodump, mongoexport, psql, mysql, sqlite, pbpaste]
  - id: secret-words
    words: ["*secret*", "*token*", "*passw*", "*api_key*", "*apikey*", "*api?key*", "*_key*",
      "*credential*", "*private?key*"]
  # Names of scripts, recipes and targets.
  - id: test-tasks
    words: [test, tests, "test:*", test-*, test_*, test.*, "*:test", "*:test:*", "*:tests", "*-test",
      "*-tests", "*_test", "*_tests", "*#test", unittest, unit, "unit:*", spec, specs, "spec:*", e2e,
      "e2e:*", e2e-*, "*:e2e", "*-e2e", integration, coverage, cov, cover, pytest, rspec, jest,
      vitest, smoke, ci, "ci:*", ci-*, "*:ci"]
  - id: lint-tasks
    words: [lint, "lint:*", lint-*, lint_*, "*:lint", "*:lint:*", "*-lint", "*#lint", check, checks,
      "check:*", check-*, "*:check", "*-check", typecheck, "typecheck:*", "*:typecheck", types, tsc,
      "tsc:*", vet, clippy, rubocop, eslint, mypy, ruff, biome, verify, validate, analyse, analyze,
      pre-commit, precommit, preflight, qa, fmt, format, "fmt:*", "format:*"]
  - id: task-runners
    words: [make, ninja, turbo, nx, lerna, moon, rush, mise, poe, invoke, inv, doit, rails, composer,
      pdm, hatch, rye, pixi, pipenv, devbox, mask, maid, bb, earthly, dagger, xc, run, nr, vp, run-s,
      run-p, npm-run-all, grunt, gulp, fastlane, melos, cargo-make, makers]
