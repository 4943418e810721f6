# What is taken out of a command line before it is stored or shown. Without any rule, so are an
# agent's arguments, variables' values, free text, comments, here-documents, inline code and SQL
# values. An example matches when it loses the text s3cr3t or, if it has none, loses anything.
version: 1
secrets:
  - id: harmless-variables
    shown_variables: [CI, TZ, LANG, LC_ALL, RAILS_ENV, RACK_ENV, NODE_ENV, MIX_ENV, APP_ENV, GOOS,
      GOARCH, CGO_ENABLED, PGHOST, PGPORT, PGUSER, PGDATABASE, MYSQL_HOST, AWS_PROFILE, AWS_REGION,
      KUBECONFIG, TF_WORKSPACE, GOOSE_MODE]
    match: [env db_pw=s3cr3t a, sh -c 'export A=s3cr3t; a', docker run -e a=s3cr3t b,
      make deploy KEY=s3cr3t, 'C:> cmd /c "set a=x s3cr3t&& b"',
      "C:> pwsh -c \"$env:A = 's3cr3t'; b\""]
    no_match: [sh -c 'RAILS_ENV=test rspec']
  - id: harmless-agent-arguments
    shown_words: [run, exec, chat, session, serve, resume, review, login, mcp, acp, app-server,
      rovodev, plan, default, auto, acceptEdits, bypassPermissions, bypass, yolo, auto_edit, never,
      on-request, read-only, workspace-write, danger-full-access, json, stream-json, text, "true"]
    shown_options: [--model, --bench, --output-format, --input-format, --max-turns]
    match: [claude s3cr3t, claude -p fix the --s3cr3t thing, codex exec 'a s3cr3t',
      sh -c "pytest && gemini -p s3cr3t", some-wrapper claude -p s3cr3t,
      docker run corp/claude-code s3cr3t]
    no_match: [claude --model sonnet --permission-mode plan -c, lemans run --bench tasks]
  # Any other operand is shown only if it is a path, or is made of plain words and small numbers and
  # stands where no secret is likely.
  - id: harmless-operands
    safe_words: [run, start, stop, serve, build, test, lint, check, deploy, install, list, get, status,
      stdio, mcp, server, all, dev, staging, prod, production, origin, main, "true", "false", json, yaml,
      python3, sqlite3, route53, base64, sha256, ed25519, "arn:aws*", i-0*, vol-0*, snap-0*, "*@sha256:*"]
    match: [a b s3cr3t, npm publish -z secret, kubectl logs Winter2026s3cr3t,
      "curl https://a.example/v2/s3cr3t", git grep 106c58e4-s3cr3t]
    no_match: [./release.sh deploy production, aws ec2 stop-instances --instance-ids i-0a1b2c3d4e,
      kubectl -n shop get deploy/web01]
  - id: words-before-secrets
    hidden_after: [login, signin, auth, authenticate, token, "*authtoken", "*password", passwd, "*:set",
      set, setenv, put, "*_key", "*_token", "*secret", "*_pass", apikey, api-key, send-keys, agent-task]
    match: [netlify env:set A secret, wandb login secret, gh agent-task create hello]
    no_match: [gh auth token, docker login r.example]

  - id: secret-options
    run: "*"
    options: ["-*password*", "-*passwd*", "-*passphrase*", "-*pass", "-*pwd", -pw, "-*secret*",
      "-*token*", "-*key", "-*apikey*", "-*credential*", "-*auth", "-*authorization", "-*bearer",
      "-*cookie*", "-*connection-string", "-*dsn", "-*pat", "-*otp", "-*pin", "-*sas", --from-literal,
      --build-arg, --env, --set-env-vars, --update-env-vars, --env-vars, --environment-variables,
      /p, /pass*]
    phrases: [--prompt, "--*-prompt", --message, --instructions, --header, --data*, --json, --body,
      --value, --cli-input-json, --payload]
    except: ["-*-file", "-*-stdin", "-*-path", "-*-id", --secret-name, --no-*, --show-token]
    match: [a --password s3cr3t, a --db-token=s3cr3t, a -Dsonar.token=s3cr3t, a -apiKey s3cr3t,
      a --prompt fix s3cr3t, a --password -s3cr3t, 'C:> a /password:s3cr3t']
    no_match: [docker login --password-stdin r.example, npm --token-file t]
  - id: printed-text
    run: [echo|for, convertto-securestring, setx, htpasswd|chpasswd|mkpasswd|yes]
    operands: true
    match: [sh -c 'echo s3cr3t | docker login --password-stdin']
    no_match: [echo]
  - id: secret-operands
    run:
      - redis-cli *
      - aws configure set *
      - npm|pnpm|yarn|git|pulumi|poetry config set *
      - git|poetry|composer|bundle config *
      - vault|bao login
      - vault|bao write *
      - vault|bao kv put|patch *
      - vault|bao operator unseal
      - heroku config:set
      - fly|flyctl|doppler|supabase secrets set
      - dotnet user-secrets set *
      - cargo login
      - ngrok ... authtoken|add-authtoken
      - mysqladmin ... password
      - rabbitmqctl add_user|change_password *
      - etcdctl put *
      - consul kv put *
      - mc alias set *
      - net user|use *
      - sqlplus
      - openssl passwd
    operands: true
    match: [redis-cli auth s3cr3t, aws configure set aws_secret_access_key s3cr3t, vault login s3cr3t]
    no_match: [redis-cli -h cache flushall]
  - id: prompts-to-models
    run: [llm|sgpt|aichat|mods|fabric|openai|chatgpt, ollama run *, gh copilot|models]
    operands: true
    match: [ollama run llama3 s3cr3t]
    no_match: [ollama list]
  - id: password-after-p
    run: [mysql|mysqladmin|mysqldump|mariadb-admin|mariadb-dump|mongosh|mongodump|mongorestore,
      sshpass|cqlsh|7z|beeline|twine, docker|helm|oras|skopeo|az|kubectl|cf ... login, security]
    options: [-p]
    match: [mysql -uroot -ps3cr3t, docker login -u a -p s3cr3t, sshpass -p s3cr3t ssh a]
    no_match: [mysql -hprod -uapp, docker run -p 80:80 a]
  - id: password-after-capital-p
    run: sqlcmd|bcp|zip|unzip|ipmitool|mosquitto_pub|mosquitto_sub
    options: [-P]
    match: [sqlcmd -U sa -P s3cr3t]
    no_match: [sqlcmd -S db]
  - id: password-after-a
    run: redis-cli|redis-benchmark|http|https|xh
    options: [-a]
    match: [redis-cli -a s3cr3t ping]
    no_match: [redis-cli ping]
  - id: key-after-k
    run: [dotnet nuget, nuget|openssl]
    options: [-k, -K, -passin, -passout, -hmac]
    match: [dotnet nuget push a -k s3cr3t, openssl enc -k s3cr3t]
    no_match: [openssl version]
  - id: password-after-w
    run: [ldapsearch|ldapmodify|ldapadd|ldapdelete, security add-*]
    options: [-w]
    match: [ldapsearch -w s3cr3t]
    no_match: [security find-generic-password -w]
  - id: passphrases
    run: [ssh-keygen, smbclient|rpcclient]
    options: [-N, -P, -U]
    match: [ssh-keygen -N s3cr3t, smbclient -U a%s3cr3t //b/c]
    no_match: [ssh-keygen -t ed25519]
  - id: http-requests
    run: curl|wget|grpcurl|invoke-webrequest
    options: [-u, -U, -b, -E, --user, --proxy-user, --cert]
    phrases: [-H, -d, -F, --form*, --post-data, -Headers, -Body]
    match: [curl -su a:s3cr3t b, "curl -H Authorization: Bearer s3cr3t https://a", curl -ds3cr3t a]
    no_match: [curl -sSL -X POST https://a.example/b]
  - id: deployment-values
    run: helm|helmfile|terraform|ansible|ansible-playbook|pulumi|sam|cdk
    options: [--set*, -var, -backend-config, -e, --extra-vars, --parameter*]
    match: [helm upgrade a . --set db.pw=s3cr3t, terraform apply -var pw=s3cr3t]
    no_match: [terraform apply -var-file=a.tfvars]
  - id: sql-variables
    run: psql|sqlcmd
    options: [-v, --set, --variable]
    match: [psql -v a=s3cr3t]
    no_match: [psql -f a.sql]
  - id: messages
    run: git|hg|svn|jj
    phrases: [-m]
    match: [git commit -am fix s3cr3t]
    no_match: [git push -f origin main]
  - id: code-hosting-texts
    run: gh
    phrases: [-b, -t, -f, -F, --title, --notes, --field, --raw-field]
    match: [gh secret set A -b s3cr3t]
    no_match: [gh pr merge 7]

  - id: url-logins
    regex: '://\K[^\s/]+(?=@)|://[^\s/:@]*:\K(?!\d+(?:[/?#\s]|$))\S+(?=@)|\b[\w.-]+:\K[^\s@/:]+(?=@[\w(\[])(?!@sha256)'
    match: ["git push https://s3cr3t@a.example/b", "a postgres://b:s3/cr3t/s3cr3t@c/d",
      "a b:s3cr3t@tcp(c)/d"]
    no_match: ["ssh git@a.example", "curl https://a.example:8443/@scope/b"]
  - id: url-queries
    regex: '(?:://[^\s?#]*[?#]|\?(?=\w+=))\K[^\s''"]+'
    match: ["curl https://a.example/?sig=s3cr3t"]
    no_match: [curl https://a.example/b]
  - id: webhook-paths
    regex: '(?i)(?:hooks\.slack\.com|/api/webhooks|webhook\.office\.com|hooks\.zapier\.com)/\K[^\s''"]+|api\.telegram\.org/bot\K[^\s/]+'
    match: [curl https://hooks.slack.com/services/T0/B0/s3cr3t]
    no_match: [curl https://slack.com/a]
  - id: named-values
    regex: '(?i)(?:pass(?:w(?:or)?d|phrase)?|pwd|\bpw|secret|token|key|auth(?:orization)?|credentials?|cookie|signature)[\w.-]{0,32}\\?["'']?(?<!-file|-path|-name|-id)(?:=|(?<=["'']):)\K(?!\[redacted)(?:\\?"[^"]*"?|[^\s;&]+)'
    match: ["npm publish --//r.example/:_authToken=s3cr3t", "a '{\"password\":\"s3cr3t\"}'",
      "a Server=b;Pwd=s3cr3t"]
    no_match: [npm --key-file=b]
  - id: header-values
    regex: '(?i)(?:authorization|api-?key|-token|cookie):\K[^\s''"]+|(?-i:\b(?:Bearer|Basic) +\K[^\s''"]+)'
    match: ["http a.example X-Api-Key:s3cr3t"]
    no_match: [npm b:c]
  - id: defaults-and-templates
    regex: '\$\{\w+:?[-=]\K[^}]+|[(,:] ?`\K[^`]+'
    match: ["a ${B:-s3cr3t}", "mongosh --eval 'db.auth(`a`,`s3cr3t`)'"]
    no_match: ["a ${B}"]
  - id: replacements
    regex: '(?<![\w/.-])s([/|#])[^/|#\n]+\1\K[^/|#\n]+(?=\1)'
    match: [sed -i s/a/secret/ b]
    no_match: [cat docs/a/b/c]
  - id: known-tokens
    regex: '\b(?:sk-|sk_live_|sk_test_|rk_live_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-|npm_|pypi-|hf_|gsk_|xai-|AIza|ya29\.|hvs\.|dop_v1_|dckr_pat_|SG\.|shpat_|eyJ)[\w.+/=-]{16,}|\b(?:AKIA|ASIA)[A-Z0-9]{16}\b|-----BEGIN[\s\S]*'
    match: [a sk-ant-api03-s3cr3tAAAAAAAAAAAAAAAA, a ghp_s3cr3tAAAAAAAAAAAAAAAA]
    no_match: [npm task-list-for-the-next-release]
  # Long runs of mixed letters and digits, and hex that is no git or SHA-256 hash.
  - id: random-text
    regex: '(?<![A-Za-z0-9+])(?:(?=[a-z0-9+]*[A-Z])(?=[A-Z0-9+]*[a-z])(?=[A-Za-z+]*\d[A-Za-z+]*\d)[A-Za-z0-9+]{24,}=*|(?![0-9a-f]{40}\b|[0-9a-f]{64}\b)[0-9a-f]{32,})'
    match: [a Zq8Xw4Kp2Vn7s3cr3tZq8Xw4Kp]
    no_match: [cat ./3f786850e387550fdab836ed7e6dc881de23001b, mvn AbstractSingletonProxyFactoryBean]
