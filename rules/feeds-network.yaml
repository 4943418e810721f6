# Logs of other network sensors, proxies and resolvers. docs/formats.md explains the keys.
version: 1
formats:
  # Zeek's JSON does not name its log and leaves out unset fields, so without _path a record is told
  # by the fields that it has. Corelight adds reduced logs, such as ssl_red.
  - id: zeek
    recognise: {ts: "*", id.orig_h|uids|_path: "*"}
    fields:
      time: ts
      net.client_ip: id.orig_h
      net.client_port: id.orig_p
      net.server_ip: id.resp_h
      net.server_port: id.resp_p
    events:
      - when: {_path: "*"}
        unless: {_path: [dns, ssl, quic, http, http2, dhcp, dns_*, ssl_*, http_*]}
        skip: a Zeek log other than dns, ssl, quic, http and dhcp
      - when: {query: "*"}
        kind: lookup
        fields: {net.name: query, net.answers: answers, net.transport: proto}
      - when: {trans_id: "*"}
        skip: a DNS message without a question
      - when: {client_initial_dcid|client_protocol: "*"}
        kind: connection
        fields: &quic
          net.name: server_name
          net.ja4: ja4
          net.protocol: {value: quic}
          net.transport: {value: udp}
      - {when: {_path: quic}, kind: connection, fields: *quic}
      - {when: {ja4: q*}, kind: connection, fields: *quic}
      - when: {server_name|resumed|ssl_history: "*"}
        kind: connection
        fields: &tls
          net.name: server_name
          net.ja4: ja4
          net.protocol: {value: tls}
          net.transport: [{from: version, values: {DTLS*: udp}}, {value: tcp}]
      - {when: {_path: ssl*}, kind: connection, fields: *tls}
      - when: {trans_depth|_path: "*", host|method: "*"}
        unless: {call_id|request_from: "*"}  # SIP's
        kind: connection
        fields:
          net.name: host
          net.url: uri
          net.method: method
          net.protocol: {value: http}
          net.transport: {value: tcp}
      - when: {assigned_addr|assigned_ip: "*", host_name|client_fqdn: "*"}
        unless: {assigned_addr|assigned_ip: 0.0.0.0}
        kind: lease
        fields:
          net.client_ip: [assigned_addr, assigned_ip]
          net.name: [host_name, client_fqdn]
          net.lease_seconds: lease_time
          net.client_port: ~
          net.server_ip: ~
          net.server_port: ~
      - when: {assigned_addr|msg_types: "*"}
        skip: a DHCP message that grants no address to a named host
      - skip: a Zeek log other than dns, ssl, quic, http and dhcp
    examples:
      - record: '{"ts":1791190812.5,"id.orig_h":"10.20.1.11","id.orig_p":41001,"id.resp_h":"203.0.113.15","id.resp_p":443,"server_name":"API.example.com","resumed":false}'
        gives: {kind: connection, net.name: api.example.com, net.protocol: tls, net.client_port: 41001, time: "2026-10-05T09:00:12.5Z"}
      - record: '{"_path":"dns_red","ts":1791190812,"id_orig_h":"10.20.1.11","query":"example.com","answers":["cdn.example.net","203.0.113.15"]}'
        gives: {kind: lookup, net.name: example.com, net.answers: 203.0.113.15}
      - record: '{"_path":"conn","ts":1791190812,"id.orig_h":"10.20.1.11"}'
        gives: nothing

  # Squid's own format, to which a site may add the request's size. The time is the request's end.
  - id: squid
    line: '^(?<time>\d{10}\.\d{3}) +\d+ (?<client>\S+) (?<result>[A-Z_]+)/\d{3} (?<received>\d+) (?<method>\S+) (?<url>\S+) (?<user>\S+) [A-Z_]+/(?<server>\S+) \S+(?: (?<sent>\d+) *$)?'
    empty: ["-"]
    fields: &squid_fields
      time: time
      net.client_ip: client
      net.server_ip: [{from: url, extract: '^(?:\w+://)?\[?(\d+(?:\.\d+){3}(?=[:/]|$)|[\da-f:]+(?=\]))'}, server]
      net.server_port: {from: url, extract: '^(?:\w+://)?[^/]*:(\d+)(?:/|$)'}
      net.transport: {value: tcp}
      net.protocol: [{from: "{method} {url}", values: {CONNECT *: tls, "* https:*": tls}}, {value: http}]
      net.method: method
      net.url: url
      net.user: {from: user, decode: percent}
      net.bytes_sent: sent
      net.bytes_received: received
    events: &squid_events
      - {unless: {url: "*:*"}, skip: a request that names no server}
      - {when: {url: ["error:*", "cache_object:*"]}, skip: a request that names no server}
      - {when: {result: "*DENIED*"}, kind: connection, fields: {net.bytes_sent: ~, net.bytes_received: ~}}
      - kind: connection
    examples:
      - record: 1791190812.500   1200 10.20.1.11 TCP_TUNNEL/200 5120 CONNECT api.example.com:443 ana HIER_DIRECT/203.0.113.15 - 48000
        gives: {kind: connection, net.name: api.example.com, net.protocol: tls, net.user: ana, net.bytes_sent: 48000, net.bytes_received: 5120, net.server_port: 443}
      - record: 1791190812.500      0 10.20.1.11 TCP_DENIED/403 3900 GET http://example.com/a? - HIER_NONE/- text/html
        gives: {kind: connection, net.name: example.com, net.user: ~, net.bytes_received: ~}
      - record: 1791190812.500      0 10.20.1.11 NONE_NONE/000 0 - error:transaction-end-before-headers - HIER_NONE/- -
        gives: nothing

  # Squid's formats `common` and `combined`.
  - id: squid-common
    line: '^(?<client>\S+) \S+ (?<user>\S+) \[(?<time>[^]]+)\] "(?<method>\S+) (?<url>\S+) [^"]*" \d+ (?<received>\d+) (?:".*" )?(?<result>[A-Z_]+):[A-Z_]+ *$'
    empty: ["-"]
    fields: *squid_fields
    events: *squid_events
    examples:
      - record: '10.20.1.11 - ana [05/Oct/2026:11:00:12 +0200] "CONNECT api.example.com:443 HTTP/1.1" 200 5120 "-" "node" TCP_TUNNEL:HIER_DIRECT'
        gives: {kind: connection, time: "2026-10-05T09:00:12Z", net.name: api.example.com, net.user: ana}
      - record: '10.20.1.11 - - [05/Oct/2026:11:00:12 +0200] "- error:invalid-request HTTP/1.1" 400 0 NONE_NONE:HIER_NONE'
        gives: nothing

  # Zscaler's web log as JSON. A feed's fields are its administrator's choice, so both Zscaler's own
  # names and those of its format for Splunk are read.
  - id: zscaler
    recognise: {eurl|url|hostname|host|ehost: "*", reqsize|requestsize|reqdatasize: "*", cip|cltip|ClientIP|cintip: "*"}
    empty: [None, NA, Unknown, 0.0.0.0]
    fields:
      time: [epochtime, "{time} {tz}", "{time} {timezone}", time, datetime]
      net.client_ip: [cip, cltip, ClientIP, cintip]
      net.client_name: [devicehostname, edevicehostname]
      net.server_ip: [sip, serverip]
      net.transport: {value: tcp}
      net.name:
        - {from: host, extract: '^[\w.:-]+$'}
        - hostname
        - {from: eurl, decode: percent, extract: '^(?:\w+://)?([\w-]+\.[\w.:-]+)'}
        - {from: url, extract: '^(?:\w+://)?([\w-]+\.[\w.:-]+)'}
        - {from: eurl, decode: base64, extract: '^(?:\w+://)?([\w.:-]+)'}
      net.protocol: [{from: proto, values: {HTTP: http}}, {from: protocol, values: {HTTP: http}}, {value: tls}]
      net.user: [{from: login, extract: '.*@.*'}, {from: user, extract: '.*@.*'}, {from: elogin, decode: percent, extract: '.*@.*'}, deviceowner]
    events:
      - {when: {proto|protocol: [DNSOVERHTTPS, FTP*]}, skip: a request that is no web traffic}
      - {when: {action: Block*}, kind: connection}
      - kind: connection
        fields:
          net.bytes_sent: [reqsize, requestsize, reqdatasize]
          net.bytes_received: [respsize, responsesize, respdatasize]
    examples:
      - record: '{"sourcetype":"zscalernss-web","event":{"time":"Mon Oct  5 09:00:12 2026","login":"ana@corp.example","proto":"HTTPS","eurl":"api.example.com/v1/messages","action":"Allowed","reqsize":"48000","respsize":"900","cip":"192.168.1.20","sip":"203.0.113.15","devicehostname":"dev-01"}}'
        gives: {kind: connection, time: "2026-10-05T09:00:12Z", host: dev-01, net.name: api.example.com, net.user: ana@corp.example, net.bytes_sent: 48000}
      - record: '{"datetime":"2026-10-05 09:00:12","user":"Head office","protocol":"SSL","hostname":"api.example.com","action":"Blocked","requestsize":"500","ClientIP":"10.20.1.11","devicehostname":"NA"}'
        gives: {kind: connection, host: ~, net.user: ~, net.bytes_sent: ~}
      - record: '{"time":"2026-10-05 09:00:12","proto":"FTP","eurl":"ftp.example.com","reqsize":"5","cip":"10.20.1.11"}'
        gives: nothing

  # Cisco Umbrella's DNS log, as it arrives in S3. `identities` and `types` are lists in one order.
  - id: umbrella
    columns: [time, identity, identities, internal, external, action, query_type, response, domain, categories, type, types]
    recognise: {action: [Allowed, Blocked, Proxied, Action], query_type: ["*(*)", Query*], domain: "*"}
    events:
      - {when: {time: Timestamp}, skip: a header}
      - kind: lookup
        fields:
          time: time
          net.name: domain
          net.client_ip: [internal, external]
          net.user: {from: identities, extract: '\(([^()@]+@[^()]+)\)'}
          net.client_name:
            - {from: "{type}|{identity}", extract: '(?i)^(?:Roaming Computers|Anyconnect Roaming Client|AD Computers)\|(.*)'}
            - {from: "{types}|{identities}", extract: '(?i)^[^,|]*Users,(?:Roaming Computers|Anyconnect Roaming Client|AD Computers)[^|]*\|.*?\),([^,]+)'}
    examples:
      - record: '"2026-10-05 09:00:12","dev-01","dev-01,Ana Lee (ana@corp.example)","192.168.1.20","198.51.100.9","Allowed","1 (A)","NOERROR","api.example.com.","Software","Roaming Computers","Roaming Computers,AD Users",""'
        gives: {kind: lookup, host: dev-01, net.name: api.example.com, net.user: ana@corp.example}
      - record: '"2026-10-05 09:00:12","Lee, Ana (ana@corp.example)","Lee, Ana (ana@corp.example),dev-01","192.168.1.20","198.51.100.9","Blocked","28 (AAAA)","NOERROR","api.example.com.","Software","AD Users","AD Users,Anyconnect Roaming Client",""'
        gives: {host: dev-01, net.user: ana@corp.example}
      - record: '"2026-10-05 09:00:12","London","London","10.20.1.11","198.51.100.9","Allowed","1 (A)","NOERROR","api.example.com.","Software"'
        gives: {host: ~, net.client_ip: 10.20.1.11}
      - record: '"Timestamp","Most Granular Identity","Identities","Internal IP","External IP","Action","Query Type","Response Code","Domain"'
        gives: nothing

  - id: route53
    recognise: {query_timestamp: "*", query_name: "*", srcaddr: "*"}
    events:
      - kind: lookup
        fields:
          time: query_timestamp
          net.name: query_name
          net.answers: answers.Rdata
          net.client_ip: srcaddr
          net.client_port: srcport
          net.transport: transport
    examples:
      - record: '{"version":"1.100000","query_timestamp":"2026-10-05T09:00:12Z","query_name":"api.example.com.","answers":[{"Rdata":"b.example.","Type":"CNAME"},{"Rdata":"203.0.113.15","Type":"A"}],"srcaddr":"10.20.1.11","srcport":"41001","transport":"UDP"}'
        gives: {kind: lookup, net.name: api.example.com, net.answers: 203.0.113.15, net.client_ip: 10.20.1.11}
      - record: '{"query_timestamp":"2026-10-05T09:00:12Z","query_name":".","srcaddr":"10.20.1.11"}'
        gives: nothing

  # Any proxy's, firewall's or resolver's log after Elastic's pipelines.
  - id: ecs-network
    recognise:
      "@timestamp": "*"
      source.ip|client.ip|source.nat.ip: "*"
      dns.question.name|url.domain|destination.domain|tls.client.server_name: "*"
    fields:
      time: "@timestamp"
      net.client_ip: [source.ip, client.ip, source.nat.ip]
      net.client_port: [source.port, client.port]
      net.transport: network.transport
      net.user: [source.user.name, user.name, user.email]
    events:
      - {when: {network.direction: [inbound, ingress]}, unless: {dns.question.name: "*"}, skip: "an inbound, listening or local socket"}
      - when: {dns.question.name: "*"}
        kind: lookup
        fields: {net.name: dns.question.name, net.answers: [dns.resolved_ip, dns.answers.data]}
      - kind: connection
        fields:
          net.name: [tls.client.server_name, url.domain, destination.domain]
          net.url: url.path
          net.method: {from: http.request.method, values: {post: POST, get: GET}}
          net.protocol: [{from: url.scheme, values: {http: http}}, {value: tls}]
          net.ja4: tls.client.ja4
          net.server_ip: [destination.ip, server.ip]
          net.server_port: [destination.port, url.port]
          net.bytes_sent: [http.request.bytes, source.bytes, client.bytes]
          net.bytes_received: [http.response.bytes, destination.bytes, server.bytes]
    examples:
      - record: '{"@timestamp":"2026-10-05T09:00:12Z","source":{"ip":"10.20.1.11"},"url":{"domain":"api.example.com"},"user":{"name":"ana"},"http":{"request":{"bytes":48000}}}'
        gives: {kind: connection, net.name: api.example.com, net.user: ana, net.bytes_sent: 48000}
      - record: '{"@timestamp":"2026-10-05T09:00:12Z","client":{"ip":"10.20.1.11"},"dns":{"question":{"name":"api.example.com"},"resolved_ip":["203.0.113.15"]}}'
        gives: {kind: lookup, net.answers: 203.0.113.15}
      - record: '{"@timestamp":"2026-10-05T09:00:12Z","source":{"ip":"198.51.100.9"},"url":{"domain":"www.corp.example"},"network":{"direction":"inbound"}}'
        gives: nothing
