# Falco reports only what a rule matches, and only the fields that the rule prints. These rules
# print what agenttap reads. They need, in falco.yaml:
#   json_output: true
#   rule_matching: all        # or an earlier rule hides the event
#   priority: informational   # or lower

- list: agenttap_home_folders
  items: [/home, /root, /workspace, /workspaces]

- macro: agenttap_in_work_tree
  condition: >
    (fd.name pmatch (agenttap_home_folders) and not fd.name contains /.git/
    and not fd.name contains /.cache/ and not fd.name contains /node_modules/)

- rule: agenttap process start
  desc: Every program that starts, with its parent and container.
  condition: evt.type in (execve, execveat) and evt.rawres = 0
  output: >
    %evt.type %proc.pid %proc.ppid %proc.name %proc.exe %proc.exepath %proc.cmdline %proc.cwd
    %proc.pname %proc.pexepath %proc.apid[2] %proc.aname[2] %user.name %user.uid %user.loginname
    %container.id %container.name %container.image.repository %container.image.tag %container.ip
    %container.privileged %container.mounts %k8s.pod.name %k8s.ns.name
  priority: INFORMATIONAL
  tags: [agenttap]

- rule: agenttap process fork
  desc: Links a subshell, a sandbox or a detached command to its parent.
  condition: evt.type in (clone, clone3, fork, vfork) and evt.rawres = 0 and thread.ismain = true
  output: >
    %evt.type %evt.rawres %thread.ismain %proc.pid %proc.ppid %proc.name %proc.exepath %user.name
    %container.id
  priority: INFORMATIONAL
  tags: [agenttap]

- rule: agenttap process exit
  desc: Ends an agent's session when its process ends.
  condition: evt.type = procexit and thread.ismain = true
  output: >
    %evt.type %proc.pid %proc.name %proc.exepath
  priority: INFORMATIONAL
  tags: [agenttap]

- rule: agenttap connection
  desc: Ties a connection on the wire to its process.
  condition: >
    evt.type = connect and fd.type in (ipv4, ipv6) and fd.sport != 0
    and not fd.snet = "127.0.0.0/8" and (evt.rawres >= 0 or evt.res = EINPROGRESS)
  output: >
    %evt.type %fd.name %fd.l4proto %fd.cip %fd.cport %fd.sip %fd.sport %proc.pid %proc.ppid
    %proc.name %proc.exe %proc.exepath %proc.cmdline %user.name %container.id
  priority: INFORMATIONAL
  tags: [agenttap]

- rule: agenttap file use
  desc: Writes in work trees, and reads in the hidden folders where keys are kept.
  condition: >
    evt.type in (open, openat, openat2) and fd.typechar = f and fd.num >= 0
    and agenttap_in_work_tree
    and (evt.is_open_write = true or fd.name contains /.ssh/ or fd.name contains /.aws/
    or fd.name contains /.kube/ or fd.name contains /.docker/ or fd.name contains /gcloud/
    or fd.filename in (.netrc, .npmrc, .pypirc, .pgpass, .git-credentials)
    or fd.filename startswith .env)
  output: >
    %evt.type %evt.is_open_write %fd.name %proc.pid %proc.ppid %proc.name %proc.exepath
    %user.name %container.id
  priority: INFORMATIONAL
  tags: [agenttap]

- rule: agenttap file rename
  desc: Agents save a file by renaming a temporary one over it.
  condition: >
    evt.type in (rename, renameat, renameat2) and evt.rawres = 0
    and fs.path.target pmatch (agenttap_home_folders) and not fs.path.target contains /.git/
  output: >
    %evt.type %fs.path.source %fs.path.target %proc.pid %proc.ppid %proc.name %proc.exepath
    %user.name %container.id
  priority: INFORMATIONAL
  tags: [agenttap]
