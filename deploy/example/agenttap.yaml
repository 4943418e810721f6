# The demo's policy: one person may use one agent with one provider.
version: 1
approvals:
  - {agent: codex, user: ben, provider: openai, reason: Pilot in the payments team}
