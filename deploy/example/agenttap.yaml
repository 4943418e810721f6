# The demo's policy: one person may use one agent with one provider, and one database is protected.
version: 1
approvals:
  - {agent: codex, user: ben, provider: openai, reason: Pilot in the payments team}
protected:
  - {name: orders-db, kind: production, match: ["*.prod.corp.example", 10.90.0.0/16]}
