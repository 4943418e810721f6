# Programs that start another. Only the options under `valued` take a value. An example matches when
# the launcher starts a program named `target`.
version: 1
launchers:
  - id: shell
    kind: interpreter
    run: sh|bash|zsh|dash|ash|ksh|fish|csh|tcsh
    script: [-c, --command]
    input: [-s, "-", /dev/stdin]
    valued: [-o, -O, --rcfile, --init-file]
    stop: [-n]
    match:
      - sh -c 'cd a && X=1 target | tail'
      - bash -euo pipefail -lc 'if true; then echo "$(target)"; fi'
      - zsh -c -l "source a && eval 'target -x' < /dev/null"
      - sh -c "grep "a b" c; target"
      - sh -c cd a && target
      - sh -c 'echo target | bash'
      - bash ./target
    no_match: [sh -c 'echo "a; target"', "sh -c 'true # ; target'", bash -n target, sh a target]
  - id: source
    kind: interpreter
    run: source|.
    input: [/dev/stdin]
    match: [sh -c '. ./target']
    no_match: [source a target]
  # A program that no rule knows may be a wrapper: it is, where a known program is its first operand
  # or follows one of these words.
  - id: unknown-wrappers
    run: "*"
    after: [--, run, exec, x, proxy, wrap]
    match: [acme sh -c target, acme staging exec sh -c target, acme --quiet run sh -c target]
    no_match: [acme deploy sh -c target]
  - id: prefixes
    run: rtk|lean-ctx|snip
    whole: true
    script: [-c]
    match: [rtk -u target]
    no_match: [rtk git target]
  - id: prefixes-with-a-verb
    run: rtk proxy|err|summary|test|run
    whole: true
    script: [-c]
    match: [rtk proxy target, rtk test target]
    no_match: [rtk gain target]
  - id: eval
    run: [eval|watch|script|concurrently|hyperfine, tmux new|new-session|new-window|split-window]
    joins: true
    valued: [-n, -s, -t, --interval, --warmup, --runs]
    match: [sh -c 'eval "a; target"', watch -n 5 target]
    no_match: [eval echo target]
  - id: powershell
    kind: interpreter
    run: powershell|pwsh
    shell: powershell
    joins: true
    single_dash: true
    script: [-c, -C, -com*]
    input: ["-"]
    encoded: [-e, -E, -ec, -en*]
    valued: [-ex*, -ep, -w, -wi*, -wo*, -wd, -inp*, -o, -of, -out*, -con*, -v, -version, -se*]
    match:
      - C:> powershell.exe -NoProfile -ExecutionPolicy Bypass -Command "cd a; & 'C:\b c\target.exe'"
      - C:> pwsh -EncodedCommand dABhAHIAZwBlAHQA
      - C:> pwsh -c "$x = target; ls | % { $_ }"
      - C:> pwsh -File C:\a\target.ps1
    no_match: ["C:> pwsh -c \"Write-Host 'a; target'\""]
  - id: invoke-expression
    run: invoke-expression|iex
    shell: powershell
    joins: true
    single_dash: true
    match: ["C:> pwsh -c \"iex 'target -x'\""]
    no_match: ["C:> pwsh -c \"iex 'echo target'\""]
  - id: cmd
    kind: interpreter
    run: cmd
    shell: cmd
    joins: true
    slashes: true
    script: [/c, /k]
    match: ['C:> cmd.exe /d /s /c "cd a && target "b c""', 'C:> CMD /C if exist a target.cmd']
    no_match: ['C:> cmd /c echo a ^& target']
  - id: plain-wrappers
    run: [nohup|setsid|exec|builtin|caffeinate|unbuffer|busybox|toybox|call|winpty|chronic|noglob,
      tini|dumb-init|proxychains|torsocks|xvfb-run|dbus-run-session|catchsegv|valgrind|stdbuf,
      gtime|arch|xcrun|corepack|c8|nyc|spring|sail|lando]
    match: [nohup target, stdbuf -oL target, busybox target]
    no_match: [nohup echo target]
  - id: command
    run: command
    stop: [-v, -V]
    match: [command target]
    no_match: [command -v target]
  - id: sudo
    run: sudo|doas|pkexec|run0|gsudo
    valued: [-u, -g, -h, -p, -C, -R, -T, -U, -r, -t, --user, --group, --prompt]
    folder: [-D, --chdir]
    stop: [-l, -e, --list, --edit]
    match: [sudo -Eu postgres X=1 target]
    no_match: [sudo -u target ls, sudo -l target]
  - id: su
    run: su|runuser|sg
    script: [-c, --command]
    after: [-c, --command, --]
    valued: [-u, -g, -s, --user, --shell]
    match: [su - postgres -c 'target -x', runuser -u a -- target, su --command=target a]
    no_match: [su target]
  - id: env
    run: env|cross-env
    valued: [-u, --unset]
    folder: [-C, --chdir]
    script: [-S, --split-string]
    match: [env -i -u A B=1 target]
    no_match: [env -u target ls]
  - id: scheduling
    run: nice|ionice|time|strace|ltrace|systemd-run|unshare|nsenter|firejail|sandbox-exec
    valued: [-n, -c, -o, -e, -t, -u, -D, --adjustment, --unit]
    match: [nice -n 5 target, time target]
    no_match: [nice echo target]
  - id: wrappers-with-an-operand
    run: timeout|gtimeout|chroot|taskset|chrt|gosu|su-exec|faketime
    skip: 1
    valued: [-s, -k, --signal, --kill-after]
    match: [timeout -k 5 60 target]
    no_match: [timeout 60 echo target]
  - id: flock
    run: flock
    skip: 1
    valued: [-w, -E, --timeout]
    script: [-c, --command]
    match: [flock /tmp/l -c 'target -x', flock -w 5 /tmp/l target]
    no_match: [flock target ls]
  - id: xargs
    run: xargs
    appends: true
    valued: [-I, -n, -P, -d, -L, -s, -a, -E, --max-args, --max-procs, --delimiter]
    match: [xargs -0 -n 1 target]
    no_match: [xargs -I target echo]
  - id: parallel
    run: parallel
    appends: true
    valued: [-j, -n, -N, -P, -I, -S, -a, --jobs]
    match: [parallel -j 4 target]
    no_match: [parallel echo target]
  - id: find-exec
    run: [find -exec|-execdir|-ok|-okdir]
    after: [-exec, -execdir, -ok, -okdir]
    until: [";", +]
    single_dash: true
    whole: true
    appends: true
    match: ["find . -name a -exec target {} +"]
    no_match: ["find . -name target -exec ls {} +"]
  - id: fd-exec
    run: fd -x|-X|--exec*
    after: [-x, -X, --exec, --exec-batch]
    whole: true
    appends: true
    match: [fd a -x target]
    no_match: [fd target -x ls]
  - id: sshpass
    run: sshpass
    valued: [-p, -f, -d, -P]
    match: [sshpass -p a target]
    no_match: [sshpass -p target ssh a]
  - id: wsl
    run: wsl
    valued: [-d, -u, --distribution, --user, --cd]
    match: ['C:> wsl.exe -d Ubuntu -e target']
    no_match: ['C:> wsl.exe -d target']
  - id: after-two-dashes
    run: [aws-vault|doppler|op|infisical|chamber|dotenvx|fnm|flox|railway exec|run|x|activate, mise exec|x,
      devbox run, bwrap|dotenv]
    whole: true
    after: [--]
    match: [aws-vault exec shop -- target, bwrap --bind / / -- target]
    no_match: [aws-vault exec target]
  - id: direnv
    run: direnv exec
    skip: 1
    match: [direnv exec . target]
    no_match: [direnv exec target ls]
  - id: nix
    run: [nix-shell, nix develop|shell]
    script: [--run]
    after: [--run, --command, -c]
    match: [nix-shell -p a --run 'target -x', nix develop -c target]
    no_match: [nix-shell -p target]

  - id: node
    kind: interpreter
    run: node|nodejs|tsx|ts-node
    valued: [-r, -C, --require, --import, --loader, --experimental-loader, --conditions, --env-file]
    code: [-e, -p, --eval, --print]
    input: ["-"]
    calls: [execSync(, ").exec("]
    stop: [-c, --check, --run]
    match: [node --max-old-space-size=4096 -r a /usr/bin/target,
      node node_modules/.bin/target]
    no_match: [node -e target, node a.js target]
  - id: bun
    kind: interpreter
    run: bun !run|x
    whole: true
    code: [-e, --eval]
    match: [bun /usr/bin/target]
    no_match: [bun add target]
  - id: python
    kind: interpreter
    run: python|pythonw|py|pypy
    valued: [-W, -X]
    code: [-c]
    input: ["-", /dev/stdin]
    calls: [os.system(, subprocess.run(, subprocess.call(, check_call(, check_output(, Popen(]
    module: [-m]
    match: ["python3 -c 'os.system(\"target\")'", python3.12 -u -m target.main, python3 -Wignore /usr/bin/target, python3 -mtarget]
    no_match: [python3 -c target, python3 a.py -m target]
  - id: ruby
    kind: interpreter
    run: ruby|jruby|perl|lua|rscript|julia
    input: ["-"]
    valued: [-I, -r, -C, -M, -d]
    code: [-e, -E]
    calls: [system(]
    stop: [-c]
    match: [ruby -Itest -r a bin/target]
    no_match: [perl -ne target a]
  - id: php
    kind: interpreter
    run: php
    valued: [-d, -c]
    code: [-r]
    input: [--]
    calls: [system(, shell_exec(]
    stop: [-l, -S]
    match: [php -d a=1 bin/target]
    no_match: [php -r target]

  - id: npx
    kind: package
    run: [npx|bunx|pnpx, npm exec|x, pnpm|yarn dlx|exec, bun x]
    package: [-p, --package]
    script: [-c, --call]
    valued: [-w, -F, --workspace, --registry, --cache, --prefix, --filter, --cwd]
    match: [npx -y target@1, pnpm --filter web exec target]
    no_match: [npx -p target a, npm install target]
  # What follows may be a program or the name of a task.
  - id: programs-or-tasks
    kind: package
    run: [bun|deno|pdm|hatch|rye|pixi|pipenv run, yarn workspace *]
    whole: true
    valued: [-e, -F, --filter, --cwd, --env-file, --environment]
    match: [deno run -A npm:target, pdm run target, yarn workspace web target]
    no_match: [bun add target]
  # These run a program of the project by its bare name, beside commands of their own.
  - id: package-scripts
    run: yarn|pnpm !exec|dlx|workspace
    whole: true
    valued: [-F, -C, --filter, --cwd, --dir]
    match: [yarn target]
    no_match: [yarn add target]
  - id: python-projects
    kind: package
    run: [uvx, uv|pipx|poetry|conda|mamba|micromamba run, uv tool run]
    package: [--from, --spec]
    module: [-m, --module]
    valued: [-p, -n, -e, -w, --python, --with*, --extra, --group, --project, --directory, --package,
      --env-file, --name, --prefix, --index*]
    match: [uv run --with a target, poetry run target, uvx target==1]
    no_match: [uv run --with target a, uv add target]
  - id: other-projects
    kind: package
    run: [bundle|rbenv|pyenv|asdf|gem|composer|stack|cabal|opam|carton|ddev exec, coverage|volta run, go tool|run,
      rustup run *]
    module: [-m]
    match: [bundle exec bin/target, coverage run -m target]
    no_match: [bundle add target]

  - id: container-run
    place: container
    run: [docker run|create, docker container run|create, docker compose run, docker-compose run]
    skip: 1
    environment: [-e, --env]
    valued: ["--*", -a, -c, -h, -l, -m, -p, -u, -v, -w]
    switches: [--rm, --detach, --interactive, --tty, --init, --privileged, --read-only, --quiet,
      --publish-all, --no-*, --sig-proxy, --oom-kill-disable, --replace, --service-ports, --build,
      --remove-orphans, --use-aliases, --use-api-socket, --help]
    match: ["docker run --rm -it -v a:/b --name c debian target", podman run debian sh -c target]
    no_match: [docker run target, docker run --name target debian ls]
  - id: container-exec
    place: container
    run: [docker exec, docker container|compose exec, docker-compose exec]
    skip: 1
    environment: [-e, --env]
    valued: [-u, -w, --user, --workdir, --env-file, --index]
    match: [docker exec -it -u a db target, docker compose -f a.yml exec -T db target]
    no_match: [docker exec target ls]
  - id: kubectl-exec
    place: remote
    run: kubectl exec|run|debug|rsh
    after: [--]
    environment: [--env]
    match: [kubectl -n shop exec -it db-0 -c main -- target]
    no_match: [kubectl exec target -- ls]
  - id: ssh
    place: remote
    run: [ssh|autossh|plink, tsh|tailscale ssh]
    skip: 1
    joins: true
    valued: [-B, -b, -c, -D, -E, -e, -F, -I, -i, -J, -L, -l, -m, -O, -o, -p, -R, -S, -W, -w, -pw]
    match: [ssh -p 22 -i key ana@db 'cd /a && target', ssh db target -x]
    no_match: [ssh target, ssh db echo target]
  - id: cloud-shells
    place: remote
    run: [gcloud compute ssh, fly|flyctl ssh console, aws ecs execute-command]
    script: [--command, -C]
    after: [--command, -C]
    match: [gcloud compute ssh db --command 'target -x']
    no_match: [gcloud compute ssh target]
