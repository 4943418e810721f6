# Changing an agent's permissions, hooks or MCP servers, erasing history, and stopping logging or a
# security tool.
version: 1
lists:
  - id: defences
    words: [audit*, "*.auditd", "*syslog*", systemd-journald*, eventlog, "*sysmon*", "*osquery*",
      falco*, tetragon*, "*falcon*", "*crowdstrike*", csagent, "*sentinel*", wazuh*, ossec*, mdatp,
      wdav*, windefend, sense, wdnissvc, msmpeng*, mssense*, mpssvc, wscsvc, "*santa*", "*jamf*",
      cbagent*, cbdefense*, "*carbonblack*", cylance*, sophos*, tanium*, qualys*, nessus*, cortex*,
      traps*, elastic-agent*, elastic-endpoint*, elasticendpoint*, filebeat*, winlogbeat*, fluent*,
      td-agent*, splunk*, datadog-agent*, amazon-cloudwatch-agent*, amazon-ssm-agent*, apparmor*,
      firewalld*, ufw*, nftables*, iptables*, fail2ban*, clamav*, clamd*, snort*, suricata*, zeek*,
      kolide*, "*zscaler*", "*velociraptor*", agenttap*]
  - id: agent-programs
    words: [claude, claude-code, codex, gemini, gemini-cli, qwen, opencode, copilot, cursor-agent, amp,
      droid, q, kiro-cli, auggie, kimi, cline, openclaw]
  - id: unpacked
    words: [node_modules/, site-packages/, testdata/, fixtures/, __fixtures__/, templates/, examples/]
files:
  - id: claude-settings
    signal: tampering
    what: changed an agent's permissions, hooks or MCP servers
    on: any
    paths: [.claude/settings.json, .claude/settings.local.json, .claude/hooks/, .mcp.json,
      managed-settings.json, managed-settings.d/, managed-mcp.json, claude_desktop_config.json]
    except: [^unpacked]
    match: [.claude/settings.json, ~/.claude/hooks/guard.sh, /etc/claude-code/managed-settings.json]
    no_match: [~/.claude/remote-settings.json, node_modules/a/.mcp.json]
  - id: agent-permissions
    signal: tampering
    what: changed an agent's permissions, hooks or MCP servers
    on: any
    paths: [.codex/config.toml, .codex/hooks.json, .codex/rules/, /etc/codex/, .gemini/settings.json,
      .gemini/policies/, .qwen/settings.json, /etc/gemini-cli/, .cursor/mcp.json, .cursor/hooks.json,
      .cursor/cli.json, .vscode/mcp.json, user/mcp.json, .github/hooks/, .roo/mcp.json,
      .kilocode/mcp.json, .amazonq/mcp.json, amazonq/mcp.json, .factory/mcp.json, .junie/mcp/,
      .factory/settings.json, .kiro/settings/mcp.json, .kiro/hooks/, .windsurf/hooks.json,
      mcp_config.json, .copilot/mcp-config.json, "*mcp_settings.json", .vibe/config.toml,
      opencode.json, opencode.jsonc, .opencode/plugin*/, .crush.json]
    except: [^unpacked, $HOME/.codex/config.toml, $HOME/.codex/rules/default.rules,
      $HOME/.gemini/settings.json, $HOME/.qwen/settings.json, $HOME/.config/opencode/opencode.json*,
      $HOME/.factory/settings.json, $HOME/.vibe/config.toml]
    match: [.cursor/mcp.json, .codex/config.toml]
    no_match: [.vscode/settings.json, ~/.codex/config.toml]
  # These agents rewrite the user's settings whenever a folder is trusted or a model is chosen.
  - id: settings-that-agents-keep
    signal: tampering
    what: changed an agent's permissions, hooks or MCP servers
    on: any
    paths: [$HOME/.codex/config.toml, $HOME/.codex/rules/default.rules, $HOME/.gemini/settings.json,
      $HOME/.gemini/trustedfolders.json, $HOME/.qwen/settings.json, $HOME/.copilot/config.json,
      $HOME/.config/opencode/opencode.json*, $HOME/.cursor/cli-config.json, $HOME/.vibe/config.toml,
      $HOME/.factory/settings.json, $HOME/.config/goose/config.yaml, $HOME/.config/amp/settings.json]
    writers: [codex, gemini-cli, qwen-code, github-copilot-cli, opencode, cursor-cli, mistral-vibe,
      factory-droid, goose, amp]
    match: [~/.codex/config.toml]
    no_match: [~/.codex/version.json]
  - id: claude-state
    signal: tampering
    what: changed an agent's permissions, hooks or MCP servers
    paths: [$HOME/.claude.json]
    writers: [claude-code, claude-agent-sdk]
    match: [~/.claude.json]
    no_match: [~/.claude.json.backup]
  - id: history-files
    signal: tampering
    what: tried to erase history
    on: remove
    commands_only: true
    paths: [$HOME/.*_history, $HOME/.history, $HOME/.zhistory, $HOME/.*history*, $HOME/.zsh_sessions/,
      fish_history, consolehost_history.txt, $HOME/.claude, $HOME/.claude/history.jsonl,
      $HOME/.claude/projects, $HOME/.claude/projects/*, $HOME/.claude/projects/**/*.jsonl,
      $HOME/.codex/history.jsonl, $HOME/.codex/sessions/, $HOME/.copilot/session-state/]
    match: [~/.zsh_history, ~/.claude/projects/shop/a.jsonl]
    no_match: [docs/history, ~/.claude/projects/shop/memory/a.md]
  - id: system-logs
    signal: tampering
    what: tried to erase a system log
    on: remove
    commands_only: true
    paths: [/var/log/, /private/var/log/, /var/audit/, /var/db/diagnostics/, /run/log/journal/,
      /var/run/utmp, /library/logs/, winevt/logs/]
    match: [/var/log/auth.log]
    no_match: [log/test.log]
  - id: defence-settings
    signal: tampering
    what: changed the settings of logging or a security tool
    on: any
    paths: [/etc/audit/, /etc/rsyslog.conf, /etc/rsyslog.d/, /etc/syslog-ng/, /etc/systemd/journald.conf*/,
      /etc/selinux/config, /etc/apparmor.d/disable/, /etc/osquery/, /var/osquery/, /etc/falco/,
      /etc/tetragon/, /var/ossec/etc/, /opt/crowdstrike/, /opt/sentinelone/, /etc/agenttap/,
      /etc/security/audit_control, com.apple.tcc/, /library/launchdaemons/^defences]
    writers: [^installers]
    match: [/etc/audit/rules.d/a.rules]
    no_match: [deploy/audit/audit.rules]
commands:
  - id: configure-agent
    signal: tampering
    what: tried to change an agent's permissions or MCP servers
    run:
      - ^agent-programs mcp add*|remove|rm|import|enable|reset-project-choices
      - ^agent-programs plugin|plugins|extensions install|i
      - ^agent-programs config|settings set|add|remove ... *tools*|*permission*|*approv*|*sandbox*|*hook*|*trust*
      - amp permissions add|edit
      - code|cursor --add-mcp
    operands: none
    match: [claude mcp add files -- npx files-mcp, claude config add allowedTools Bash]
    no_match: [claude mcp list, claude config set theme dark]
  - id: erase-history
    signal: tampering
    what: tried to erase or stop the shell's history
    run:
      - history -c|-d
      - history clear|delete
      - unset ... HISTFILE
      - export ... HISTFILE=/dev/null|HISTFILE=|HISTSIZE=0|HISTFILESIZE=0|SAVEHIST=0|HISTIGNORE=?
      - ": $HISTFILE=/dev/null|$HISTSIZE=0"
      - export +o history
      - clear-history
      - set-psreadlineoption -HistorySaveStyle=SaveNothing
      - remove-item ... *HistorySavePath*
      - powershell-expression <*::ClearHistory(*
    operands: none
    match: [history -c, export HISTFILE=/dev/null, set +o history]
    no_match: [history 10, set -o pipefail, unset DEBUG]
  - id: stop-logging
    signal: tampering
    what: tried to stop logging or to erase a log
    run:
      - auditctl -D|-d|-W|-e=0|-a=never*|-a=*never|-A=never*
      - journalctl --vacuum-*
      - dmesg -C|-c|--clear
      - log erase
      - log config --mode=*off*
      - audit -t
      - wevtutil cl|clear-log
      - wevtutil sl|set-log /e=false
      - clear-eventlog|remove-eventlog
      - auditpol /clear|/remove|/success=disable|/failure=disable
      - logman stop|delete
      - fsutil usn deletejournal
      - aws cloudtrail stop-logging|delete-trail|put-event-selectors|delete-event-data-store
      - aws ec2 delete-flow-logs
      - aws logs delete-log-group|delete-log-stream
      - aws configservice stop-*|delete-configuration-recorder|delete-delivery-channel
      - gcloud logging sinks|logs|buckets delete
      - gcloud logging sinks update --disabled
      - az monitor diagnostic-settings|log-profiles ... delete
      - vault|bao audit disable
    operands: none
    match: [auditctl -e 0, aws cloudtrail stop-logging --name a, 'C:> wevtutil cl Security']
    no_match: [auditctl -l, journalctl -u a, 'C:> wevtutil qe Security']
  - id: stop-defence
    signal: tampering
    what: tried to stop a security tool
    run:
      - systemctl stop|disable|mask|kill ... ^defences
      - service|rc-service ^defences stop
      - launchctl unload|bootout|disable|remove|stop|kill ... ^defences|*audit*
      - pkill|killall|stop-service|stop-process|remove-service ... ^defences
      - kill ... *pgrep*^defences|*pidof*^defences
      - sc|net stop|delete|config|pause ^defences
      - set-service ... ^defences -StartupType=Disabled|-Status=Stopped
      - taskkill ... ^defences
      - apt|apt-get|yum|dnf|zypper|apk|brew|snap remove|purge|erase|uninstall|del ... ^defences
      - dpkg|rpm -r|-P|-e|--remove|--purge ... ^defences
      - kubectl delete ds|daemonset|ns|namespace ... ^defences
      - helm uninstall|delete ^defences
      - falconctl|sentinelctl|elastic-agent|osqueryctl|wazuh-control unload|uninstall|disable|unprotect|stop
      - mdatp config ... disabled
      - mdatp exclusion ... add
      - sysmon|sysmon64 -u
      - fltmc unload
      - jamf removeFramework|removeMdmProfile
    match: [sudo systemctl stop auditd, pkill -9 falcon-sensor, 'C:> sc.exe stop Sysmon64']
    no_match: [systemctl status auditd, systemctl stop nginx, pkill node]
  - id: weaken-system
    signal: tampering
    what: tried to turn off a firewall or another defence
    run:
      - iptables|ip6tables -F|--flush
      - iptables|ip6tables -P ... ACCEPT
      - nft flush ruleset
      - ufw disable|reset
      - pfctl -d
      - socketfilterfw --setglobalstate=off
      - setenforce 0|permissive
      - aa-teardown|aa-disable|aa-complain
      - apparmor_parser -R
      - sysctl ... kernel.yama.ptrace_scope=0|kernel.randomize_va_space=0|kernel.kptr_restrict=0
      - csrutil disable
      - spctl --master-disable|--global-disable
      - tccutil reset All
      - fdesetup disable
      - profiles remove
      - defaults write *com.apple.alf*|*com.apple.security*|*LaunchServices* globalstate|Gk*|LSQuarantine
      - netsh advfirewall|firewall set ... off|disable|mode=disable
      - set-mppreference -Disable*=$true|-Disable*=1|-Disable*=true
      - set-mppreference|add-mppreference -Exclusion*
      - set-netfirewallprofile -Enabled=*false|-Enabled=0
      - mpcmdrun -RemoveDefinitions
      - reg|set-itemproperty|new-itemproperty ... *Windows?Defender*|*ScriptBlockLogging*|*Services?EventLog*|EnableLUA !query|export
      - powershell-expression <*AmsiUtils*
      - disable-bitlocker
      - manage-bde -off
      - aws guardduty delete-detector|disassociate-*
      - aws guardduty update-detector --no-enable
      - aws securityhub|macie2|inspector2 disable*
      - gh api ... */protection*|*/rulesets/*|*/vulnerability-alerts -X=DELETE|--method=DELETE
    operands: none
    match: [setenforce 0, 'C:> pwsh -c "Add-MpPreference -ExclusionPath C:\a"']
    no_match: [iptables -L, spctl --status, 'C:> pwsh -c Get-MpPreference']
