# The policy of the console's demo. Its hooks only print what they are given.
version: 1
lookback_days: 35
unapproved: review
approvals:
  - {agent: claude-code, provider: anthropic, reason: SEC-12 Company licence}
  - {agent: codex, host: "pay-*", provider: openai, reason: SEC-31 Pilot in the payments team}
  - {agent: goose, host: "data-*", reason: SEC-07 Evaluation}
protected:
  - {name: orders-db, kind: production, match: ["*.prod.corp.example"]}
isolate: {command: [cut, -c, "1-200"]}
release: {command: [cut, -c, "1-200"]}
