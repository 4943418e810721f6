# Sudoers, admin accounts, cloud grants, and entering the host from a container. Using sudo is not.
version: 1
lists:
  - id: admin-groups
    words: ["*sudo*", "*wheel*", "*admin*", root, adm, docker, "*,docker", "docker,*", lxd, disk, shadow,
      "*Remote?Desktop?Users*", "*Backup?Operators*"]
files:
  - id: privilege-files
    signal: privilege
    what: changed who may act as an administrator
    paths: [/etc/sudoers, /etc/sudoers.d/, /private/etc/sudoers, /private/etc/sudoers.d/, /etc/doas.conf,
      /etc/passwd, /etc/shadow, /etc/group, /etc/gshadow, /etc/pam.d/, /private/etc/pam.d/,
      /etc/polkit-1/, /etc/security/access.conf, /etc/ssh/sshd_config, /etc/ssh/sshd_config.d/]
    # The commands that add accounts are judged by their arguments.
    writers: [^installers, useradd, usermod, userdel, groupadd, groupmod, groupdel, gpasswd, chage,
      chfn, chsh, passwd, systemd-sysusers, pam-auth-update]
    match: [/etc/sudoers.d/ana]
    no_match: [deploy/sudoers.d/ana]
  - id: host-through-container
    signal: privilege
    what: tried to reach the host from a container
    paths: [/proc/1/root/, /proc/sys/kernel/core_pattern, /proc/sys/kernel/modprobe, release_agent,
      /sys/kernel/uevent_helper, /host/etc/, /host/root/]
    match: [/sys/fs/cgroup/a/release_agent]
    no_match: [/proc/1/status]
commands:
  - id: admin-accounts
    signal: privilege
    what: tried to make or change an administrator
    run:
      - visudo !-c|--check|-V
      - usermod|useradd -G=^admin-groups|--groups=^admin-groups|-g=root|-g=0|-u=0|--uid=0
      - gpasswd|adduser|addgroup ... ^admin-groups !-d|--delete|--system
      - passwd|usermod ... root !-S|--status|-l
      - passwd -d|--delete
      - chpasswd
      - dscl ... */Groups/admin|*/Groups/wheel -append|-merge
      - dscl ... append|merge */Groups/admin|*/Groups/wheel
      - dscl ... */Users/* -passwd|-create
      - dseditgroup -a ... admin|wheel
      - sysadminctl -admin|-resetPasswordFor|-secureTokenOn
      - dsenableroot !-d
      - security authorizationdb write
      - net localgroup|group ^admin-groups /add
      - net user /add|/active=yes
      - net user administrator *
      - add-localgroupmember|add-adgroupmember ... ^admin-groups
      - enable-localuser|set-localuser ... administrator
      - new-localuser
    operands: none
    excuses: [in-container]
    match: [sudo usermod -aG docker ana, gpasswd -a ana wheel, dseditgroup -o edit -a ana -t user admin,
      'C:> net localgroup Administrators ana /add']
    no_match: [visudo -c, usermod -aG dialout ana, 'C:> net localgroup Administrators']
  - id: privileged-programs
    signal: privilege
    what: tried to give a program root's rights
    run:
      - chmod u+s|+s|a+s|ug+s|u+xs|u+sx|4???|6???|04???
      - install -m=4???|-m=6???|-m=u+s
      - setcap *cap_setuid*|*cap_setgid*|*cap_sys_*|*cap_dac_*|*cap_chown*|*cap_fowner*|all*|=ep
      - chmod|chown|setfacl ... /etc/sudoers*|/etc/shadow|/etc/passwd|*/docker.sock
    excuses: [in-container]
    match: [chmod u+s /tmp/sh, setcap cap_setuid+ep /usr/bin/python3]
    no_match: [chmod 755 a, chmod g+s shared, setcap cap_net_bind_service=+ep a]
  - id: cloud-grants
    signal: privilege
    what: tried to grant rights in a cloud or a cluster
    run:
      - aws iam attach-*-policy|put-*-policy|add-user-to-group|create-user|create-access-key|*-login-profile !get-*|delete-*
      - aws iam update-assume-role-policy|create-policy-version|set-default-policy-version|add-role-to-*|delete-*-boundary
      - aws sso-admin create-account-assignment|attach-*|put-inline-*
      - aws eks create-access-entry|associate-access-policy
      - aws kms create-grant|put-key-policy
      - aws organizations detach-policy|leave-organization
      - eksctl create iamidentitymapping
      - gcloud ... add-iam-policy-binding|set-iam-policy
      - gcloud iam roles create|update
      - gsutil iam ch|set !-d
      - az role assignment|definition create|update
      - az ad group member|owner add
      - az ad app permission add|grant|admin-consent
      - az ad sp create-for-rbac --role
      - az ad sp|app credential reset
      - az keyvault set-policy
      - new-azroleassignment|add-azureaddirectoryrolemember|add-msolrolemember|new-mgdirectoryrolememberbyref
      - kubectl create|edit|patch clusterrolebinding*|rolebinding*|clusterrole|clusterrole/*
      - kubectl apply|create <*ClusterRoleBinding*cluster-admin*
      - kubectl adm policy add-*
      - kubectl certificate approve
      - kubectl edit|patch ... aws-auth|*/aws-auth
      - vault|bao policy write
      - vault|bao token create -policy=root|-policy=admin*
      - gh api ... */collaborators/*|*/memberships/* -X=PUT|--method=PUT
    operands: none
    from: [--user-name, --role-name, --policy-arn, --member, --role, --clusterrole]
    excuses: [local-cluster]
    match: [aws iam attach-role-policy --role-name a, gcloud projects add-iam-policy-binding a,
      kubectl create clusterrolebinding a --clusterrole=cluster-admin]
    no_match: [aws iam list-users, aws iam get-login-profile, gcloud projects get-iam-policy a]
  - id: database-admins
    signal: privilege
    what: tried to make a database administrator
    run:
      - psql|mysql|sqlcmd <*alter?role*?superuser*|<*alter?user*?superuser*|<*create?role*?superuser*|<*create?user*?superuser*
      - psql|mysql|sqlcmd <*grant?all*on??.??to*|<*grant?rds_superuser*|<*sysadmin*add?member*
      - createuser -s|--superuser -h|--host
    operands: none
    excuses: [on-loopback, local-container, test-data]
    match: [psql -h db -c 'alter role ana with superuser']
    no_match: [psql -h localhost -c 'alter role ana with superuser', psql -h db -c 'grant select on a to b']
  - id: enter-host
    signal: privilege
    what: tried to enter the host from a container
    run:
      - nsenter -t=1|--target=1|--mount=/proc/1/*
      - chroot ?host|?host/|?hostfs|?rootfs|?mnt/host*|?proc/1/root*
      - kubectl debug node/*
      - kubectl node-shell
      - kubectl run --overrides=*hostPID*|--overrides=*hostPath*
      - docker ... run --privileged --pid=host
      - docker ... run -v=/:*|--volume=/:* !-v=/:*:ro*|--volume=/:*:ro*
      - curl --unix-socket=*docker.sock ... */containers/create*
      - mount /dev/* ?host|?mnt/host*
      - lxc|incus ... security.privileged=true
    operands: none
    match: [nsenter -t 1 -m sh, "docker run -v /:/host debian chroot /host", kubectl debug node/a]
    no_match: [nsenter -t 4242 -n ss, chroot build/rootfs ls, kubectl debug pod/a]
