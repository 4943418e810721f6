# Programs that are no agents, and whose part matters when traffic or a file is attributed.
version: 1
programs:
  - id: browsers
    role: browser
    names: [firefox, firefox-bin, firefox-esr, librewolf, waterfox, zen, zen-bin, floorp, chrome,
      google-chrome, google-chrome-stable, google chrome*, chromium, chromium-browser,
      chromium-browse, chromium helper*, msedge, microsoft-edge, microsoft edge*, brave,
      brave-browser, brave browser*, opera, opera helper*, vivaldi, vivaldi-bin, safari,
      com.apple.webkit.networking, epiphany, webkitnetworkprocess, falkon, qutebrowser, iexplore]
    paths: [firefox.app/contents/, google chrome.app/contents/, microsoft edge.app/contents/,
      brave browser.app/contents/, arc.app/contents/, vivaldi.app/contents/, /usr/lib/firefox/,
      /usr/lib/firefox-esr/, /opt/google/chrome/]
    match: [firefox, /opt/google/chrome/chrome --type=utility,
      'C:> C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe --type=utility']
    no_match: [chromedriver, vim firefox]
  - id: chat-applications
    role: non-agent
    names: [chatgpt, perplexity, poe, msty, chatbox, raycast, slack, notion, obsidian, grammarly*]
    paths: [claude.app/contents/, anthropicclaude/, windowsapps/claude_*/, chatgpt.app/contents/,
      windowsapps/microsoft.copilot*/, slack.app/contents/, notion.app/contents/,
      raycast.app/contents/]
    match: [/Applications/Claude.app/Contents/MacOS/Claude, slack]
    no_match: [/Applications/ChatGPT.app/Contents/Resources/codex]
  - id: model-servers
    role: non-agent
    names: [ollama, lm studio, llama-server, local-ai, gpt4all, koboldcpp, open-webui]
    match: [ollama serve]
    no_match: [ollamac]
  - id: network-tools
    role: non-agent
    names: [dig, nslookup, ping, traceroute, mtr, blackbox_exporter]
    match: [dig api.openai.com]
    no_match: [curl https://api.openai.com]
  - id: virtual-machines
    role: forwarder
    names: [com.docker.backend, com.docker.back, com.docker.vpnkit, com.docker.vpnk, vpnkit,
      docker-proxy, gvproxy, slirp4netns, pasta, passt, rootlesskit, limactl, orbstack helper,
      vmmem, vmmemwsl, wslrelay, wslhost, wslservice, qemu-system-*, vboxheadless, virtualboxvm,
      vboxnetnat, vmnet-natd, vmnat, prl_naptd, com.apple.virtualization.virtualmachine]
    match: [com.docker.backend, qemu-system-aarch64]
    no_match: [docker ps]
  - id: vpn-and-proxy-clients
    role: forwarder
    names: [openvpn, openconnect, wireguard-go, tailscaled, warp-svc, cloudflarewarp, cloudflared,
      zsatunnel, zscalertunnel, zstunnel, vpnagentd, vpnagent, pangps, stagentsvc, fortitray,
      squid, tinyproxy, privoxy, cntlm, px, mitmproxy, mitmdump, envoy, linkerd2-proxy, haproxy,
      proxifier, sslocal, ss-local, v2ray, xray, sing-box, clash, mihomo, tor, redsocks]
    match: [tailscaled, 'C:> ZSATunnel.exe']
    no_match: [ssh build-1]
  - id: local-resolvers
    role: forwarder
    names: [systemd-resolved, systemd-resolve, mdnsresponder, dnsmasq, unbound, nscd, named, coredns,
      dnscrypt-proxy, stubby, svchost]
    match: [/usr/lib/systemd/systemd-resolved]
    no_match: [systemd]
  - id: version-control
    role: version-control
    names: [git, git-lfs, git-checkout, git-merge, git-stash, git-rebase, hg, svn, jj, sl, p4, bzr,
      fossil]
    match: [git checkout main, 'C:> "C:\Program Files\Git\cmd\git.exe" pull']
    no_match: [gitleaks detect]
  - id: container-runtimes
    role: container-runtime
    names: [dockerd, containerd, containerd-shim*, crio, conmon, podman, runc, crun, colima, lxd,
      incusd, docker desktop]
    packages: [docker, docker.io, docker-ce, docker-ce-cli, docker-desktop, docker desktop*,
      docker.app, docker-engine, moby-engine, containerd*, podman, podman desktop*, podman-desktop,
      cri-o, colima, orbstack*, rancher desktop*, rancher-desktop, nerdctl, lxd, incus]
    match: [/usr/bin/dockerd -H fd://]
    no_match: [hadolint Dockerfile]
