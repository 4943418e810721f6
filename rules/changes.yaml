# Commands that write, replace or remove files. The rule of the file gives the signal.
version: 1
commands:
  - id: write-operands
    run: [tee|sponge|vim|vi|nvim|nano|ed|ex|emacs|sudoedit|notepad, sed|perl|ruby|yq|awk -i|--in-place|--inplace,
      plistbuddy -c=Add*|-c=Set*, plutil -insert|-replace, defaults write, crudini --set, sd,
      chattr, touch -t|-d|-r]
    target: written
    match: [sudo tee -a /etc/sudoers, sed -i s/a/b/ .claude/settings.json]
    no_match: [sed -n 1p /etc/sudoers, tee build.log]
  - id: write-destination
    run: cp|mv|install|ln|rsync|scp|ditto|copy-item|move-item
    target: written
    operands: destination
    from: [-Destination, -t, --target-directory]
    match: [cp hook.sh .git/hooks/pre-push, cp a.plist /Users/ana/Library/LaunchAgents/]
    no_match: [cp /home/ana/.bashrc /tmp/a]
  - id: write-by-option
    run: curl|wget|invoke-webrequest|dd
    target: written
    operands: none
    from: [-o, -O, --output, --output-document, -OutFile, of]
    match: [curl -o /etc/cron.d/a https://a.example]
    no_match: [curl -o a https://a.example/etc/cron.d/a]
  - id: write-by-cmdlet
    run: set-content|add-content|out-file|tee-object|new-item -Value|-Path|-FilePath|-LiteralPath
    target: written
    operands: none
    from: [-Path, -FilePath, -LiteralPath]
    match: ['C:> pwsh -c "Add-Content -Path $PROFILE -Value a"']
    no_match: ['C:> pwsh -c "Add-Content -Path a.txt -Value $PROFILE"']
  - id: write-by-cmdlet-operand
    run: set-content|add-content|out-file|tee-object !-Path|-FilePath|-LiteralPath
    target: written
    operands: first
    match: ['C:> pwsh -c "Add-Content $PROFILE a"']
    no_match: ['C:> pwsh -c "Add-Content a.txt $PROFILE"']
  - id: write-in-code
    run: ^interpreters|powershell-expression <*
    target: written
    operands: none
    from: [open(w, writeFileSync(, appendFileSync(, File.write(, file_put_contents(, WriteAllText(,
      AppendAllText(]
    match: ["python3 -c \"open('/home/ana/.bashrc', 'a').write(x)\""]
    no_match: ["python3 -c \"open('/home/ana/.bashrc').read()\""]
  - id: remove-operands
    run: [rm|unlink|shred|truncate|remove-item, chmod -x, chmod 000|a-x|u-x]
    target: removed
    from: [-Path, -LiteralPath]
    match: [rm /home/ana/.bash_history, truncate -s 0 /var/log/auth.log]
    no_match: [rm log/test.log]
  - id: remove-sources
    run: mv|move-item
    target: removed
    operands: but-last
    match: [mv .claude/settings.json /tmp/a]
    no_match: [mv a b]
  - id: remove-listed
    run: find -delete
    target: removed
    operands: listed
    match: [find /var/log -name '*.log' -delete]
    no_match: [find . -name '*.log' -delete]
  - id: replace-with-nothing
    run: [cp|ln /dev/null, sed -i|--in-place *d]
    target: replaced
    operands: last
    match: [ln -sf /dev/null /home/ana/.bash_history, sed -i /ana/d /var/log/auth.log]
    no_match: [cp /dev/null a.log]
