## agenttap's configuration. Every key is optional: remove the # in front of those that you need,
## then run `agenttap check --config FILE`. The manual's configuration.md describes each one.
version: 1

## What to look for, beyond the built-in rules. Subdomains are included.
#llm_domains: [llm.corp.example]
#harness_keywords: [corp-agent]

## Folders of your own rules.
#rules: [/etc/agenttap/rules.d]

## Uploads to these are no exfiltration. Private addresses always count.
#internal: ["*.corp.example"]

## The route of unapproved use that stops short of impact: isolate or review.
#unapproved: isolate

## Report these hosts only.
#scope_hosts: ["dev-*"]

## How long state and prevalence are kept.
#lookback_days: 14

## Addresses mean something only within a site. The sensor's name defaults to the machine's.
#site: default
#sensor: span-1
#state_dir: /var/lib/agenttap

#capture:
#  interfaces: [eth1]
#  filter: not net 10.50.0.0/16
#  buffer: 64MiB
#  kernel_filter: auto
#  user: agenttap

## Endpoint feeds. Give `host` for one that does not name its host.
#feeds:
#  - path: /var/log/osquery/osqueryd.results.log
#  - {path: /var/log/docker-events.jsonl, host: dev-01}

## A bare port binds to loopback. Any other address needs a token.
#listen:
#  metrics: 9464
#  feeds: 0.0.0.0:8514
#  cert_file: /etc/agenttap/sensor.crt
#  key_file: /etc/agenttap/sensor.key
#  tokens:
#    - {token_file: /etc/agenttap/laptop-token, hosts: ["dev-*"]}

## What feeds and DHCP cannot tell. `agenttap doctor` suggests entries.
#hosts:
#  - {address: 10.20.0.53, name: ns1, role: resolver}
#  - {address: 10.20.0.80, role: proxy}
#  - {address: 10.20.0.1, role: nat}
#  - {address: 10.40.0.0/22, role: pool}

## A date lasts through that UTC day.
#approvals:
#  - agent: claude-code
#    host: "dev-*"
#    user: ana
#    provider: anthropic
#    allow_signals: [overprivileged]
#    starts: 2026-10-01
#    expires: 2026-12-31
#    reason: SEC-12

## A member that connects outside `allow` raises `egress`.
#sandboxes:
#  - name: eval
#    networks: [10.30.0.0/24]
#    containers: ["lemans-*"]
#    namespaces: [agents]
#    allow: [api.anthropic.com, 10.30.0.0/24]

## Names, addresses, networks, folders, or words such as a cluster's or a bucket's name.
#protected:
#  - {name: orders-db, kind: production, match: ["*.prod.corp.example", 10.90.0.0/16, prod-eu]}
#  - {name: vault, kind: backup, match: [shop-backups, /mnt/backups]}

#freezes:
#  - {name: launch-week, from: 2027-03-01T00:00:00Z, to: 2027-03-08T00:00:00Z}

## Without Redis, state is kept in SQLite in the state folder.
#redis:
#  url: redis://127.0.0.1:6379/0
#  password_file: /etc/agenttap/redis

## Without sinks, alerts go to stdout.
#sinks:
#  - {type: file, path: /var/log/agenttap/alerts.jsonl}
#  - type: splunk
#    url: https://splunk.corp.example:8088
#    token_file: /etc/agenttap/hec
#    format: ocsf
#    min_severity: low
#    repeat_after: 24h

#limits: {memory: 1GiB, max_skew: 5m, max_lateness: 1h}
#health: {silent_after: 5m, feed_dead_after: 15m, host_quiet_after: 1h}

## What `agenttap isolate` runs once a person has approved it.
#isolate:
#  command: [/usr/local/sbin/isolate-host]
#  timeout: 60s
## What `agenttap release` runs to undo that.
#release:
#  command: [/usr/local/sbin/release-host]

## Daily totals of usage are kept this long.
#usage_days: 400

## The console in a browser, which `agenttap serve` and `agenttap watch --console` serve.
#console:
#  listen: 127.0.0.1:8470
#  accounts:
#    - {name: first-analyst, role: analyst, token_file: /etc/agenttap/first-analyst.token}
