# MCP servers. They are listed in a session and in the inventory, and are no risk by themselves.
version: 1
mcp_servers:
  - id: started-servers
    # Of a package, an image, a program or a script.
    names: ["@modelcontextprotocol/server-*", mcp/*, "*/mcp/*", mcp-*, mcp_*, "*/mcp", "*/mcp-*",
      "*-mcp", "*_mcp", "*.mcp", "*-mcp-*", "*_mcp_*", "*-mcp/*", "*-mcp.*", "*_mcp.*", "*mcpserver*",
      "@mcp*/*", "@*mcp/*"]
    except: [test_*, "*_test.*", "*.test.*", "*.spec.*", "*inspector*", create-*, "*.sh", "*.json",
      "*.md", mcp-publisher, mcp-scan, mcp-cli]
    # These are called after a folder near them.
    scripts: [index.js, index.mjs, index.ts, server.js, server.ts, server.py, main.py, main.js, cli.js,
      __main__.py, server]
    run:
      - "* mcp|mcp-server|run-mcp|start-mcp $ !--help|-h"
      - "* mcp serve|server|start|stdio|run $ !--help|-h"
      - docker mcp gateway run
      - "* --mcp|--mcp-server $"
      - fastmcp|mcp run
    # The server is the host that these connect to.
    bridges: [mcp-remote|mcp-proxy|supergateway]
    match:
      - npx -y @modelcontextprotocol/server-filesystem@latest . => @modelcontextprotocol/server-filesystem
      - npm exec @playwright/mcp@latest => @playwright/mcp
      - uvx mcp-server-git --repository . => mcp-server-git
      - uv tool run awslabs.aws-documentation-mcp-server@latest => awslabs.aws-documentation-mcp-server
      - python3 -m mcp_server_time => mcp_server_time
      - "docker run -i --rm -e KEY ghcr.io/github/github-mcp-server:1 => ghcr.io/github/github-mcp-server"
      - docker run -i mcp/postgres => mcp/postgres
      - /usr/local/bin/github-mcp-server stdio => github-mcp-server
      - node /opt/weather-mcp/build/index.js => weather-mcp
      - node /a/node_modules/@upstash/context7-mcp/dist/index.js => @upstash/context7-mcp
      - npx shadcn@latest mcp => shadcn
      - npx -y mcp-remote https://mcp.linear.app/sse?key=a => mcp.linear.app
      - C:> cmd /c npx -y chrome-devtools-mcp@latest => chrome-devtools-mcp
    no_match: [npm install @modelcontextprotocol/sdk, grep -r mcp-server ., cd mcp, mkdir mcp,
      python3 test_mcp_client.py, git checkout mcp, claude mcp list, node scripts/build.js,
      npx @modelcontextprotocol/inspector, docker pull mcp/postgres, pip install mcp]
  - id: remote-servers
    # Here * may stand for dots too. Names are matched fastest while every pattern holds "mcp".
    hosts: [mcp.*, mcp-*, "*.mcp.*", "*-mcp.*", "*-mcp-*", gitmcp.io, server.smithery.ai,
      actions.zapier.com]
    match: [(host) mcp.linear.app, (host) docs.mcp.cloudflare.com, (host) knowledge-mcp.global.api.aws]
    no_match: [(host) linear.app, (host) mcpherson.example, (host) modelcontextprotocol.io]
