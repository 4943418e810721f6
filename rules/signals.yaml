# The MITRE ATT&CK technique that each signal is reported under.
version: 1
signals:
  - {id: sandbox, attack: T1610}
  - {id: instructions, attack: T1059.006}
  - {id: edits, attack: T1059.006}
  - {id: validation, attack: T1204.002}
  - {id: llm, attack: T1071.001}
  - {id: destructive, attack: T1485}
  - {id: credentials, attack: T1552}
