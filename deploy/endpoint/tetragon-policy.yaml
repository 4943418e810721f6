# Tetragon reports starts and exits by itself. This adds connections, writes, renames and reads of
# keys. The Helm chart drops the host's own processes unless "" is taken out of the namespaces in
# tetragon.exportDenyList.
apiVersion: cilium.io/v1alpha1
kind: TracingPolicy
metadata:
  name: agenttap
spec:
  kprobes:
    - call: tcp_connect
      syscall: false
      args:
        - {index: 0, type: sock}
      selectors:
        - matchArgs:
            - {index: 0, operator: NotDAddr, values: ["127.0.0.0/8", "::1/128"]}

    # This reports every write, with no rateLimit: that compares only the first 40 bytes of a path,
    # so one file would hide the others in its folder. Narrow the prefixes to cut the volume.
    - call: security_file_permission
      syscall: false
      args:
        - {index: 0, type: file}
        - {index: 1, type: int}
      selectors:
        - matchArgs:
            - {index: 0, operator: Prefix, values: [/home/, /root/, /workspace]}
            - {index: 1, operator: Equal, values: ["2"]}  # a write
        - matchArgs:
            - index: 0
              operator: Postfix
              values: [/id_rsa, /id_ecdsa, /id_ed25519, /.aws/credentials, /.kube/config,
                       /.docker/config.json, /.netrc, /.npmrc, /.pypirc, /.git-credentials,
                       /.pgpass, /.env]
            - {index: 1, operator: Equal, values: ["4"]}  # a read

    # The write hook sees only an agent's temporary file. On arm64, remove sys_rename.
    - call: sys_rename
      syscall: true
      args:
        - {index: 0, type: string}
        - {index: 1, type: string}
    - call: sys_renameat
      syscall: true
      args:
        - {index: 1, type: string}
        - {index: 3, type: string}
    - call: sys_renameat2
      syscall: true
      args:
        - {index: 1, type: string}
        - {index: 3, type: string}
