# Tools that report macOS's Endpoint Security events. Neither sees sockets or names its host.
# docs/formats.md explains the keys.
version: 1
formats:
  # `eslogger exec fork exit create rename unlink close open`. `process` acts, and in an exec it is
  # the old program.
  - id: eslogger
    recognise: {process.audit_token.pid: "*", event: "*", time: "*"}
    fields:
      time: time
      process.pid: process.audit_token.pid
      process.start: process.start_time
      process.path: process.executable.path
      process.user: [process.audit_token.ruid, process.audit_token.euid]
      process.login_user: process.audit_token.auid
      parent.pid: [process.original_ppid, process.ppid]
    events:
      - when: {event.exec: "*"}
        kind: start
        fields:
          process.pid: [event.exec.target.audit_token.pid, process.audit_token.pid]
          process.start: [event.exec.target.start_time, process.start_time]
          process.path: event.exec.target.executable.path
          process.arguments: event.exec.args
          process.cwd: event.exec.cwd.path
          process.user: [event.exec.target.audit_token.ruid, event.exec.target.audit_token.euid]
          parent.pid: [event.exec.target.original_ppid, event.exec.target.ppid, process.ppid]
      - when: {event.fork: "*"}
        kind: fork
        fields:
          process.pid: event.fork.child.audit_token.pid
          process.start: event.fork.child.start_time
          parent.pid: process.audit_token.pid
      - {when: {event.exit: "*"}, kind: exit}
      - when: {event.create|event.clone|event.copyfile: "*"}
        kind: file
        action: created
        fields:
          file.path:
            - event.create.destination.existing_file.path
            - "{event.create.destination.new_path.dir.path}/{event.create.destination.new_path.filename}"
            - "{event.clone.target_dir.path}/{event.clone.target_name}"
            - "{event.copyfile.target_dir.path}/{event.copyfile.target_name}"
      - when: {event.rename: "*"}
        kind: file
        action: renamed
        fields:
          file.old_path: event.rename.source.path
          file.path:
            - event.rename.destination.existing_file.path
            - "{event.rename.destination.new_path.dir.path}/{event.rename.destination.new_path.filename}"
      - {when: {event.close.modified: "true"}, kind: file, action: written, fields: {file.path: event.close.target.path}}
      - when: {event.write|event.truncate: "*"}
        kind: file
        action: written
        fields: {file.path: [event.write.target.path, event.truncate.target.path]}
      - {when: {event.unlink: "*"}, kind: file, action: deleted, fields: {file.path: event.unlink.target.path}}
      # FREAD is the lowest bit.
      - when: {event.open.fflag: ["*1", "*3", "*5", "*7", "*9"]}
        kind: file
        action: read
        fields: {file.path: event.open.file.path}
    examples:
      - record: '{"time":"2026-10-05T09:00:00.5Z","process":{"audit_token":{"pid":70,"ruid":501},"executable":{"path":"\/bin\/zsh"}},"event":{"exec":{"target":{"audit_token":{"pid":70,"ruid":501},"original_ppid":60,"executable":{"path":"\/usr\/bin\/git"}},"args":["git","commit","-m","a b"],"cwd":{"path":"\/Users\/ana\/shop"},"env":["KEY=1"]}}}'
        gives: {kind: start, process.name: git, process.command_line: "git commit -m 'a b'", process.cwd: /Users/ana/shop, parent.pid: 60}
      - record: '{"time":"2026-10-05T09:00:00Z","process":{"audit_token":{"pid":70}},"event":{"rename":{"source":{"path":"/a/b.tmp"},"destination_type":1,"destination":{"new_path":{"dir":{"path":"/a"},"filename":"b"}}}}}'
        gives: {kind: file, action: renamed, file.path: /a/b, file.old_path: /a/b.tmp}
      - record: '{"time":"2026-10-05T09:00:00Z","process":{"audit_token":{"pid":70}},"event":{"close":{"modified":false,"target":{"path":"/a"}}}}'
        gives: nothing

  # santa.log, as EventLogType `file` writes it.
  - id: santa
    line: '^\[(?<time>[^]]+)\] \w santad: (?<pairs>action=.*)'
    separator: "|"
    empty: [(null)]
    fields:
      time: time
      host_id: machineid
      process.pid: pid
      process.path: {from: processpath, replace: &santa_escapes {<pipe>: "|", '\n': "\n", '\r': "\r"}}
      process.user: [user, uid]
      parent.pid: ppid
    events:
      - {when: {decision: DENY*}, skip: an operation that failed}
      - when: {action: EXEC}
        kind: start
        fields:
          process.path: &santa_path {from: path, replace: *santa_escapes}
          process.command_line: {from: args, replace: *santa_escapes}
      - {when: {action: FORK}, kind: fork}
      - {when: {action: EXIT}, kind: exit}
      - {when: {action: WRITE}, kind: file, action: written, fields: {file.path: *santa_path}}
      - {when: {action: DELETE}, kind: file, action: deleted, fields: {file.path: *santa_path}}
      - {when: {action: FILE_ACCESS, access_type: OPEN}, kind: file, action: read, fields: {file.path: *santa_path}}
      - when: {action: RENAME}
        kind: file
        action: renamed
        fields: {file.path: {from: newpath, replace: *santa_escapes}, file.old_path: *santa_path}
      - when: {action: [CLONE, COPYFILE]}
        kind: file
        action: created
        fields: {file.path: {from: target, replace: *santa_escapes}}
    examples:
      - record: "[2026-10-05T09:00:00.250Z] I santad: action=EXEC|decision=ALLOW|reason=CERT|pid=70|pidversion=9|ppid=60|uid=501|user=ana|gid=20|group=staff|mode=M|path=/bin/sh|args=sh -c ls <pipe> wc|machineid=M-1"
        gives: {kind: start, host_id: M-1, process.user: ana, process.command_line: "sh -c 'ls | wc'", parent.pid: 60}
      - record: "[2026-10-05T09:00:00.250Z] I santad: action=EXEC|decision=DENY|reason=BINARY|pid=70|ppid=60|path=/tmp/x|args=x"
        gives: nothing

  # The same events as EventLogType `json`, or `santactl printlog`, writes them.
  - id: santa-json
    recognise: {event_time: "*", processed_time|machine_id|boot_session_uuid: "*"}
    fields:
      time: event_time
      host_id: machine_id
    events:
      - {when: {execution.decision: DECISION_DENY}, skip: an operation that failed}
      - when: {execution: "*"}
        kind: start
        fields:
          process.pid: execution.target.id.pid
          process.path: execution.target.executable.path
          process.arguments: {from: execution.args, decode: base64}
          process.cwd: execution.working_directory.path
          process.user: [execution.target.real_user.name, execution.target.real_user.uid]
          parent.pid: [execution.target.original_parent_pid, execution.target.parent_id.pid]
      - when: {fork: "*"}
        kind: fork
        fields: {process.pid: fork.child.id.pid, process.path: fork.child.executable.path, parent.pid: fork.instigator.id.pid}
      - {when: {exit: "*"}, kind: exit, fields: {process.pid: exit.instigator.id.pid}}
      - when: {close.modified: "true"}
        kind: file
        action: written
        fields: {file.path: close.target.path, process.pid: close.instigator.id.pid, process.path: close.instigator.executable.path}
      - when: {rename: "*"}
        kind: file
        action: renamed
        fields:
          file.path: rename.target
          file.old_path: rename.source.path
          process.pid: rename.instigator.id.pid
          process.path: rename.instigator.executable.path
      - when: {unlink: "*"}
        kind: file
        action: deleted
        fields: {file.path: unlink.target.path, process.pid: unlink.instigator.id.pid, process.path: unlink.instigator.executable.path}
      - when: {file_access.access_type: ACCESS_TYPE_OPEN}
        unless: {file_access.policy_decision: POLICY_DECISION_DENIED*}
        kind: file
        action: read
        fields:
          file.path: file_access.target.path
          process.pid: file_access.instigator.id.pid
          process.path: file_access.instigator.executable.path
    examples:
      - record: '{"event_time":"2026-10-05T09:00:00Z","processed_time":"2026-10-05T09:00:01Z","execution":{"target":{"id":{"pid":70},"original_parent_pid":60,"real_user":{"uid":501,"name":"ana"},"executable":{"path":"/usr/bin/git"}},"args":["Z2l0","cHVzaA=="],"decision":"DECISION_ALLOW"}}'
        gives: {kind: start, process.command_line: git push, process.user: ana, parent.pid: 60}
      - record: '{"event_time":"2026-10-05T09:00:00Z","processed_time":"2026-10-05T09:00:01Z","execution":{"decision":"DECISION_DENY","target":{"id":{"pid":70}}}}'
        gives: nothing
