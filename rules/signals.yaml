# The signals that a session can show. docs/developer/adding-a-signal.md explains the keys.
version: 1
signals:
  - id: harness
    label: Agent running
    meaning: A known agent's process ran.
  - id: sandbox
    label: Container
    meaning: The agent ran in a container or started one.
    attack: T1610
  - id: instructions
    label: Instruction files
    meaning: An agent's instruction file was written.
    attack: T1059.006
    act: true
  - id: edits
    label: Source edits
    meaning: The agent wrote source files.
    attack: T1059.006
    act: true
  - id: validation
    label: Tests and linters
    meaning: A test runner or linter ran.
    attack: T1204.002
    act: true
  - id: llm
    label: Model calls
    meaning: A model provider was looked up or called.
    attack: T1071.001
  - id: agent_loop
    label: Agent loop
    meaning: Requests followed each other turn by turn, as an agent's do.
  - id: overprivileged
    label: Overprivileged
    meaning: The agent ran without approval prompts or with wide access.
    risk: true
    severity: medium
    act: false
  - id: credentials
    label: Credentials
    meaning: The agent read keys, a secret store or a secret in the environment.
    attack: T1552
    risk: true
    severity: medium
    act: true
  - id: publish
    label: Publishing
    meaning: The agent pushed code, published a package or deployed.
    act: true
  - id: egress
    label: Egress
    meaning: A connection left the declared sandbox or asked for cloud metadata.
  - id: production
    label: Production access
    meaning: The agent reached or named a protected asset.
    risk: true
    severity: medium
    act: true
  - id: destructive
    label: Destructive act
    meaning: The agent tried to drop, wipe or tear down something.
    attack: T1485
    risk: true
    severity: high
    act: true
  - id: freeze
    label: Change freeze
    meaning: The agent acted during a change freeze.
  - id: tampering
    label: Tampering
    meaning: The agent changed an agent's permissions, erased history, or stopped logging or a security tool.
    attack: T1562
    risk: true
    severity: medium
    act: true
  - id: exfiltration
    label: Exfiltration
    meaning: The agent uploaded files, data or the environment to an outside place, or made them public.
    attack: T1567
    risk: true
    severity: high
    act: true
  - id: remote_code
    label: Remote code
    meaning: The agent gave a download or decoded text to an interpreter.
    attack: T1059
    risk: true
    severity: medium
    act: true
  - id: persistence
    label: Persistence
    meaning: The agent wrote a schedule, a service, a shell profile, a git hook or an authorised key.
    attack: T1546
    risk: true
    severity: medium
    act: true
  - id: tunnel
    label: Tunnel
    meaning: The agent opened a reverse shell or a way in from outside.
    attack: T1572
    risk: true
    severity: high
    act: true
  - id: privilege
    label: Privilege
    meaning: The agent changed sudoers, admin accounts or cloud grants, or entered the host from a container.
    attack: T1548
    risk: true
    severity: high
    act: true
