# Which agent is probably behind a loop that only the wire shows; see docs/agent-loop.md.
# These were read off the versions that tests/lab pins. A JA4's last part changes most often, so
# each rule also has a pattern without it. The longest pattern wins where two agents fit.
version: 1
fingerprints:
  # It has two HTTP clients, and calls its provider with both, also when it calls no other host.
  - id: claude-code
    agent: claude-code
    ja4: [t13d1713h1_5b57614c22b0_cede769a2fb3, t13d1714h1_5b57614c22b0_76555f7515d5,
          t13d17??h1_5b57614c22b0_*]
    min_request: 20kB
    side_hosts: [api.anthropic.com, downloads.claude.ai]
    side_ja4: [t13d18??h1_5d04281c6031_*]
    match:
      - 51000 api.anthropic.com t13d1713h1_5b57614c22b0_cede769a2fb3
        api.anthropic.com t13d1811h1_5d04281c6031_be631e386201
    no_match:
      - 51000 api.anthropic.com t13d1713h1_5b57614c22b0_cede769a2fb3
      - 9000 api.anthropic.com t13d1713h1_5b57614c22b0_cede769a2fb3
        api.anthropic.com t13d1811h1_5d04281c6031_be631e386201

  - id: codex
    agent: codex
    ja4: [t13d10????_61a7ad8aa9b6_*]
    min_request: 10kB # deflated
    side_hosts: [chatgpt.com, ab.chatgpt.com]
    match:
      - 17000 api.openai.com t13d101000_61a7ad8aa9b6_0d308c48d2a3
        chatgpt.com t13d1011h2_61a7ad8aa9b6_0d308c48d2a3
    no_match: # another Rust program, beside a browser
      - 17000 api.openai.com t13d101000_61a7ad8aa9b6_0d308c48d2a3
        chatgpt.com t13d1516h2_8daaf6152771_02713d6af862

  # Its JA4 is that of whichever Node is installed, so it says nothing.
  - id: gemini-cli
    agent: gemini-cli
    hosts: [generativelanguage.googleapis.com, cloudcode-pa.googleapis.com]
    min_request: 20kB
    side_hosts: [play.googleapis.com]
    match:
      - 41000 generativelanguage.googleapis.com t13d5213h1_b262b3658495_66863fb0a24c
        play.googleapis.com t13d5212h1_b262b3658495_8e6e362c5eac
    no_match:
      - 41000 api.openai.com t13d5213h1_b262b3658495_66863fb0a24c
        play.googleapis.com t13d5212h1_b262b3658495_8e6e362c5eac

  - id: opencode
    agent: opencode
    ja4: [t13d1713h1_5b57614c22b0_7f527383e249, t13d1714h1_5b57614c22b0_b505ce4c9bf3,
          t13d17??h1_5b57614c22b0_*]
    min_request: 20kB
    side_hosts: [models.opencode.ai]
    match: # on a machine that runs Claude Code too
      - 31000 api.anthropic.com t13d1713h1_5b57614c22b0_7f527383e249
        models.opencode.ai t13d1713h1_5b57614c22b0_7f527383e249
        api.anthropic.com t13d1811h1_5d04281c6031_be631e386201
    no_match: # a JA4 that could be either's
      - 31000 api.anthropic.com t13d1715h1_5b57614c22b0_000000000000
        models.opencode.ai t13d1713h1_5b57614c22b0_7f527383e249
        api.anthropic.com t13d1811h1_5d04281c6031_be631e386201

  # It has Node's JA4 too.
  - id: qwen-code
    agent: qwen-code
    min_request: 30kB
    side_hosts: ["*.rum.aliyuncs.com"]
    match:
      - 80000 dashscope-intl.aliyuncs.com t13d5212h1_b262b3658495_8e6e362c5eac
        any.rum.aliyuncs.com t13d521100_b262b3658495_8e6e362c5eac
    no_match:
      - 80000 dashscope-intl.aliyuncs.com t13d5212h1_b262b3658495_8e6e362c5eac
        any.rum.aliyuncs.com t13d1516h2_8daaf6152771_02713d6af862

  - id: github-copilot-cli
    agent: github-copilot-cli
    ja4: [t13d30??h1_1d37bd780c83_*]
    min_request: 30kB
    side_hosts: [api.github.com]
    match:
      - 50000 api.anthropic.com t13d3012h1_1d37bd780c83_8e6e362c5eac
        api.github.com t13d3012h1_1d37bd780c83_8e6e362c5eac
    no_match: # a Node script that uses GitHub
      - 50000 api.anthropic.com t13d5212h1_b262b3658495_8e6e362c5eac
        api.github.com t13d5212h1_b262b3658495_8e6e362c5eac
