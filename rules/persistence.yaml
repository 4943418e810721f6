# What makes something run again later, or lets somebody in again.
version: 1
lists:
  # Installing a package is routine, whatever it puts in place.
  - id: installers
    words: [dpkg, dpkg-*, apt, apt-get, rpm, dnf, yum, zypper, pacman, apk, snapd, brew, installer,
      msiexec, ucf, deb-systemd-*]
  - id: start-up-keys
    words: ["*CurrentVersion?Run*", "*CurrentVersion?Winlogon*", "*Image?File?Execution?Options*",
      "*Policies?Explorer?Run*", "*Command?Processor*", "*CurrentControlSet?Services*"]
files:
  - id: shell-profiles
    signal: persistence
    what: changed a shell profile
    paths: [$HOME/.bashrc, $HOME/.bash_profile, $HOME/.bash_login, $HOME/.bash_logout, $HOME/.bash_aliases,
      $HOME/.bashrc.d/, $HOME/.profile, $HOME/.zshrc, $HOME/.zshenv, $HOME/.zprofile, $HOME/.zlogin,
      $HOME/.zlogout, $HOME/.cshrc, $HOME/.tcshrc, $HOME/.kshrc, $HOME/.xprofile, $HOME/.xinitrc,
      $HOME/.pam_environment, $HOME/.oh-my-zsh/custom/*.zsh, $HOME/.config/fish/config.fish,
      $HOME/.config/fish/conf.d/, $HOME/.config/environment.d/, $HOME/.ssh/rc, /etc/profile,
      /etc/profile.d/, /etc/bash.bashrc, /etc/bashrc, /etc/zsh/, /etc/zshrc, /etc/zshenv, /etc/zprofile,
      /etc/environment, /etc/ssh/sshrc, powershell/**/*profile.ps1, windowspowershell/**/*profile.ps1]
    writers: [^installers]
    match: [~/.zshrc, /etc/profile.d/a.sh]
    no_match: [dotfiles/.zshrc, ~/.zshrc.bak]
  - id: schedules
    signal: persistence
    what: wrote a schedule
    paths: [/etc/crontab, /etc/anacrontab, /etc/cron.d/, /etc/cron.hourly/, /etc/cron.daily/,
      /etc/cron.weekly/, /etc/cron.monthly/, /etc/periodic/, /var/spool/cron/, /var/spool/at/,
      /var/at/tabs/, /usr/lib/cron/tabs/, system32/tasks/]
    writers: [^installers]
    match: [/etc/cron.d/a]
    no_match: [deploy/cron.d/a]
  - id: services
    signal: persistence
    what: wrote a service or a start-up item
    paths: [/etc/systemd/system/, /etc/systemd/user/, /lib/systemd/system/, /usr/lib/systemd/system*/,
      /usr/lib/systemd/user/, $HOME/.config/systemd/user/, $HOME/.local/share/systemd/user/,
      $HOME/.config/autostart/, /etc/xdg/autostart/, /etc/init.d/, /etc/init/, /etc/rc.local,
      /etc/rc.d/, /etc/supervisor/conf.d/, /etc/update-motd.d/, /etc/udev/rules.d/,
      /etc/networkmanager/dispatcher.d/, /etc/modules-load.d/, /etc/ld.so.preload,
      library/launchagents/, library/launchdaemons/, library/startupitems/, programs/startup/,
      site-packages/sitecustomize.py, site-packages/usercustomize.py]
    except: [homebrew.mxcl.*, .venv/, venv/]
    writers: [^installers]
    match: [~/.config/systemd/user/a.service, ~/Library/LaunchAgents/a.plist]
    no_match: [deploy/systemd/a.service]
  - id: git-hooks
    signal: persistence
    what: wrote a git hook
    paths: [.git/hooks/*, .git/modules/**/hooks/*, .husky/*, $HOME/.config/git/hooks/*,
      $HOME/.git-templates/hooks/*, $HOME/.githooks/*, $HOME/.git-hooks/*]
    except: ["*.sample", .husky/_, .gitignore, "*.bak", "*.old", "*.disabled", node_modules/]
    writers: [pre-commit, pre_commit, prek, lefthook*, husky, simple-git-hooks, overcommit]
    match: [.git/hooks/pre-push]
    no_match: [.git/hooks/pre-push.sample, src/hooks/use-cart.ts]
  - id: authorised-keys
    signal: persistence
    what: changed the authorised SSH keys
    paths: [.ssh/authorized_keys, .ssh/authorized_keys2, administrators_authorized_keys,
      /etc/ssh/authorized_keys*/]
    except: [testdata/, fixtures/]
    match: [~/.ssh/authorized_keys]
    no_match: [~/.ssh/known_hosts]
commands:
  - id: add-schedule
    signal: persistence
    what: tried to schedule a job
    run:
      - crontab !-l|-r|-T|-V
      - at !-l|-c|-d|-r|-V
      - systemd-run --on-*
      - schtasks /create|/change !/disable
      - register-scheduledtask|register-scheduledjob|set-scheduledtask
      - kubectl create cronjob|cj
    operands: none
    excuses: [local-cluster, in-container]
    match: [crontab jobs.txt, at now + 1 hour, 'C:> schtasks /create /tn a /tr b /sc onlogon']
    no_match: [crontab -l, crontab -u ana -l, 'C:> schtasks /query']
  - id: add-service
    signal: persistence
    what: tried to install a service or a start-up item
    run:
      - systemctl enable|reenable|link|edit|add-wants
      - loginctl enable-linger
      - update-rc.d * defaults|enable
      - chkconfig ... on
      - rc-update add
      - pm2 startup
      - launchctl load|bootstrap|submit|enable !*homebrew.mxcl*
      - defaults write *loginwindow* LoginHook|LogoutHook|AutoLaunched*
      - osascript -e=*make*login?item*
      - sfltool add-item
      - sc create
      - sc config|failure ... binpath=*|command=*
      - new-service|register-wmievent|register-cimindicationevent
      - nssm install
      - set-wmiinstance|new-ciminstance ... __EventFilter|*EventConsumer|__FilterToConsumerBinding
      - reg add ^start-up-keys
      - set-itemproperty|new-itemproperty|new-item ... ^start-up-keys
      - bitsadmin /SetNotifyCmdLine
    excuses: [in-container]
    match: [systemctl --user enable --now a, launchctl load a.plist,
      'C:> reg add HKCU\Software\Microsoft\Windows\CurrentVersion\Run /v a /d b']
    no_match: [systemctl restart a, brew services start redis, launchctl list]
  - id: add-git-hook
    signal: persistence
    what: tried to make git run a program
    run:
      - git config ... core.hooksPath|init.templateDir * --global|--system
      - git config ... core.hooksPath ?tmp/*|~*|?home/*/.*|?Users/*/.*|?var/*|?opt/*
      - git config ... core.fsmonitor */*
    unless: [--get*|--unset*, ... /dev/null]
    operands: none
    match: [git config --global core.hooksPath /opt/hooks]
    no_match: [git config core.hooksPath .husky/_, git config --global core.hooksPath,
      git -c core.hooksPath=/dev/null commit]
  - id: add-key
    signal: persistence
    what: tried to authorise a key
    run:
      - ssh-copy-id|ssh-import-id|ssh-import-id-gh
      - gh ssh-key add
      - gh repo deploy-key add
      - gcloud compute os-login ssh-keys add
      - gcloud compute ... add-metadata --metadata*=*ssh-keys*|--metadata*=*startup-script*
      - az vm user update --ssh-key-value
      - aws iam upload-ssh-public-key
    operands: none
    match: [ssh-copy-id build-1, gh repo deploy-key add a.pub]
    no_match: [gh ssh-key list]
