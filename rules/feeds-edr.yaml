# The event streams of endpoint detection products. docs/formats.md explains the keys.
version: 1
formats:
  # Falcon Data Replicator. Only a process's own start has its real pid, so processes are joined by
  # Falcon's keys. `aip` is the address after NAT, and says nothing about the host.
  - id: crowdstrike
    recognise: {aid: "*", "event_simpleName|#event_simpleName|AgentVersion": "*"}
    fields:
      time: [ContextTimeStamp, timestamp, "@timestamp"]
      host: ComputerName
      host_id: aid
      windows: {from: event_platform, values: {Win: "true"}}
      process.guid: ContextProcessId
      process.name: ContextBaseFileName
    events:
      - when: {"event_simpleName|#event_simpleName": ProcessRollup2}
        kind: start
        continue: true
        fields: &falcon_process
          time: [ProcessStartTime, ContextTimeStamp, timestamp, "@timestamp"]
          process.guid: TargetProcessId
          process.name: ~
          process.path: ImageFileName
          process.command_line: CommandLine
          process.user: [UserName, UID, UserSid]
          parent.guid: ParentProcessId
          parent.name: ParentBaseFileName
          container.id: OciContainerId
      - when: {"event_simpleName|#event_simpleName": ProcessRollup2, ProcessEndTime: "*"}
        kind: exit
        fields: {time: ProcessEndTime, process.guid: TargetProcessId}
      - when: {"event_simpleName|#event_simpleName": SyntheticProcessRollup2}
        kind: running
        fields:
          <<: *falcon_process
          time: [ContextTimeStamp, timestamp, "@timestamp"]
          process.start: ProcessStartTime
      - when: {"event_simpleName|#event_simpleName": [EndOfProcess, TerminateProcess]}
        kind: exit
        fields: {process.guid: [TargetProcessId, ContextProcessId]}
      - when: {"event_simpleName|#event_simpleName": [DnsRequest, SuspiciousDnsRequest]}
        kind: dns
        fields:
          net.name: DomainName
          net.answers: ["{IP4Records};{IP6Records}", IP4Records, IP6Records, FirstIP4Record]
      - when: {"event_simpleName|#event_simpleName": "NetworkConnectIP?"}
        unless: {ConnectionDirection: ["1", "2"]}
        kind: socket
        fields:
          net.transport: Protocol
          net.client_ip: [LocalAddressIP4, LocalAddressIP6]
          net.client_port: LocalPort
          net.server_ip: [RemoteAddressIP4, RemoteAddressIP6]
          net.server_port: RemotePort
      - when: {"event_simpleName|#event_simpleName": ["*Renamed", FileRenameInfo], TargetFileName: "*"}
        kind: file
        action: renamed
        fields: {file.path: TargetFileName, file.old_path: SourceFileName}
      - when: {"event_simpleName|#event_simpleName": ["*Written", FileCreateInfo, CriticalFileModified], TargetFileName: "*"}
        kind: file
        action: written
        fields: {file.path: TargetFileName}
      - when: {"event_simpleName|#event_simpleName": [FileOpenInfo, CriticalFileAccessed], TargetFileName: "*"}
        kind: file
        action: read
        fields: {file.path: TargetFileName}
      - when: {"event_simpleName|#event_simpleName": [FileDeleteInfo, ExecutableDeleted], TargetFileName: "*"}
        kind: file
        action: deleted
        fields: {file.path: TargetFileName}
      - when: {"event_simpleName|#event_simpleName": "LocalIpAddressIP?"}
        kind: device
        fields: {addresses: [LocalAddressIP4, LocalAddressIP6], interfaces: InterfaceAlias}
      - when: {"event_simpleName|#event_simpleName": InstalledApplication, AppName: "*"}
        kind: package
        fields: {package.name: AppName, package.version: AppVersion, package.vendor: AppVendor}
      # The list of hosts (aidmaster), and the sensor's own reports, give an id its name.
      - when: {AgentVersion: "*", ComputerName: "*"}
        kind: device
        fields: {time: [Time, timestamp, AgentLocalTime]}
      - when: {"event_simpleName|#event_simpleName": [AgentOnline, HostInfo, HostnameChanged], ComputerName: "*"}
        kind: device
    examples:
      - record: '{"event_simpleName":"ProcessRollup2","aid":"a1","ComputerName":"dev-01","event_platform":"Lin","timestamp":"1791190800900","ProcessStartTime":"1791190800.250","RawProcessId":"70","TargetProcessId":"9070","ParentProcessId":"9060","ImageFileName":"/usr/bin/git","CommandLine":"git push","UID":"1000"}'
        gives: {kind: start, time: "2026-10-05T09:00:00.25Z", host: dev-01, host_id: a1, process.guid: "9070", parent.guid: "9060", process.command_line: git push}
      - record: '{"event_simpleName":"DnsRequest","aid":"a1","ContextTimeStamp":"1791190801.000","ContextProcessId":"9070","DomainName":"example.com","IP4Records":"203.0.113.1;203.0.113.2;"}'
        gives: {kind: dns, process.guid: "9070", net.name: example.com, net.answers: 203.0.113.1 203.0.113.2}
      - record: '{"event_simpleName":"LocalIpAddressIP4","aid":"a1","timestamp":"1791190800000","LocalAddressIP4":"172.17.0.1","InterfaceAlias":"docker0","aip":"198.51.100.9"}'
        gives: {kind: device, addresses: ~}
      - record: '{"event_simpleName":"SensorHeartbeat","aid":"a1","timestamp":"1791190800000"}'
        gives: nothing

  # Microsoft Defender's Device tables: streamed, from the hunting API, or saved as CSV.
  - id: defender
    recognise:
      DeviceId|DeviceName: "*"
      Timestamp|TimeGenerated|Timestamp [UTC]|TimeGenerated [UTC]|SoftwareName: "*"
      ReportId|ActionType|InitiatingProcessId|ProcessCommandLine|SoftwareName: "*"
    quoting: double
    fields:
      time: [Timestamp, "Timestamp [UTC]", TimeGenerated, "TimeGenerated [UTC]"]
      host: DeviceName
      host_id: DeviceId
      process.pid: InitiatingProcessId
      process.start: InitiatingProcessCreationTime
      process.name: InitiatingProcessFileName
      # A FolderPath holds the file's name too, unless it ends in a separator.
      process.path: &defender_initiator
        - {from: InitiatingProcessFolderPath, extract: '^.*[^/\\]$'}
        - "{InitiatingProcessFolderPath}{InitiatingProcessFileName}"
      process.command_line: InitiatingProcessCommandLine
      process.user: InitiatingProcessAccountName
      parent.pid: InitiatingProcessParentId
      parent.start: InitiatingProcessParentCreationTime
      parent.name: InitiatingProcessParentFileName
    events:
      - when: {ActionType: ProcessCreated}
        kind: start
        fields: &defender_start
          process.pid: ProcessId
          process.start: ProcessCreationTime
          process.name: FileName
          process.path: &defender_file [{from: FolderPath, extract: '^.*[^/\\]$'}, "{FolderPath}{FileName}"]
          process.command_line: ProcessCommandLine
          process.cwd: AdditionalFields.ProcessCurrentWorkingDirectory
          process.user: AccountName
          parent.pid: InitiatingProcessId
          parent.start: InitiatingProcessCreationTime
          parent.name: InitiatingProcessFileName
          parent.path: *defender_initiator
          parent.command_line: InitiatingProcessCommandLine
          parent.user: InitiatingProcessAccountName
          grandparent.pid: InitiatingProcessParentId
          grandparent.start: InitiatingProcessParentCreationTime
          grandparent.name: InitiatingProcessParentFileName
      # A query may leave the action out.
      - {when: {ProcessCommandLine: "*"}, unless: {ActionType: "*"}, kind: start, fields: *defender_start}
      - {when: {ActionType: FileCreated}, kind: file, action: created, fields: {file.path: *defender_file}}
      - {when: {ActionType: FileModified}, kind: file, action: written, fields: {file.path: *defender_file}}
      - {when: {ActionType: FileDeleted}, kind: file, action: deleted, fields: {file.path: *defender_file}}
      - {when: {ActionType: SensitiveFileRead}, kind: file, action: read, fields: {file.path: *defender_file}}
      - when: {ActionType: FileRenamed}
        kind: file
        action: renamed
        fields:
          file.path: *defender_file
          file.old_path:
            - {from: "{PreviousFolderPath}/{PreviousFileName}", extract: "^/.*", replace: {//: /}}
            - '{PreviousFolderPath}\{PreviousFileName}'
      - when: {ActionType: [ConnectionSuccess, ConnectionRequest, ConnectionFailed]}
        kind: socket
        fields:
          net.name: {from: RemoteUrl, extract: '^(?:\w+://)?([^/]+)'}
          net.transport: {from: Protocol, values: {Tcp*: tcp, Udp*: udp}}
          net.client_ip: LocalIP
          net.client_port: LocalPort
          net.server_ip: RemoteIP
          net.server_port: RemotePort
      - when: {ActionType: DnsQueryResponse}
        kind: dns
        fields: {net.name: AdditionalFields.DnsQueryString, net.answers: AdditionalFields.DnsQueryResult.Result}
      - when: {ActionType: DnsConnectionInspected, AdditionalFields.query: "*"}
        unless: {AdditionalFields.direction: In}
        kind: dns
        fields:
          net.name: AdditionalFields.query
          net.answers: {from: AdditionalFields.answers, replace: {'"': " ", "[": " ", "]": " "}}
      - when: {IPAddresses: "*"}
        unless: {NetworkAdapterStatus: [Down, NotPresent, LowerLayerDown]}
        kind: device
        fields: {addresses: IPAddresses.IPAddress, interfaces: NetworkAdapterName}
      - when: {SoftwareName: "*"}
        kind: package
        fields: {package.name: SoftwareName, package.version: SoftwareVersion, package.vendor: SoftwareVendor}
      - when: {RemoteIP|FolderPath: "*"}
        unless: {ActionType: "*"}
        unreadable: a row of Defender's does not say what happened; add ActionType to the query
    examples:
      - record: '{"category":"AdvancedHunting-DeviceProcessEvents","properties":{"Timestamp":"2026-10-05T09:00:00.6Z","DeviceId":"d1","DeviceName":"pc-1","ActionType":"ProcessCreated","ProcessId":70,"FileName":"git.exe","FolderPath":"C:\\Git\\git.exe","ProcessCommandLine":"git.exe push","AccountName":"ana","InitiatingProcessId":60,"InitiatingProcessFileName":"cmd.exe","InitiatingProcessParentId":50,"InitiatingProcessParentFileName":"node.exe"}}'
        gives: {kind: start, windows: "true", process.pid: 70, process.path: 'C:\Git\git.exe', parent.name: cmd.exe, grandparent.pid: 50}
      - record: '{"Timestamp":"2026-10-05T09:00:00Z","DeviceId":"d1","ActionType":"FileRenamed","FolderPath":"/srv/b","FileName":"b","PreviousFolderPath":"/srv/","PreviousFileName":"a","InitiatingProcessId":70}'
        gives: {kind: file, action: renamed, file.path: /srv/b, file.old_path: /srv/a}
      - record: '{"Timestamp":"2026-10-05T09:00:00Z","DeviceId":"d1","ReportId":4,"NetworkAdapterStatus":"Up","IPAddresses":"[{\"IPAddress\":\"10.20.1.11\"},{\"IPAddress\":\"fe80::1\"}]"}'
        gives: {kind: device, addresses: 10.20.1.11}
      - record: '{"Timestamp":"2026-10-05T09:00:00Z","DeviceId":"d1","ActionType":"DnsConnectionInspected","AdditionalFields":{"direction":"Out","query":"example.com","answers":"[\"203.0.113.1\"]"}}'
        gives: {kind: dns, net.name: example.com, net.answers: 203.0.113.1}
      - record: '{"Timestamp":"2026-10-05T09:00:00Z","DeviceId":"d1","ActionType":"InboundConnectionAccepted","RemoteIP":"10.0.0.1"}'
        gives: nothing

  # SentinelOne's Cloud Funnel. `src` acts, and in a process creation `tgt` is the new process.
  - id: sentinelone
    recognise: {event.type: "*", agent.uuid|endpoint.name: "*", src.process.uid|src.process.pid|tgt.process.pid|i.scheme: "*"}
    quoting: double
    fields:
      time: [event.time, timestamp]
      host: endpoint.name
      host_id: agent.uuid
      windows: {from: endpoint.os, values: {windows: "true"}}
      process.pid: src.process.pid
      process.guid: src.process.uid
      process.start: src.process.startTime
      process.name: src.process.name
      process.path: src.process.image.path
      process.command_line: src.process.cmdline
      process.user: [src.process.user, src.process.eUserName]
      parent.pid: src.process.parent.pid
      parent.guid: src.process.parent.uid
      parent.start: src.process.parent.startTime
      parent.name: src.process.parent.name
      parent.path: src.process.parent.image.path
      parent.command_line: src.process.parent.cmdline
      container.id: k8sCluster.containerId
      container.name: k8sCluster.containerName
      container.image: k8sCluster.containerImage
      container.pod: k8sCluster.podName
      container.namespace: k8sCluster.namespace
    events:
      - when: {event.type: Process*Creation}
        kind: start
        fields:
          process.pid: tgt.process.pid
          process.guid: tgt.process.uid
          process.start: tgt.process.startTime
          process.name: tgt.process.name
          process.path: tgt.process.image.path
          process.command_line: tgt.process.cmdline
          process.user: [tgt.process.user, tgt.process.eUserName]
          parent.pid: src.process.pid
          parent.guid: src.process.uid
          parent.start: src.process.startTime
          parent.name: src.process.name
          parent.path: src.process.image.path
          parent.command_line: src.process.cmdline
          parent.user: [src.process.user, src.process.eUserName]
          grandparent.pid: src.process.parent.pid
          grandparent.guid: src.process.parent.uid
          grandparent.start: src.process.parent.startTime
          grandparent.name: src.process.parent.name
          grandparent.path: src.process.parent.image.path
          grandparent.command_line: src.process.parent.cmdline
      - {when: {event.type: Process*Exit}, kind: exit}
      - {when: {event.type: File*Creation}, kind: file, action: created, fields: {file.path: tgt.file.path}}
      - {when: {event.type: File*Modification}, kind: file, action: written, fields: {file.path: tgt.file.path}}
      - {when: {event.type: File*Deletion}, kind: file, action: deleted, fields: {file.path: tgt.file.path}}
      - when: {event.type: File*Rename}
        kind: file
        action: renamed
        fields: {file.path: tgt.file.path, file.old_path: tgt.file.oldPath}
      - when: {event.type: IP*Connect}
        unless: {event.network.direction: INCOMING}
        kind: socket
        fields:
          net.transport: {from: meta.event.name, values: {TCP*: tcp, UDP*: udp}}
          net.client_ip: src.ip.address
          net.client_port: src.port.number
          net.server_ip: dst.ip.address
          net.server_port: dst.port.number
      - when: {event.type: DNS*}
        kind: dns
        fields:
          net.name: {from: event.dns.request, extract: '(\S+)$'}  # Linux puts "type: 1" before it
          net.answers: event.dns.response
    examples:
      - record: '{"event.type":"Process Creation","event.time":1791190800000,"agent.uuid":"s1","endpoint.name":"mac-1","endpoint.os":"osx","src.process.pid":60,"src.process.uid":"AA","src.process.name":"zsh","tgt.process.pid":70,"tgt.process.uid":"BB","tgt.process.cmdline":" git push","tgt.process.image.path":"/usr/bin/git"}'
        gives: {kind: start, host: mac-1, process.guid: BB, process.command_line: git push, parent.pid: 60}
      - record: '{"event":{"type":"DNS Resolved","time":1791190800000,"dns":{"request":"example.com","response":"type:  5 cdn.example;::ffff:203.0.113.1;"}},"agent":{"uuid":"s1"},"src":{"process":{"pid":70}}}'
        gives: {kind: dns, net.name: example.com, net.answers: 203.0.113.1}
      - record: '{"event.type":"IP Connect","event.network.direction":"INCOMING","event.time":1791190800000,"agent.uuid":"s1","src.process.pid":70}'
        gives: nothing

  # Any other product's events after Elastic's pipeline, where the original was not kept. The
  # format `ecs` reads Elastic's own agents.
  - id: ecs-endpoint
    recognise:
      "@timestamp": "*"
      event.category: [process, file, network]
      event.type: [start, end, creation, change, deletion, access, connection, protocol]
      process.entity_id|process.parent.pid|process.executable: "*"
    fields:
      time: "@timestamp"
      host: [host.hostname, host.name]
      host_id: host.id
      windows: {from: host.os.type, values: {windows: "true"}}
      process.pid: process.pid
      process.guid: process.entity_id
      process.start: process.start
      process.name: process.name
      process.path: process.executable
      process.command_line: process.command_line
      process.cwd: process.working_directory
      process.user: [process.user.name, user.name, user.id]
      parent.pid: process.parent.pid
      parent.guid: process.parent.entity_id
      parent.name: process.parent.name
      parent.path: process.parent.executable
      parent.command_line: process.parent.command_line
      container.id: container.id
    events:
      - when: {auditd.log.sequence|auditd.log.record_type: "*"}
        unreadable: Elastic's pipeline has taken an audit event apart; keep event.original
      - {when: {event.outcome: failure}, unless: {event.category: network}, skip: an operation that failed}
      - {when: {event.category: process, event.type: start, process.command_line: "*"}, kind: start}
      - {when: {event.category: process, event.type: start}, kind: start, fields: {process.arguments: process.args}}
      - {when: {event.category: process, event.type: end}, kind: exit}
      - {when: {event.category: file, event.type: creation, file.path: "*"}, kind: file, action: created, fields: {file.path: file.path}}
      - {when: {event.category: file, event.type: change, file.path: "*"}, kind: file, action: written, fields: {file.path: file.path}}
      - {when: {event.category: file, event.type: deletion, file.path: "*"}, kind: file, action: deleted, fields: {file.path: file.path}}
      - {when: {event.category: file, event.type: access, file.path: "*"}, kind: file, action: read, fields: {file.path: file.path}}
      - {when: {dns.question.name: "*"}, kind: dns, fields: {net.name: dns.question.name, net.answers: dns.resolved_ip}}
      - when: {event.category: network, event.type: [start, connection], destination.ip: "*"}
        unless: {network.direction: [inbound, ingress]}
        kind: socket
        fields:
          net.transport: network.transport
          net.client_ip: source.ip
          net.client_port: source.port
          net.server_ip: destination.ip
          net.server_port: destination.port
    examples:
      - record: '{"@timestamp":"2026-10-05T09:00:00Z","event":{"category":["process"],"type":["start"]},"host":{"name":"dev-01"},"process":{"pid":70,"args":["git","commit","-m","a b"],"parent":{"pid":60}}}'
        gives: {kind: start, host: dev-01, process.command_line: "git commit -m 'a b'", parent.pid: 60}
      - record: '{"@timestamp":"2026-10-05T09:00:00Z","event":{"category":["file"],"type":["change"],"outcome":"failure"},"host":{"name":"dev-01"},"process":{"executable":"/usr/bin/tee"},"file":{"path":"/etc/hosts"}}'
        gives: nothing
