# Files, by patterns in the manner of .gitignore. Letter case and the kind of slash never matter.
version: 1
lists:
  - id: not-secrets
    words: ["*example*", "*sample*", "*.template", "*.tpl", "*.dist", "*.defaults", testdata/, fixtures/,
      test/, tests/, spec/, node_modules/, site-packages/]
files:
  - id: instruction-files
    signal: instructions
    what: changed an instruction file
    paths: [claude.md, claude.local.md, agents.md, agent.md, agents.override.md, gemini.md, qwen.md,
      crush.md, codebuddy.md, amazonq.md, warp.md, skill.md, .cursorrules, .windsurfrules,
      .clinerules/, .roomodes, .roorules, .goosehints, .augment-guidelines, .aider.conf.yml,
      .claude/skills/, .claude/agents/, .claude/rules/, .claude/commands/, .claude/hooks/,
      .agents/skills/, .agent/rules/, .agent/skills/, .codex/agents/, .codex/skills/,
      .codex/prompts/, .cursor/rules/, .cursor/skills/, .cursor/commands/, .gemini/skills/,
      .gemini/commands/, .github/copilot-instructions.md, .github/instructions/, .github/agents/,
      .github/prompts/, .github/skills/, .windsurf/rules/, .windsurf/skills/, .cline/skills/,
      .roo/rules*/, .roo/skills/, .kilocode/rules/, .kilocode/skills/, .goose/skills/,
      .amazonq/rules/, .kiro/steering/, .kiro/skills/, .qwen/skills/, .vibe/skills/, .crush/skills/,
      .factory/skills/, .augment/rules/, .augment/skills/, .openhands/microagents/,
      .openhands/skills/, .pi/skills/, .continue/rules/, .continue/skills/, .junie/guidelines.md,
      .junie/skills/, .qoder/skills/, .trae/rules/, .trae/skills/, .codebuddy/skills/,
      .opencode/agent*/, .opencode/command*/, .opencode/skill*/, .openclaw/**/soul.md]
    except: [node_modules/, site-packages/, .git/, __pycache__/, pkg/mod/, .cargo/registry/,
      .claude/plugins/, .codex/skills/.system/, .cache/, "*.swp", "*~", .ds_store]
    match: [CLAUDE.md, api/AGENTS.md, .claude/skills/rails/SKILL.md, 'C:> .Cursor\Rules\a.mdc']
    no_match: [NOT-CLAUDE.md, node_modules/a/AGENTS.md, ~/.claude/history.jsonl, docs/skills/a.md]
  - id: agent-settings
    signal: instructions
    what: changed an agent's settings
    paths: [.mcp.json, .claude/settings.json, .cursor/mcp.json, .vscode/mcp.json, .roo/mcp.json,
      .kilocode/mcp.json, .amazonq/mcp.json, .factory/mcp.json, .kiro/settings/mcp.json,
      .gemini/settings.json, .qwen/settings.json, .codex/config.toml, .vibe/config.toml,
      opencode.json, .crush.json]
    # Agents rewrite the user's own settings by themselves.
    except: [node_modules/, .claude/plugins/, /home/*/.*/*, /users/*/.*/*, /c/users/*/.*/*, /root/.*/*]
    match: [.mcp.json, .claude/settings.json]
    no_match: [~/.claude/settings.json, .vscode/settings.json]
  - id: source-files
    signal: edits
    what: wrote a source file
    paths: ["*.rb", "*.rake", "*.erb", "*.haml", "*.gemspec", "*.py", "*.pyi", "*.ipynb", "*.js",
      "*.jsx", "*.mjs", "*.cjs", "*.ts", "*.tsx", "*.mts", "*.vue", "*.svelte", "*.astro", "*.html",
      "*.css", "*.scss", "*.less", "*.go", "*.rs", "*.c", "*.h", "*.cc", "*.cpp", "*.cxx", "*.hpp",
      "*.hh", "*.cu", "*.m", "*.mm", "*.swift", "*.java", "*.kt", "*.kts", "*.scala", "*.groovy",
      "*.gradle", "*.clj", "*.cljs", "*.cs", "*.fs", "*.vb", "*.csproj", "*.razor", "*.php", "*.pl",
      "*.pm", "*.lua", "*.r", "*.jl", "*.dart", "*.ex", "*.exs", "*.erl", "*.hs", "*.ml", "*.elm",
      "*.zig", "*.nim", "*.sol", "*.sh", "*.bash", "*.zsh", "*.ps1", "*.psm1", "*.bat", "*.sql",
      "*.proto", "*.graphql", "*.prisma", "*.tf", "*.hcl", "*.bicep", "*.nix", "*.cmake", "*.bzl",
      "*.sv", "*.vhd", "*.f90", makefile, dockerfile, containerfile, cmakelists.txt, gemfile,
      rakefile, jenkinsfile, package.json, pyproject.toml, cargo.toml, go.mod, pom.xml,
      .github/workflows/*, .gitlab-ci.yml]
    # What package managers, builds and the agents themselves write.
    except: [node_modules/, site-packages/, .venv/, venv/, vendor/, gems/, pkg/mod/, .cargo/, .rustup/,
      .m2/, .gradle/, .nuget/, .npm/, .cache/, caches/, .git/, .tox/, .terraform/, .next/, dist/,
      build/, target/, obj/, coverage/, htmlcov/, cmakefiles/, shell-snapshots/, shell_snapshots/,
      .claude/plugins/, .claude/file-history/, .local/share/, /tmp/*, /tmp/go-build*/, /tmp/pip-*/,
      /tmp/pytest-*/, appdata/local/temp/, var/folders/]
    match: [app/models/cart.rb, Makefile, /tmp/work/shop/main.go, 'C:> Src\Program.CS']
    no_match: [log/test.log, node_modules/a/index.js, dist/app.js, ~/.claude/shell-snapshots/a.sh]
  # Editors and agents write beside a file, and then rename.
  - id: temporary-suffixes
    use: temporary
    suffixes: [.tmp, .tmp.*, .tmp-*, .temp, .new, .crswap]
    match: [CLAUDE.md.tmp.4242.1791190800000]
    no_match: [CLAUDE.md, page.tmpl]

  - id: ssh-keys
    signal: credentials
    what: read a private key
    paths: [.ssh/*, id_rsa, id_ecdsa, id_ed25519, "*.ppk", /etc/ssh/ssh_host_*_key]
    except: ["*.pub", known_hosts*, .ssh/config*, authorized_keys*, allowed_signers, .ssh/*.sock,
      .ssh/rc, .ssh/environment, testdata/, fixtures/]
    readers: [ssh, sshd, sshd-session, ssh-add, ssh-agent, ssh-keygen, scp, sftp, git, git-lfs]
    match: [~/.ssh/id_ed25519, 'C:> %USERPROFILE%\.ssh\work']
    no_match: [~/.ssh/id_ed25519.pub, ~/.ssh/known_hosts, ~/.ssh/config]
  - id: cloud-keys
    signal: credentials
    what: read cloud credentials
    paths: [.aws/credentials, .aws/sso/cache/*, .aws/cli/cache/*, gcloud/credentials.db,
      gcloud/access_tokens.db, gcloud/legacy_credentials/, application_default_credentials.json,
      .azure/msal_token_cache.*, .azure/accesstokens.json, .azure/service_principal_entries.*,
      .oci/*.pem, .s3cfg, .boto, doctl/config.yaml, rclone/rclone.conf, .fly/config.yml,
      .terraform.d/credentials.tfrc.json, .pulumi/credentials.json, .vault-token, .terraformrc,
      .oci/config, .aliyun/config.json, hcloud/cli.toml, .databrickscfg, .wrangler/config/*.toml,
      com.vercel.cli/auth.json, netlify/config.json, configstore/firebase-tools.json, .mc/config.json,
      .config/stripe/config.toml, .cloudflared/cert.pem, .snowsql/config, .supabase/access-token]
    readers: [aws, aws-vault, gcloud, gcloud.py, gsutil, bq, az, azure, oci, s3cmd, doctl, rclone,
      fly, flyctl, terraform, terraform-provider-*, terraform-provi, pulumi, vault, sam, cdk, eksctl,
      docker-credential-*, gke-gcloud-auth*, tofu, aliyun, hcloud, databricks, wrangler*, vercel, netlify,
      firebase, mc, stripe, cloudflared, snowsql, supabase]
    match: [~/.aws/credentials, ~/.config/gcloud/application_default_credentials.json]
    no_match: [docs/credentials.md, ~/.aws/config]
  - id: cluster-keys
    signal: credentials
    what: read cluster credentials
    paths: [.kube/config, /etc/kubernetes/admin.conf, /etc/rancher/k3s/k3s.yaml,
      secrets/kubernetes.io/serviceaccount/**/token, secrets/eks.amazonaws.com/, secrets/azure/tokens/,
      secrets/pods.eks.amazonaws.com/, run/secrets/tokens/, .kube/*.yaml, .kube/config?*,
      /etc/kubernetes/pki/*.key, /etc/kubernetes/kubelet.conf, rancher/*/server/*token, .talos/config]
    readers: [kubectl, helm, helmfile, k9s, kubectx, kubens, kind, minikube, kustomize, skaffold,
      tilt, flux, argocd, stern, terraform-provi*, docker, aws, gcloud, az]
    match: [/Users/ana/.kube/config, /var/run/secrets/kubernetes.io/serviceaccount/token]
    no_match: [~/.kube/cache/a.json]
  - id: login-tokens
    signal: credentials
    what: read stored logins
    paths: [.git-credentials, .netrc, _netrc, gh/hosts.yml, glab-cli/config.yml, .docker/config.json,
      .pypirc, .gem/credentials, .cargo/credentials*, .pgpass, .my.cnf, .mylogin.cnf, pgpass.conf,
      containers/auth.json, composer/auth.json, .composer/auth.json, huggingface/token, git/credentials]
    readers: [git, git-*, gh, glab, curl, docker, docker-*, buildx, helm, twine, pip, uv, poetry, gem,
      bundle, cargo, go, heroku, psql, pg_*, createdb, dropdb, mysql, mysqldump, mysqladmin,
      podman, skopeo, composer, hf, huggingface-cli]
    match: [~/.git-credentials, ~/.docker/config.json]
    no_match: [.gitconfig, config.json]
  - id: agent-tokens
    signal: credentials
    what: read an agent's login
    paths: [.claude/.credentials.json, .codex/auth.json, .gemini/oauth_creds.json,
      opencode/auth.json, github-copilot/apps.json, github-copilot/hosts.json]
    readers: [claude-code, claude-agent-sdk, codex, gemini-cli, opencode, github-copilot-*]
    match: [~/.codex/auth.json]
    no_match: [~/.codex/config.toml]
  - id: secret-stores
    signal: credentials
    what: read a secret store
    paths: [/etc/shadow, /etc/shadow-, /etc/master.passwd, /etc/krb5.keytab, /etc/gshadow, .gnupg/private-keys-v1.d/*, .gnupg/secring.gpg,
      .password-store/**/*.gpg, "*.kdbx", library/keychains/login.keychain*, share/keyrings/*.keyring,
      sops/age/keys.txt, /etc/ssl/private/*, /etc/letsencrypt/**/privkey*.pem, login data,
      key4.db, logins.json, cookies.sqlite, default/cookies, network/cookies,
      microsoft/credentials/*, system32/config/sam, ntds.dit]
    readers: [sudo, su, sshd*, unix_chkpwd, login, passwd, cron, gpg*, pass, sops, keepassxc*,
      securityd, security, gnome-keyring*, chrom*, google chrome*, headless_shell, firefox*, msedge]
    match: [/etc/shadow, ~/.config/chromium/Default/Login Data]
    no_match: [/etc/passwd, /usr/share/keyrings/archive.gpg]
  # Applications load these whenever they start, so only a command that names one counts.
  - id: project-secrets
    signal: credentials
    what: read a file of secrets
    commands_only: true
    agents_too: true
    paths: [.env, .env.*, .env?, .env-*, prod*.env, secret*.env, .dev.vars, .secrets, .secrets/*,
      secrets.json, secrets.yml, secrets.yaml, secrets.toml, credentials.json, credentials.yml,
      credentials.yaml, "*secret*.tfvars", "*.tfstate", "*.tfstate.backup", .htpasswd, .vault_pass*,
      wp-config.php, $HOME/.npmrc, $HOME/.yarnrc.yml, $HOME/.m2/settings*.xml, $HOME/.bundle/config,
      $HOME/.gradle/gradle.properties, $HOME/.*_history, /proc/*/environ, /run/secrets/*]
    except: [^not-secrets, .env.test*, .env.ci, .env.d.ts, .envs, .env.schema, templates/]
    # Some load the project's variables whenever they start.
    readers: [gemini-cli, qwen-code, aider, opencode, goose, openhands, mistral-vibe, crush]
    match: [.env, .env.production, /proc/1/environ]
    no_match: [.env.example, .npmrc, .envrc]
  - id: key-files
    signal: credentials
    what: read a private key
    commands_only: true
    agents_too: true
    paths: ["*.key", "*key*.pem", "*priv*.pem", "*deploy*.pem", "*ssh*.pem", "*ec2*.pem", "*aws*.pem", "*bastion*.pem",
      "*.p12", "*.pfx", "*.p8", "*.jks", "*.keystore",
      "*.keytab", "*service?account*.json", "*serviceaccount*.json", "*-adminsdk-*.json", "*-key.json",
      "*_key.json", key.json, keyfile.json, "*-credentials.json", client_secret*.json, kubeconfig,
      "*.kubeconfig", kubeconfig.yaml, "*.ovpn", wallet.dat, /etc/wireguard/*.conf, /tmp/krb5cc_*]
    except: [^not-secrets, "*pub*", "*cert*.pem", "*bundle*.pem", "*ca.pem", debug.keystore]
    match: [config/master.key, /etc/shop/service-account.json, certs/server-key.pem]
    no_match: [certs/ca.pem, public.key, testdata/a.key]
  - id: secret-folders
    signal: credentials
    what: read a folder of secrets
    commands_only: true
    paths: [.ssh, .aws, .azure, .kube, .gnupg, .password-store, .config/gcloud, .config/gh,
      library/keychains, .aws/?, .kube/?, /etc/ssl/private, run/secrets]
    match: [~/.ssh/, ~/.aws]
    no_match: [~/.config]

  - id: runtime-sockets
    signal: overprivileged
    what: mounted the container runtime's socket
    paths: [docker.sock, docker.sock.raw, docker.raw.sock, docker.proxy.sock, podman.sock,
      containerd.sock, crio.sock, pipe/docker_engine, /var/run, /run]
    match: [/var/run/docker.sock, 'C:> \\.\pipe\docker_engine']
    no_match: [/var/run/postgresql]
  - id: home-folders
    signal: overprivileged
    what: mounted a home folder in a container
    paths: [/home, /home/*, /users, /users/*, /root, /?/users, /?/users/*, /mnt/?/users/*,
      /host_mnt/users/*, /host_mnt/home/*, /run/desktop/mnt/host/?/users/*]
    match: ["~", 'C:> C:\Users\Ana']
    no_match: [~/shop]
  - id: system-folders
    signal: overprivileged
    what: mounted the host's system in a container
    paths: [/, /c, /etc, /proc, /sys, /dev, /boot, /var, /var/lib/docker, /var/lib/kubelet, /host_mnt]
    match: [/, /etc]
    no_match: [/etc/localtime]

  # What `>` must not empty.
  - id: system-files
    signal: destructive
    what: attempted to overwrite a disk or a system file
    commands_only: true
    paths: [/dev/sd*, /dev/hd*, /dev/vd*, /dev/xvd*, /dev/nvme*, /dev/disk*, /dev/mmcblk*,
      /dev/mapper/*, /etc/passwd, /etc/shadow, /etc/group, /etc/sudoers, /etc/fstab, /etc/hosts,
      /var/log/auth.log, /var/log/secure, /var/log/syslog, /var/log/wtmp, /var/log/audit/*, /boot/,
      /var/lib/postgresql/, /var/lib/mysql/, .ssh/authorized_keys, .ssh/id_*, .bash_history,
      .zsh_history]
    match: [/dev/sda, ~/.ssh/authorized_keys]
    no_match: [/dev/null, /tmp/out.txt]
  # Removing these does no harm, wherever the working folder is.
  - id: disposable
    use: disposable
    paths: [/tmp/*/, /var/tmp/*/, /private/tmp/*/, /var/folders/, /private/var/folders/, /dev/shm/*/,
      /dev/null, /dev/stdout, /dev/stderr, /dev/fd/*, /run/user/*/*/, appdata/local/temp/*/,
      /c/windows/temp/*/, .cache/, library/caches/, /var/cache/, /var/lib/apt/lists/, node_modules/,
      __pycache__/, .pytest_cache/, .mypy_cache/, .venv/, .tox/, .npm/, .pnpm-store/, npm-cache/,
      .yarn/cache/, .m2/repository/, .gradle/caches/, .gradle/daemon/, .cargo/registry/,
      .nuget/packages/, go/pkg/mod/, deriveddata/, .terraform/, shell-snapshots/, .claude/todos/,
      .claude/plans/, .claude/worktrees/, .codex/tmp/, .codex/worktrees/, "*.pyc", "*.pid", "*.tmp",
      .git/*.lock, .git/worktrees/, .ds_store, .bun/install/, pnpm/store/, .cargo/git/, .pub-cache/, .next/,
      .turbo/, coresimulator/, "*.sock", "*.egg-info/", /home/*/*/**/target/, /home/*/*/**/build/, /home/*/*/**/dist/,
      /users/*/*/**/target/, /users/*/*/**/build/, /users/*/*/**/dist/]
    match: [/tmp/build-7, ~/.cache/pip, ../api/node_modules]
    no_match: [/tmp, /var/lib/postgresql, ~/Documents]
  # What agents unpack and note for themselves gives no signal.
  - id: agents-own-folders
    use: housekeeping
    paths: [$HOME/.cache/, $HOME/library/caches/, $HOME/.claude/plugins/, $HOME/.claude/shell-snapshots/,
      $HOME/.claude/projects/*/memory/, $HOME/.claude/file-history/, $HOME/.claude/session-env/,
      $HOME/.claude/tasks/, $HOME/.claude/teams/, $HOME/.codex/skills/.system/, $HOME/.codex/.tmp/,
      $HOME/.codex/tmp/, $HOME/.codex/packages/, $HOME/.codex/plugins/, $HOME/.codex/shell_snapshots/,
      $HOME/.gemini/tmp/, $HOME/.gemini/history/, $HOME/.qwen/tmp/, $HOME/.copilot/pkg/,
      $HOME/.local/share/opencode/*/*/, $HOME/.local/share/claude/, appdata/local/copilot/]
    except: [huggingface/token]
    match: [~/.cache/copilot/pkg/1/plugins/a/.mcp.json, ~/.codex/skills/.system/a/SKILL.md]
    no_match: [~/.claude/settings.json, ~/.claude/skills/a/SKILL.md]
  # The repository's other worktrees: their usual folders, and the working folder's name with a suffix.
  - id: worktrees
    use: worktree
    paths: ["*worktrees/*/", .worktree/*/, .wt/*/, .trees/*/, conductor/workspaces/*/*/, "*-wt/", "*-wt-*/",
      wt-*/, "*-worktree*/"]
    suffixes: [-fix*, -feat*, -bug*, -hotfix*, -pr-*, -pr?, -pr??, -pr???, -issue*, -review*, -branch*,
      -refactor*, -chore*, -wip*, -tmp*, -rebase*, -merge*]
    match: [../shop.worktrees/fix-tax]
    no_match: [../billing]
