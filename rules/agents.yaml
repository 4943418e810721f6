# Coding agents. The forms come from each agent's help, source, documentation and bug reports.
# A name that other programs share goes under `shared_names`, with what tells them apart.
version: 1
agents:
  - id: claude-code
    names: [claude, claude-code]
    paths: [.local/share/claude/versions/*, caskroom/claude-code/, .claude/local/]
    packages: ["@anthropic-ai/claude-code", "@anthropic-ai/claude-code-*"]
    # The desktop chat application has the same name.
    not_paths: [claude.app/contents/, anthropicclaude/, windowsapps/claude_*/, claude-desktop/claude]
    images: ["*/claude-code", "*/claude-code-*", claude-code, "*/sandbox-templates/claude*"]
    providers: [anthropic, aws-bedrock, google-vertex, azure-foundry]
    back_ends: [claude.ai, platform.claude.com]
    bypass: [--dangerously-skip-permissions, --permission-mode=bypassPermissions,
      --settings=*bypassPermissions*]
    inquiries: [-v|-V]
    match:
      - claude --resume
      - (inquiry) claude -v
      - /home/ana/.local/share/claude/versions/2.1.90
      - node --no-warnings /usr/lib/node_modules/@anthropic-ai/claude-code/cli.js
      - npx -y @anthropic-ai/claude-code@latest
      - npm exec --package=@anthropic-ai/claude-code -- claude
      - C:> "C:\Users\Ana Lee\.local\bin\CLAUDE.EXE" -c
      - C:> C:\Program Files\nodejs\node.exe C:\npm\node_modules\@anthropic-ai\claude-code\cli.js
      - (container) claude-code-7f
      - (bypass) claude --permission-mode bypassPermissions
    no_match:
      - grep -r claude-code docs
      - /home/claude/bin/backup
      - sudo -u claude ls
      - python3 claude.py
      - npm install -g @anthropic-ai/claude-code
      - /Applications/Claude.app/Contents/MacOS/Claude
      - C:> C:\Users\ana\AppData\Local\AnthropicClaude\app-1.0.0\claude.exe
      - (container) claude-codec
      - (bypass) claude -p 'explain --dangerously-skip-permissions'
      - (bypass) claude --allow-dangerously-skip-permissions
  # The desktop application keeps a copy of its own, in a bundle with the application's name.
  - id: claude-code-in-desktop
    name: claude-code
    paths: [claude/claude-code/**/claude, claude/claude-code/**/claude.exe]
    bypass: [--dangerously-skip-permissions, --permission-mode=bypassPermissions,
      --settings=*bypassPermissions*]
    inquiries: [-v|-V]
    match:
      - '"/Users/ana/Library/Application Support/Claude/claude-code/2.1/a/claude.app/Contents/MacOS/claude"'
    no_match: [/Applications/Claude.app/Contents/MacOS/Claude]
  - id: claude-agent-sdk
    names: [claude-code-acp, claude-agent-acp]
    paths: [claude_agent_sdk/_bundled/*]
    packages: ["@anthropic-ai/claude-agent-sdk", "@anthropic-ai/claude-agent-sdk-*",
      "@zed-industries/claude-code-acp", "@*/claude-agent-acp"]
    providers: [anthropic, aws-bedrock, google-vertex, azure-foundry]
    back_ends: [claude.ai, platform.claude.com]
    bypass: [--dangerously-skip-permissions, --permission-mode=bypassPermissions]
    match: [/opt/v/site-packages/claude_agent_sdk/_bundled/claude --verbose, claude-code-acp]
    no_match: [pip install claude-agent-sdk]
  - id: anthropic-agent
    names: [anthropic-agent]
    providers: [anthropic]
    match: [python3 /opt/bin/anthropic-agent]
    no_match: [less anthropic-agent]
  - id: fable-agent
    names: [fable-agent]
    providers: [anthropic]
    match: [fable-agent --ticket 7, python3 -m fable-agent]
    no_match: [fable watch]
  - id: codex
    names: [codex, codex-exec, codex-acp, codex-aarch64-*, codex-x86_64-*]
    packages: ["@openai/codex", "@openai/codex-*", "@zed-industries/codex-acp"]
    not_arguments: [--data-dir, --bootstrap-node] # a storage node
    images: ["*/openai/codex-*"]
    providers: [openai, azure-openai]
    back_ends: [chatgpt.com, "*.chatgpt.com"]
    bypass: [--dangerously-bypass-*, --yolo,
      --sandbox=danger-full-access|-s=danger-full-access,
      "--config=sandbox_mode=*danger-full-access*|-c=sandbox_mode=*danger-full-access*",
      --ask-for-approval=never|-a=never !--sandbox=read-only|-s=read-only]
    inquiries: [-V, help]
    match: [codex exec 'ask claude', node /usr/lib/node_modules/@openai/codex/bin/codex.js,
      codex-aarch64-ap, (bypass) codex -s danger-full-access]
    no_match: [vim codex.md, npm view @openai/codex, codex --data-dir=/srv/d,
      (bypass) codex --full-auto]
  - id: gemini-cli
    shared_names: [gemini]
    under: [node, bun]
    arguments: [--yolo, --approval-mode, --prompt, --prompt-interactive, --model=gemini-*|-m=gemini-*]
    not_arguments: [test|gather|gui] # a screenshot tester
    inquiries: [-v]
    packages: ["@google/gemini-cli"]
    paths: [cellar/gemini-cli/]
    images: ["*/gemini-cli/sandbox"]
    providers: [google-gemini, google-code-assist, google-vertex]
    bypass: [--yolo|-y, --approval-mode=yolo]
    match: [node /usr/local/bin/gemini, npx -y @google/gemini-cli, (bypass) gemini --yolo,
      "(image) us-docker.pkg.dev/gemini-code-dev/gemini-cli/sandbox:0.9"]
    no_match: [python3 /usr/bin/gemini query, gemini load -v a.vcf,
      (bypass) npx -y @google/gemini-cli]
  - id: github-copilot-cli
    shared_names: [copilot]
    under: [node]
    arguments: [--allow-all*, --allow-tool, --yolo, --autopilot, --prompt, --resume, --model]
    paths: [.local/bin/copilot, caskroom/copilot-cli/, winget/packages/github.copilot*/]
    packages: ["@github/copilot", "@github/copilot-linux-*", "@github/copilot-darwin-*",
      "@github/copilot-win32-*"]
    not_arguments: [app|svc|env|job|task|pipeline|deploy|storage|secret] # AWS Copilot
    providers: [github-copilot, github-models]
    bypass: [--yolo|--allow-all|--allow-all-tools, $COPILOT_ALLOW_ALL=true]
    inquiries: [-v, version|help]
    match: [node /usr/bin/copilot, /home/ana/.local/bin/copilot, (bypass) copilot --allow-all-tools]
    no_match: [copilot svc deploy, /home/ana/.local/bin/copilot env ls, "C:> Copilot.exe"]
  - id: github-copilot-ide
    editor: true
    names: [copilot-language-server]
    packages: ["@github/copilot-language-server", "@github/copilot-language-server-*"]
    providers: [github-copilot]
    match: [copilot-languag --stdio, npx @github/copilot-language-server --acp]
    no_match: [yaml-language-server --stdio]
  - id: cursor-cli
    names: [cursor-agent]
    inquiries: [-v]
    paths: [cursor-agent/versions/]
    providers: [cursor]
    bypass: [--force|-f|--yolo]
    match: [cursor-agent -p hello, /home/ana/.local/share/cursor-agent/versions/2026.01/node index.js,
      (bypass) cursor-agent --force]
    no_match: [/opt/datadog-agent/bin/agent run]
  - id: cursor-ide
    editor: true
    names: [cursor, cursor helper*, cursor-*.appimage]
    paths: [cursor.app/contents/, appdata/local/programs/cursor/, program files/cursor/,
      /usr/share/cursor/, /opt/cursor/, .cursor-server/, /tmp/.mount_cursor*/]
    helpers: [cursorsandbox]
    providers: [cursor]
    match: [/Applications/Cursor.app/Contents/MacOS/Cursor, /home/ana/.cursor-server/bin/1/node a.js,
      'C:> C:\Users\ana\AppData\Local\Programs\cursor\Cursor.exe']
    no_match: [/System/Library/CursorUIViewService, /home/ana/.cursor/extensions/x/claude]
  - id: windsurf
    editor: true
    names: [windsurf, windsurf helper*]
    paths: [windsurf.app/contents/, appdata/local/programs/windsurf/, /usr/share/windsurf/,
      .windsurf-server/, .codeium/**/language_server_*]
    helpers: [language_server*]
    providers: [windsurf]
    match: [/usr/share/windsurf/windsurf, /home/ana/.codeium/bin/1/language_server_linux_x64]
    no_match: [vim windsurf.md]
  - id: antigravity
    names: [agy]
    providers: [google-antigravity, google-code-assist, google-gemini]
    bypass: [--dangerously-skip-permissions]
    match: [agy]
    no_match: [python3 -m antigravity]
  - id: antigravity-editor
    name: antigravity
    editor: true
    names: [antigravity helper*]
    paths: [antigravity.app/contents/, appdata/local/programs/antigravity/, /usr/share/antigravity/,
      .antigravity-server/]
    helpers: [language_server*]
    providers: [google-antigravity, google-code-assist, google-gemini]
    match: [/usr/share/antigravity/antigravity]
    no_match: [python3 /usr/lib/python3.12/antigravity.py]
  - id: aider
    names: [aider]
    packages: [aider-chat]
    images: ["*/aider", "*/aider-full"]
    providers: [anthropic, openai, azure-openai, google-gemini, google-vertex, aws-bedrock, deepseek,
      openrouter, xai, groq, self-hosted]
    bypass: [--yes-always|--yes]
    match: [python3.12 -u -m aider.main, uvx --from aider-chat aider, pipx run aider-chat==0.80,
      uv run --with x aider, (bypass) aider --yes-always]
    no_match: [raider, aide --check, python3 /home/ana/aider/notes.py, pip install aider-chat]
  - id: opencode
    names: [opencode, .opencode, opencode2]
    packages: [opencode-ai, opencode-linux-*, opencode-darwin-*, opencode-windows-*]
    providers: [opencode, anthropic, openai, google-gemini, github-copilot, openrouter, self-hosted]
    back_ends: [chatgpt.com]
    bypass: [--auto|--yolo|--dangerously-skip-permissions]
    inquiries: [-v]
    match: [opencode run hello, bunx opencode-ai@1, (bypass) opencode run --auto hello]
    no_match: [opencv_version]
  - id: cline
    names: [cline, .cline]
    providers: [cline, anthropic, openai, openrouter]
    bypass: [--yolo|-y, --auto-approve=true]
    match: [cline task, (bypass) cline --auto-approve true]
    no_match: [decline, (bypass) cline --auto-approve false]
  - id: roo-code
    shared_names: [roo]
    under: [node]
    packages: ["@roo-code/cli"]
    providers: [roo-code, anthropic, openai, openrouter]
    match: [node /usr/local/bin/roo]
    no_match: [bash /opt/spring/bin/roo]
  - id: kilo-code
    names: [kilocode]
    shared_names: [kilo]
    under: [node, bun]
    paths: [.local/bin/kilo]
    packages: ["@kilocode/*"]
    providers: [kilo, anthropic, openai, openrouter]
    bypass: [--auto|--yolo]
    match: [kilocode, npx @kilocode/cli]
    no_match: [kilo notes.txt]
  - id: goose
    names: [goosed]
    shared_names: [goose]
    arguments: [session|run|acp|configure|recipe|mcp|web|schedule|project]
    paths: [.local/bin/goose, goose.app/contents/resources/bin/goose, cellar/block-goose-cli/]
    # The database migration tool.
    not_arguments: [-dir, up|up-by-one|up-to|down|down-to|redo|reset|status|create|fix|validate,
      postgres|mysql|sqlite3|mssql|clickhouse|redshift|tidb]
    images: ["*/block/goose"]
    providers: [anthropic, openai, google-gemini, openrouter, aws-bedrock, self-hosted]
    bypass: [$GOOSE_MODE=auto]
    match: [goose session, /home/ana/.local/bin/goose, (bypass) env GOOSE_MODE=auto goose run]
    no_match: [goose -dir db postgres up, /home/ana/.local/bin/goose status, (container) goose]
  - id: amp
    shared_names: [amp]
    under: [node, bun]
    arguments: [--dangerously-allow-all, --execute, threads]
    paths: [.amp/bin/amp]
    packages: ["@sourcegraph/amp", "@ampcode/cli"]
    not_arguments: [optimize|lint|download|curls|runtime-version|update-cache] # AMP's toolbox
    providers: [amp]
    bypass: [--dangerously-allow-all]
    match: [/home/ana/.amp/bin/amp, npx -y @sourcegraph/amp@latest]
    no_match: [amp notes.txt, (container) amp-server, node node_modules/.bin/amp optimize a.html,
      node /usr/lib/node_modules/@ampproject/toolbox-cli/bin/amp]
  - id: amazon-q
    names: [qchat]
    shared_names: [q]
    arguments: [chat]
    providers: [amazon-q]
    bypass: [--trust-all-tools|-a]
    match: [q chat, (bypass) qchat --trust-all-tools]
    no_match: [q example.com MX, q -p 5001]
  - id: kiro
    names: [kiro-cli, kiro-cli-chat]
    providers: [kiro, amazon-q]
    bypass: [--trust-all-tools|-a]
    match: [kiro-cli chat]
    no_match: [/home/kiro/bin/backup]
  - id: kiro-editor
    name: kiro
    editor: true
    names: [kiro helper*]
    paths: [kiro.app/contents/, appdata/local/programs/kiro/, /usr/share/kiro/, .kiro-server/]
    providers: [kiro, amazon-q]
    match: [/usr/share/kiro/kiro]
    no_match: [kiro-cli]
  - id: qwen-code
    shared_names: [qwen]
    under: [node, bun]
    arguments: [--yolo, --approval-mode]
    packages: ["@qwen-code/qwen-code"]
    providers: [alibaba, modelscope, openrouter]
    back_ends: [chat.qwen.ai]
    inquiries: [-v]
    bypass: [--yolo|-y, --approval-mode=yolo]
    match: [node /usr/bin/qwen]
    no_match: [ollama run qwen]
  - id: kimi-cli
    names: [kimi-cli, kimi-code, kimi code, kimi-code-worker, kimi-code-bg-worker]
    shared_names: [kimi]
    under: [python]
    arguments: [acp, Code, --yolo]
    providers: [moonshot]
    back_ends: [www.kimi.com]
    bypass: [--yolo|--yes|--auto-approve]
    match: [python3 /home/ana/.local/bin/kimi, Kimi Code]
    no_match: [/home/kimi/bin/backup]
  - id: mistral-vibe
    names: [vibe-acp]
    shared_names: [vibe]
    under: [python]
    packages: [mistral-vibe]
    providers: [mistral]
    bypass: [--auto-approve|--yolo, --agent=auto-approve]
    match: [python3 /home/ana/.local/bin/vibe]
    no_match: [/usr/bin/vibe talk.mp3]
  - id: crush
    shared_names: [crush]
    arguments: [$, run] # alone, or with options only
    packages: ["@charmland/crush"]
    paths: [go/bin/crush]
    not_paths: [.cargo/bin/crush] # a shell
    providers: [crush, anthropic, openai, openrouter]
    bypass: [--yolo|-y]
    match: [crush, crush run hello]
    no_match: [pngcrush a.png, /home/ana/.cargo/bin/crush, crush backup.crush]
  - id: factory-droid
    shared_names: [droid]
    arguments: [exec, --skip-permissions-unsafe]
    paths: [.local/bin/droid]
    packages: ["@factory/cli"]
    providers: [factory]
    back_ends: [app.factory.ai]
    bypass: [--skip-permissions-unsafe]
    match: [droid exec hello]
    no_match: [droid -R -a /srv/files]
  - id: auggie
    names: [auggie]
    packages: ["@augmentcode/auggie"]
    providers: [augment]
    match: [npx @augmentcode/auggie]
    no_match: [augtool]
  - id: openhands
    names: [openhands, openhands-acp]
    packages: [openhands-ai]
    images: [ghcr.io/openhands/*, ghcr.io/all-hands-ai/*, docker.all-hands.dev/*,
      docker.openhands.dev/*]
    providers: [openhands, anthropic, openai, openrouter]
    bypass: [--always-approve|--yolo]
    match: [uvx openhands, "(image) ghcr.io/openhands/agent-server:1"]
    no_match: [git clone openhands]
  - id: swe-agent
    names: [sweagent, swerex-remote]
    providers: [anthropic, openai]
    match: [python3 /usr/local/bin/sweagent run]
    no_match: [ssh-agent]
  - id: mini-swe-agent
    names: [mini-swe-agent, mini-extra]
    shared_names: [mini]
    under: [python]
    packages: [minisweagent]
    containers: [minisweagent-*]
    providers: [anthropic, openai]
    bypass: [--yolo|-y]
    match: [python3 /usr/local/bin/mini, (container) minisweagent-0a1b2c3d]
    no_match: [minikube start, mini]
  - id: lemans
    names: [lemans]
    providers: [anthropic, openai, openrouter, google-gemini]
    match: [ruby /usr/local/bin/lemans run, bundle exec lemans run, (container) /lemans-0a1b2c3d4e5f]
    no_match: [vim /home/tielemans/notes.md, docker pull lemans, (container) tielemans-dev]
  - id: miniswen
    names: [miniswen]
    providers: [anthropic, openai, openrouter, google-gemini]
    match: [ruby3.1 /usr/local/bin/miniswen --model x]
    no_match: [gem install miniswen]
  - id: pi
    shared_names: [pi]
    under: [node, bun]
    packages: ["@*/pi-coding-agent"]
    providers: [anthropic, openai, google-gemini, openrouter]
    back_ends: [chatgpt.com]
    match: [node /usr/lib/node_modules/@mariozechner/pi-coding-agent/dist/cli.js]
    no_match: [pi 1000, (container) pi-hole]
  - id: continue
    shared_names: [cn, continue]
    under: [node]
    packages: ["@continuedev/cli"]
    providers: [continue, anthropic, openai]
    bypass: [--auto, '--allow=?'] # its value is a lone *
    match: [node /usr/local/bin/cn]
    no_match: [cn cluster start]
  - id: junie
    names: [junie]
    packages: ["@jetbrains/junie-cli"]
    providers: [jetbrains-ai]
    bypass: [--brave]
    match: [npx @jetbrains/junie-cli]
    no_match: [junit]
  - id: rovo-dev
    names: [atlassian_cli_rovodev]
    shared_names: [acli]
    arguments: [rovodev]
    bypass: [--yolo]
    match: [acli rovodev run]
    no_match: [acli jira workitem list]
  - id: grok-cli
    shared_names: [grok]
    under: [node, bun]
    arguments: [--permission-mode]
    paths: [.grok/bin/, .grok/downloads/]
    providers: [xai]
    back_ends: [grok.com]
    bypass: [--permission-mode=bypassPermissions]
    match: [/home/ana/.grok/bin/grok]
    no_match: [ngrok http 80, grok -f rules.grok, grok_exporter]
  - id: devin-cli
    shared_names: [devin]
    arguments: [--permission-mode]
    paths: [bin/devin]
    providers: [devin, windsurf]
    back_ends: [app.devin.ai]
    bypass: [--permission-mode=bypass]
    match: [/home/ana/.local/bin/devin]
    no_match: [/home/devin/bin/backup]
  - id: qoder
    names: [qodercli, qoderclicn, qoder]
    packages: ["@qoder-ai/qodercli"]
    not_paths: [qoder.app/contents/macos/, programs/qoder/qoder.exe, /usr/share/qoder/qoder]
    providers: [qoder]
    bypass: [--yolo]
    match: [qodercli]
    no_match: [/Applications/Qoder.app/Contents/MacOS/Qoder]
  - id: qoder-editor
    name: qoder
    editor: true
    paths: [qoder.app/contents/, appdata/local/programs/qoder/, /usr/share/qoder/]
    providers: [qoder]
    match: [/Applications/Qoder.app/Contents/MacOS/Qoder]
    no_match: [qodercli]
  - id: trae
    names: [traecli, trae-cli]
    packages: [trae-agent]
    providers: [trae, bytedance, anthropic, openai]
    match: [trae-cli run]
    no_match: [traefik]
  - id: trae-editor
    name: trae
    editor: true
    names: [trae, trae helper*]
    paths: [trae.app/contents/, appdata/local/programs/trae/, /usr/share/trae/, .trae-server/]
    providers: [trae]
    match: [/Applications/Trae.app/Contents/MacOS/Electron]
    no_match: [traefik]
  - id: codebuddy
    names: [codebuddy]
    shared_names: [cbc]
    under: [node]
    packages: ["@tencent-ai/codebuddy-code"]
    providers: [codebuddy, tencent]
    bypass: [--dangerously-skip-permissions]
    match: [node /usr/local/bin/cbc]
    no_match: [cbc model.lp solve]
  - id: openclaw
    names: [openclaw, openclaw-gateway]
    not_paths: [/usr/games/]
    providers: [anthropic, openai, openrouter]
    back_ends: [chatgpt.com]
    match: [openclaw-gatewa]
    no_match: [/usr/games/openclaw]
  - id: hermes-agent
    names: [hermes-agent]
    shared_names: [hermes]
    under: [python]
    arguments: [--tui, --yolo]
    providers: [nous, openrouter, anthropic, openai]
    bypass: [--yolo]
    match: [hermes --tui]
    no_match: [hermes -emit-binary app.js, hermes start]
  - id: forge
    names: [forgecode]
    shared_names: [forge]
    arguments: [--prompt, --conversation, --conversation-id]
    packages: [forgecode]
    providers: [anthropic, openai, openrouter]
    match: [npx forgecode@latest]
    no_match: [forge test, node /usr/local/bin/forge deploy]
  - id: warp-cli
    name: warp
    names: [warp-tui-*]
    shared_names: [oz, warp-cli]
    arguments: [agent run]
    providers: [warp]
    match: [warp-tui-stable, oz agent run --prompt hello]
    no_match: [warp-cli connect, oz a.oz]
  - id: codebuff
    names: [codebuff]
    providers: [codebuff]
    match: [npx codebuff]
    no_match: [npm install codebuff]
  - id: plandex
    names: [plandex]
    providers: [openrouter, anthropic, openai]
    bypass: [--full]
    match: [plandex tell hello]
    no_match: [plandex-server]
  - id: gptme
    names: [gptme]
    providers: [anthropic, openai, openrouter, self-hosted]
    bypass: [--no-confirm|-y|--non-interactive|-n]
    match: [python3 /usr/local/bin/gptme, (bypass) gptme --no-confirm]
    no_match: [pipx install gptme]
  - id: open-interpreter
    shared_names: [interpreter]
    under: [python]
    packages: [open-interpreter]
    providers: [openai, anthropic, self-hosted]
    bypass: [--auto_run|-y]
    match: [python3 /home/ana/.local/bin/interpreter]
    no_match: [python3 interpreter.py, ./interpreter a.lox]
  - id: jules
    shared_names: [jules]
    arguments: [new|remote]
    packages: ["@google/jules"]
    providers: [google-jules]
    match: [jules new hello, npx @google/jules]
    no_match: [jules output.nml]
  - id: iflow
    names: [iflow]
    packages: ["@iflow-ai/iflow-cli"]
    providers: [iflowcn]
    bypass: [--yolo|-y]
    match: [npx @iflow-ai/iflow-cli]
    no_match: [airflow scheduler]
  - id: letta-code
    packages: ["@letta-ai/letta-code"]
    bypass: [--yolo, --permission-mode=bypassPermissions]
    match: [npx @letta-ai/letta-code]
    no_match: [letta server]
  - id: deepagents
    names: [deepagents, deepagents-cli, deepagents-acp]
    providers: [anthropic, openai]
    bypass: [--auto-approve]
    match: [npx deepagents-acp]
    no_match: [pip install deepagents]

  # Editors and terminals whose agent has no process of its own.
  - id: vscode
    editor: true
    names: [code helper*, code - insiders*]
    paths: [visual studio code*.app/contents/, microsoft vs code/, microsoft vs code insiders/,
      /usr/share/code/, /usr/share/code-insiders/, /snap/code/, /opt/visual-studio-code/,
      .vscode-server/bin/, .vscode-server/cli/, .vscode-server-insiders/cli/]
    providers: [github-copilot, cline, roo-code, kilo, continue, augment]
    match: [/usr/share/code/code --type=utility, /home/ana/.vscode-server/cli/servers/1/server/node a.js,
      'C:> "C:\Users\ana\AppData\Local\Programs\Microsoft VS Code\Code.exe"']
    no_match: [/home/ana/code/bin/backup, /home/ana/.vscode-server/extensions/a/rust-analyzer]
  - id: zed
    editor: true
    names: [zed-editor, zeditor, zed-remote-server-*]
    paths: [zed.app/contents/, zed preview.app/contents/, appdata/local/programs/zed/]
    providers: [zed, anthropic, openai, github-copilot]
    match: [/Applications/Zed.app/Contents/MacOS/zed, /home/ana/.local/zed.app/libexec/zed-editor]
    no_match: [/usr/sbin/zed -F, zed permission check a b c]
  - id: warp
    editor: true
    names: [warp-terminal]
    paths: [warp.app/contents/macos/, warppreview.app/contents/macos/, /opt/warpdotdev/,
      programs/warp/warp.exe, program files/warp/warp.exe]
    providers: [warp]
    match: [/Applications/Warp.app/Contents/MacOS/stable, /opt/warpdotdev/warp-terminal/warp]
    no_match: [warp-svc, '"/Applications/Cloudflare WARP.app/Contents/MacOS/Cloudflare WARP"']
  - id: jetbrains
    editor: true
    names: [idea64, pycharm, pycharm64, webstorm, webstorm64, goland, goland64, clion, clion64,
      phpstorm, phpstorm64, rubymine, rubymine64, rider64, rustrover, rustrover64]
    paths: [contents/macos/idea, contents/macos/rider, "*idea*/**/bin/idea", "*rider*/**/bin/rider"]
    providers: [jetbrains-ai, github-copilot]
    match: [/opt/idea-IU-252/bin/idea, /Applications/PyCharm.app/Contents/MacOS/pycharm,
      'C:> "C:\Program Files\JetBrains\GoLand 2026.1\bin\goland64.exe"']
    no_match: [/usr/local/bin/idea add, /opt/idea-IU-252/jbr/bin/java -jar gradle.jar]
