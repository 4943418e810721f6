version: 1
hosts: [{address: 10.40.0.1, role: nat}]
approvals: [{agent: codex, provider: openai}, {user: ben}]
sandboxes:
  - {name: eval, networks: [10.30.0.0/24], containers: ["bench-*"], allow: [api.anthropic.com]}
protected: [{name: db, kind: production, match: ["*.prod.example", 10.90.0.0/16]}]
freezes: [{name: now, from: 2026-10-05T10:00:00Z, to: 2026-10-06T00:00:00Z}]
