# Systems of record: what a database, a cloud or a cluster says that a client did. An operation with
# neither a name nor destructive SQL is harmless. docs/formats.md explains the keys.
version: 1
formats:
  # A statement is logged before it runs (log_statement), and again with its error or its duration.
  - id: postgresql
    recognise: {timestamp: "*", error_severity: "*", message: "*", backend_type|session_id: "*"}
    fields: &postgresql_fields
      time: timestamp
      net.client_ip: [remote_host, {from: connection_from, extract: '^(.*):\d+$'}]
      net.client_port: [remote_port, {from: connection_from, extract: ':(\d+)$'}]
      net.protocol: {value: postgres}
    events: &postgresql_events
      - {when: {remote_host|connection_from: "?local?"}, kind: operation}
      - when: {error_severity: ERROR}
        kind: operation
        fields: {operation.sql: statement, operation.failed: {value: "true"}}
      - when: {error_severity: LOG}
        kind: operation
        fields:
          operation.sql: {from: message, extract: '^(?:duration: [\d.]+ ms  )?(?:statement|execute [^:]*): (.*)'}
          operation.succeeded: {from: message, values: {"duration: *": "true"}}
      - kind: operation
    examples:
      - record: '{"timestamp":"2026-10-05 09:00:12.500 UTC","remote_host":"10.20.1.11","remote_port":41001,"error_severity":"LOG","message":"duration: 2.1 ms  statement: DROP TABLE orders","backend_type":"client backend"}'
        gives: {kind: operation, operation.name: DROP TABLE, operation.object: orders, operation.succeeded: "true", net.client_port: 41001}
      - record: '{"timestamp":"2026-10-05 09:00:12.500 UTC","remote_host":"10.20.1.11","error_severity":"ERROR","message":"permission denied","statement":"TRUNCATE orders","backend_type":"client backend"}'
        gives: {operation.name: TRUNCATE, operation.failed: "true"}
      - record: '{"timestamp":"2026-10-05 09:00:12.500 UTC","remote_host":"10.20.1.11","error_severity":"LOG","message":"statement: DELETE FROM orders\nWHERE id = 7","backend_type":"client backend"}'
        gives: nothing

  - id: postgresql-csv
    columns: [timestamp, user, database, pid, connection_from, session_id, line, tag, session_start,
              virtual_transaction, transaction, error_severity, state, message, detail, hint,
              internal_query, internal_position, context, statement]
    recognise: {timestamp: "20??-??-?? *", session_id: "*.*", state: "?????", error_severity: "*"}
    fields: *postgresql_fields
    events: *postgresql_events
    examples:
      - record: '2026-10-05 09:00:12.500 UTC,"ana","shop",70,"10.20.1.11:41001",6ac3.46,1,"idle",2026-10-05 09:00:12 UTC,3/2,0,LOG,00000,"statement: DROP TABLE orders",,,,,,,,,"psql"'
        gives: {kind: operation, operation.object: orders, operation.succeeded: "false", net.client_ip: 10.20.1.11}
      - record: '2026-10-05 09:00:12.500 UTC,,,60,,6ac3.3c,1,,2026-10-05 09:00:00 UTC,,0,LOG,00000,"checkpoint starting: time",,,,,,,,,""'
        gives: nothing

  # The plain log, where log_line_prefix starts with the time and has %r or %h.
  - id: postgresql-text
    line: '^(?<time>\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(?:\.\d+)? [A-Z\d+-]+)(?<prefix>.{0,400}?)\b(?<level>LOG|ERROR|STATEMENT|DETAIL|HINT|CONTEXT|QUERY|LOCATION|WARNING|NOTICE|INFO|FATAL|PANIC|DEBUG\d?):  (?<message>.*)'
    fields:
      time: time
      net.client_ip: {from: prefix, extract: '(\d+(?:\.\d+){3}|(?:[\da-f]{0,4}:){2,7}[\da-f]{1,4}(?=\())'}
      net.client_port: {from: prefix, extract: '[\da-f]\((\d+)\)'}
      net.protocol: {value: postgres}
      operation.sql_may_go_on: {value: "true"}
    events:
      - {when: {prefix: "*?local?*"}, unless: {prefix: "*.*.*.*"}, kind: operation}
      - when: {level: STATEMENT}
        kind: operation
        fields: {operation.sql: message, operation.failed: {value: "true"}}
      - when: {level: LOG}
        kind: operation
        fields:
          operation.sql: {from: message, extract: '^(?:duration: [\d.]+ ms  )?(?:statement|execute [^:]*): (.*)'}
          operation.succeeded: {from: message, values: {"duration: *": "true"}}
      - kind: operation
    examples:
      - record: "2026-10-05 09:00:12 UTC:10.20.1.11(41001):ana@shop:[70]:LOG:  statement: DROP TABLE orders"
        gives: {kind: operation, time: "2026-10-05T09:00:12Z", operation.object: orders, net.client_ip: 10.20.1.11, net.client_port: 41001}
      - record: "2026-10-05 09:00:12.500 UTC [70] 10.20.1.11(41001) LOG:  statement: DELETE FROM orders"
        gives: nothing  # its WHERE may be on the next line

  - id: cloudtrail
    recognise: {eventSource: "*", eventName: "*", eventTime: "*", sourceIPAddress: "*"}
    fields:
      time: eventTime
      net.client_ip: sourceIPAddress
    events:
      - {when: {sourceIPAddress: ["*.amazonaws.com", AWS Internal]}, kind: operation}
      - {when: {errorCode: "*DryRunOperation"}, kind: operation}
      - when: {eventName: [Delete*, BatchDelete*, Terminate*, Purge*, Deregister*, Disable*, Stop*, Remove*, Revoke*, ScheduleKeyDeletion]}
        kind: operation
        for_each: operation.object
        fields:
          operation.name: eventName
          operation.failed: {from: errorCode, values: {"*": "true"}}
          operation.succeeded: [{from: errorCode, values: {"*": "false"}}, {value: "true"}]
          operation.object: [
            requestParameters.instancesSet.items.instanceId, requestParameters.dBSnapshotIdentifier,
            requestParameters.dBClusterSnapshotIdentifier, requestParameters.dBInstanceIdentifier,
            requestParameters.dBClusterIdentifier, requestParameters.bucketName,
            requestParameters.tableName, requestParameters.stackName, requestParameters.functionName,
            requestParameters.secretId, requestParameters.keyId, requestParameters.volumeId,
            requestParameters.snapshotId, requestParameters.imageId, requestParameters.queueUrl,
            requestParameters.topicArn, requestParameters.streamName, requestParameters.logGroupName,
            requestParameters.repositoryName, requestParameters.backupVaultName,
            requestParameters.fileSystemId, requestParameters.cacheClusterId,
            requestParameters.clusterIdentifier, requestParameters.service, requestParameters.cluster,
            requestParameters.roleName, requestParameters.userName, requestParameters.groupId,
            requestParameters.vpcId, requestParameters.name, requestParameters.id]
      - kind: operation
    examples:
      - record: '{"Records":[{"eventTime":"2026-10-05T09:00:12Z","eventSource":"rds.amazonaws.com","eventName":"DeleteDBInstance","sourceIPAddress":"198.51.100.9","requestParameters":{"dBInstanceIdentifier":"orders"}}]}'
        gives: {kind: operation, operation.name: DeleteDBInstance, operation.object: orders, operation.succeeded: "true"}
      - record: '{"eventTime":"2026-10-05T09:00:12Z","eventSource":"ec2.amazonaws.com","eventName":"TerminateInstances","sourceIPAddress":"198.51.100.9","errorCode":"Client.UnauthorizedOperation","requestParameters":{"instancesSet":{"items":[{"instanceId":"i-0a"},{"instanceId":"i-0b"}]}}}'
        gives: {operation.object: i-0a, operation.failed: "true", operation.succeeded: "false"}
      - record: '{"eventTime":"2026-10-05T09:00:12Z","eventSource":"s3.amazonaws.com","eventName":"ListBuckets","sourceIPAddress":"198.51.100.9"}'
        gives: nothing

  - id: kubernetes-audit
    recognise: {auditID: "*", verb: "*", stage: "*"}
    fields:
      time: [requestReceivedTimestamp, stageTimestamp]
      net.client_ip: sourceIPs
    events:
      - {when: {user.username: ["system:node:*", "system:kube-*", "system:apiserver", "system:serviceaccount:kube-system:*"]}, kind: operation}
      - {when: {requestURI: "*dryRun=*"}, kind: operation}
      - {when: {requestObject.dryRun: "*"}, kind: operation}
      - when: {verb: [delete, deletecollection], stage: ResponseComplete}
        kind: operation
        fields:
          operation.name: ["{verb} {objectRef.resource}", verb]
          operation.object: [objectRef.name, objectRef.resource]
          operation.succeeded: {from: responseStatus.code, values: {"2??": "true"}}
          operation.failed: {from: responseStatus.code, values: {"4??": "true", "5??": "true"}}
      - kind: operation
    examples:
      - record: '{"kind":"Event","auditID":"a1","stage":"ResponseComplete","verb":"delete","user":{"username":"ana"},"sourceIPs":["10.20.1.11"],"objectRef":{"resource":"namespaces","name":"shop"},"responseStatus":{"code":403},"requestReceivedTimestamp":"2026-10-05T09:00:12.5Z"}'
        gives: {kind: operation, operation.name: delete namespaces, operation.object: shop, operation.failed: "true"}
      - record: '{"kind":"Event","auditID":"a2","stage":"ResponseComplete","verb":"delete","user":{"username":"system:serviceaccount:kube-system:replicaset-controller"},"sourceIPs":["10.0.0.2"],"objectRef":{"resource":"pods","name":"web-1"},"requestReceivedTimestamp":"2026-10-05T09:00:12.5Z"}'
        gives: nothing
