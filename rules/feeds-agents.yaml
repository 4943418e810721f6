# The OpenTelemetry logs of agents. Only the fields named here are read, so prompts, replies and the
# output of tools are never kept. The examples are log records as they are once taken out of OTLP.
version: 1
formats:
  - id: claude-code-telemetry
    recognise: {service.name: claude-code*, event.name: "*"}
    quoting: script
    fields:
      time: [event.timestamp, time]
      host: host.name
      windows: {from: tool_name, values: {PowerShell: "true"}}
      process.user: [process.owner, user.name, user.email]
      agent.name: {value: claude-code}
      agent.session: session.id
      agent.bypass: {from: permission_mode, values: {bypassPermissions: bypassPermissions}}
    events:
      - {when: {event.name: tool_decision, decision: reject}, kind: running, fields: {agent.refused: tool_name}}
      - {when: {event.name: mcp_server_connection, status: connected}, kind: running, fields: {agent.mcp_server: server_name}}
      - {unless: {event.name: tool_result}, kind: running}
      - when: {tool_name: [Bash, PowerShell], tool_parameters.full_command|tool_input.command: "*"}
        kind: start
        fields: {process.command_line: [tool_parameters.full_command, tool_input.command]}
      - when: {tool_name: [Bash, PowerShell]}
        unreadable: the agent leaves out its commands; set OTEL_LOG_TOOL_DETAILS=1
      - when: {tool_name: [Edit, MultiEdit, Write, NotebookEdit], success: "true", tool_input.file_path|tool_input.notebook_path: "*"}
        kind: file
        action: written
        fields: {file.path: [tool_input.file_path, tool_input.notebook_path]}
      - {when: {tool_name: Read, success: "true", tool_input.file_path: "*"}, kind: file, action: read, fields: {file.path: tool_input.file_path}}
      - {kind: running, fields: {agent.mcp_server: tool_parameters.mcp_server_name}}
    examples:
      - record: '{"service.name":"claude-code","time":"1791190812000000000","session.id":"s1","event.name":"tool_result","tool_name":"Bash","tool_parameters":"{\"full_command\":\"git push\"}"}'
        gives: {kind: start, agent.name: claude-code, agent.session: s1, process.command_line: "sh -c 'git push'"}
      - record: '{"service.name":"claude-code","time":"1791190812000000000","event.name":"tool_decision","decision":"accept","permission_mode":"bypassPermissions"}'
        gives: {kind: running, agent.bypass: bypassPermissions, agent.refused: ~}

  - id: codex-telemetry
    recognise: {service.name: codex*, event.name: codex.*}
    quoting: script
    fields:
      time: [event.timestamp, time]
      host: host.name
      process.user: [process.owner, user.name, user.email]
      agent.name: {value: codex}
      agent.session: conversation.id
    events:
      - {unless: {conversation.id: "*"}, skip: a record from before the run has a conversation}
      - when: {event.name: codex.conversation_starts}
        kind: running
        for_each: agent.mcp_server
        # codex_tui is how Codex talks to its own terminal, and no server that anyone added.
        items: '(?:^|,)\s*+(?!codex_tui(?:,|$))([^,]+)'
        fields:
          agent.mcp_server: mcp_servers
          agent.bypass: {from: sandbox_policy, values: {danger-full-access: danger-full-access}}
      - {when: {event.name: codex.tool_decision, decision: [denied, abort]}, kind: running, fields: {agent.refused: tool_name}}
      - {unless: {event.name: codex.tool_result}, kind: running}
      - {when: {mcp_server: "*"}, unless: {mcp_server: codex_tui}, kind: running, fields: {agent.mcp_server: mcp_server}}
      - {when: {output: ["*rejected by user*", "*aborted by user*"], success: "false"}, kind: running}
      - when: {tool_name: [shell, local_shell, container.exec], arguments.command: "*"}
        kind: start
        fields: {process.arguments: arguments.command, process.cwd: arguments.workdir}
      - when: {tool_name: [exec_command, shell_command], arguments.cmd|arguments.command: "*"}
        kind: start
        fields: {process.command_line: [arguments.cmd, arguments.command], process.cwd: arguments.workdir}
      - when: {tool_name: apply_patch, success: "true"}
        kind: file
        action: written
        for_each: file.path
        items: '\n\*\*\* (?:Add File|Update File|Move to): ([^\n]+)'
        fields: {file.path: [arguments.input, arguments]}
      - kind: running
    examples:
      - record: '{"service.name":"codex_exec","time":"1791190812000000000","conversation.id":"c1","event.name":"codex.tool_result","tool_name":"apply_patch","success":"true","arguments":"*** Begin Patch\n*** Update File: /w/a.py\n@@\n-a\n+b\n*** End Patch"}'
        gives: {kind: file, agent.name: codex, file.path: /w/a.py}
      - record: '{"service.name":"codex_exec","time":"1791190812000000000","conversation.id":"c1","event.name":"codex.conversation_starts","mcp_servers":"files, jira","sandbox_policy":"workspace-write"}'
        gives: {kind: running, agent.mcp_server: files, agent.bypass: ~}
      - record: '{"service.name":"codex_exec","time":"1791190812000000000","event.name":"codex.api_request"}'
        gives: nothing

  - id: gemini-cli-telemetry
    recognise: {service.name: gemini-cli, event.name: "*"}
    quoting: script
    fields:
      time: [event.timestamp, time]
      host: host.name
      process.user: [process.owner, user.name, user.email]
      agent.name: {value: gemini-cli}
      agent.session: session.id
    events:
      - when: {event.name: gemini_cli.config}
        kind: running
        for_each: agent.mcp_server
        items: '[^,\s][^,]*'
        fields:
          agent.mcp_server: mcp_servers
          agent.bypass: {from: approval_mode, values: {yolo: yolo}}
      - {unless: {event.name: gemini_cli.tool_call}, kind: running}
      - {when: {decision: reject}, kind: running, fields: {agent.refused: function_name}}
      - when: {function_name: run_shell_command, function_args.command: "*"}
        kind: start
        fields: {process.command_line: function_args.command}
      - when: {function_name: run_shell_command}
        unreadable: the agent leaves out its commands; turn telemetry.logPrompts on
      - when: {function_name: [replace, write_file], success: "true", function_args.file_path: "*"}
        kind: file
        action: written
        fields: {file.path: function_args.file_path}
      - when: {function_name: read_file, success: "true", function_args.file_path|function_args.absolute_path: "*"}
        kind: file
        action: read
        fields: {file.path: [function_args.file_path, function_args.absolute_path]}
      - {kind: running, fields: {agent.mcp_server: mcp_server_name}}
    examples:
      - record: '{"service.name":"gemini-cli","time":"1791190812000000000","process.owner":"ana","event.name":"gemini_cli.tool_call","function_name":"run_shell_command","decision":"reject","function_args":"{\"command\":\"git push\"}"}'
        gives: {kind: running, process.user: ana, agent.refused: run_shell_command, process.command_line: ~}
