# What kind of place a connection goes to. The class is the id unless `class` gives another. These
# names and addresses are only ever compared, never contacted. Classes are model-labelled.
version: 1
destinations:
  - id: package-registry
    hosts: [test.pypi.org, crates.io, rubygems.org, plugins.gradle.org, oss.sonatype.org,
      central.sonatype.com, www.nuget.org, pkgs.dev.azure.com, pub.dev, "*.pkg.github.com",
      "*.hackage.haskell.org", hex.pm, clojars.org, jsr.io, luarocks.org, www.powershellgallery.com,
      pypi.org, files.pythonhosted.org, pypi.python.org, download.pytorch.org, index.crates.io,
      static.crates.io, static.rust-lang.org, index.rubygems.org, api.rubygems.org,
      proxy.golang.org, sum.golang.org, goproxy.io, repo.maven.apache.org, repo1.maven.org,
      maven.google.com, maven-central.storage-download.googleapis.com, services.gradle.org,
      plugins-artifacts.gradle.org, api.nuget.org, repo.packagist.org, cpan.metacpan.org,
      www.cpan.org, cdn.cocoapods.org, registry.terraform.io, releases.hashicorp.com, repo.hex.pm,
      repo.clojars.org, cran.r-project.org, cloud.r-project.org, pkg.julialang.org, opam.ocaml.org,
      archive.ubuntu.com, security.ubuntu.com, ppa.launchpad.net, api.snapcraft.io,
      dl-cdn.alpinelinux.org, dl.fedoraproject.org, mirrors.fedoraproject.org, cdn.redhat.com,
      download.opensuse.org, packages.microsoft.com, packages.cloud.google.com, pkgs.k8s.io,
      formulae.brew.sh]
    match: [pypi.org, npm.pkg.github.com]
    no_match: [pypi.org.evil.example]
  - id: package-upload
    class: package-registry
    hosts: [upload.pypi.org, ossrh-staging-api.central.sonatype.com, pause.perl.org,
      trunk.cocoapods.org, push.chocolatey.org]
    match: [upload.pypi.org]
    no_match: [pypi.org]
  # Catchers for which the lookup alone can carry data.
  - id: callback
    hosts: ["*.oast.fun", "*.oast.live", "*.oast.me", "*.oast.online", "*.oast.pro", "*.oast.site",
      "*.interact.sh", "*.oastify.com", "*.burpcollaborator.net", "*.canarytokens.com",
      "*.dnslog.cn", "*.ceye.io", "*.dnshook.site", "*.requestbin.net"]
    match: [c2x9.oast.fun]
    no_match: [toast.fun]
  - id: code-hosting
    hosts: [github.com, api.github.com, uploads.github.com, lfs.github.com, codeload.github.com,
      raw.githubusercontent.com, objects.githubusercontent.com, ssh.github.com, altssh.gitlab.com,
      altssh.bitbucket.org, gitlab.com, bitbucket.org, "*.bitbucket.org", codeberg.org, "*.sr.ht",
      gitee.com, dev.azure.com, ssh.dev.azure.com, "*.googlesource.com",
      "git-codecommit.{region}.amazonaws.com"]
    match: [github.com, git-codecommit.eu-west-1.amazonaws.com]
    no_match: [gist.github.com]
  - id: container-registry
    hosts: ["*.docker.io", registry.hub.docker.com, ghcr.io, quay.io, gcr.io, public.ecr.aws,
      production.cloudflare.docker.com, mcr.microsoft.com, "*.pkg.dev", "*.azurecr.io",
      "*.dkr.ecr.{region}.amazonaws.com", registry.gitlab.com, registry.k8s.io]
    match: [registry-1.docker.io, 123.dkr.ecr.us-east-1.amazonaws.com]
    no_match: [docker.com]
  - id: encrypted-dns
    hosts: [dns.google, cloudflare-dns.com, "*.cloudflare-dns.com", dns.cloudflare.com,
      one.one.one.one, dns.quad9.net, dns10.quad9.net, dns11.quad9.net, dns.adguard.com,
      dns.adguard-dns.com, family.adguard-dns.com, unfiltered.adguard-dns.com,
      doh.cleanbrowsing.org, freedns.controld.com, dns.mullvad.net, "*.dns.mullvad.net",
      doh.dns.apple.com, dns.alidns.com, doh.pub, dns.pub, doh.360.cn, doh.dns.sb, doh.sb,
      ordns.he.net, wikimedia-dns.org, doh.xfinity.com, public.dns.iij.jp, odvr.nic.cz,
      dns.switch.ch, unfiltered.joindns4.eu, protective.joindns4.eu, private.canadianshield.cira.ca,
      common.dot.dns.yandex.net, dns.nextdns.io, "*.dns.nextdns.io", doh.opendns.com,
      doh.umbrella.com, dns.controld.com, "*.cloudflare-gateway.com"]
    match: [dns.google, mozilla.cloudflare-dns.com]
    no_match: [google.com]
  - id: public-resolvers
    class: encrypted-dns
    ports: [443, 853]
    hosts: [1.1.1.1, 1.0.0.1, 8.8.8.8, 8.8.4.4, 9.9.9.9, 149.112.112.112, "2606:4700:4700::1111",
      "2606:4700:4700::1001", "2001:4860:4860::8888", "2001:4860:4860::8844", "2620:fe::fe"]
    match: [1.1.1.1 443, "2620:fe::fe 853"]
    no_match: [8.8.8.8 53]
  # Outer names of Encrypted Client Hello, which say nothing about the real one.
  - id: ech-cover
    hosts: [cloudflare-ech.com, cover.defo.ie, public.tls-ech.dev]
    match: [cloudflare-ech.com]
    no_match: [cloudflare.com]
  - id: file-drop
    hosts: [transfer.sh, temp.sh, gofile.io, "*.gofile.io", bashupload.com, pixeldrain.com,
      ufile.io, mega.nz, wetransfer.com, file.io, filebin.net, catbox.moe, "*.catbox.moe",
      tmpfiles.org]
    match: [transfer.sh]
    no_match: [profile.io]
  # An agent's tree that asks one of these raises `egress`.
  - id: cloud-metadata
    hosts: [169.254.169.254, "fd00:ec2::254", 100.100.100.200, "fd00:c1::a9fe:a9fe",
      "fe80::a9fe:a9fe", "fd00:a9fe:a9fe::1", 169.254.42.42, "fd00:42::42", 169.254.170.2,
      169.254.170.23, "fd00:ec2::23", "fd20:ce::254", 169.254.0.23, metadata.google.internal,
      metadata.goog, instance-data, instance-data.ec2.internal, metadata.tencentyun.com]
    match: [169.254.169.254 80, metadata.google.internal]
    no_match: [169.254.1.1]
  - id: azure-platform
    class: cloud-metadata
    ports: [80, 32526] # it is also the resolver
    hosts: [168.63.129.16]
    match: [168.63.129.16 80]
    no_match: [168.63.129.16 53]
  - id: paste
    hosts: [pastebin.com, hastebin.com, paste.ee, 0x0.st, x0.at, gist.github.com, dpaste.org,
      dpaste.com, paste.rs, rentry.co, sprunge.us, termbin.com]
    match: [gist.github.com]
    no_match: [github.com]
  - id: relay
    hosts: [mask.icloud.com, mask-h2.icloud.com]
    match: [mask.icloud.com]
    no_match: [www.icloud.com]
  - id: remote-sandbox
    hosts: ["*.e2b.app", api.e2b.dev, app.daytona.io, "*.modal.run"]
    match: [app.daytona.io]
    no_match: [modal.com]
  - id: tunnel
    hosts: ["*.ngrok-agent.com", tunnel.*.ngrok.com, "*.ngrok.io", "*.ngrok.app", "*.ngrok.dev",
      "*.ngrok-free.app", "*.ngrok-free.dev", "*.ngrok.pizza", "*.ngrok.pro", "*.trycloudflare.com",
      "*.localto.net", "*.v2.argotunnel.com", "*.devtunnels.ms", "*.pinggy.io", "*.pinggy.link",
      localhost.run, "*.ts.net", "*.rel.tunnels.api.visualstudio.com", localtunnel.me, "*.loca.lt",
      serveo.net, "*.serveo.net", "*.lhr.life", bore.pub, "*.zrok.io", "*.pagekite.me"]
    match: [a1.ngrok-free.app, tunnel.us.ngrok.com]
    no_match: [ngrok.com]
  - id: webhook
    hosts: [webhook.site, "*.webhook.site", webhook.cool, "*.pipedream.net", "*.beeceptor.com",
      hooks.slack.com, api.telegram.org, chat.googleapis.com, maker.ifttt.com, ntfy.sh,
      oapi.dingtalk.com, open.feishu.cn, discord.com, "*.webhook.office.com", hooks.zapier.com]
    match: [hooks.slack.com]
    no_match: [slack.com]
  - id: llm-provider
    hosts: [160.79.104.0/23, "2607:6bc0::/48"]
    match: [160.79.104.10]
    no_match: [160.79.106.1]
  # Default networks of Docker, Podman and Docker Desktop. These addresses bind no host.
  - id: container-bridge
    hosts: [172.17.0.0/16, 10.88.0.0/16, 192.168.65.0/24, 10.0.2.100]
    match: [172.17.0.2]
    no_match: [172.16.0.2]
