# Cleartext POST requests that ask a model for inference; they count as the provider `self-hosted`.
# A path that unrelated applications also use needs its port. Examples are "PATH [PORT]".
version: 1
inference:
  - id: openai-compatible
    paths: ["*/chat/completions", "*/v1/completions", "*/v1/embeddings", "*/v1/responses",
      "/openai/deployments/*/completions", "/openai/deployments/*/embeddings", /openai/responses]
    match: [/v1/chat/completions, /engines/llama.cpp/v1/chat/completions 12434, /v1/responses/]
    no_match: [/v1/models, /v1/orders, /v1/completions/7/cancel]
  - id: anthropic-compatible
    paths: ["*/v1/messages/count_tokens", "*/anthropic/v1/messages"]
    match: [/v1/messages/count_tokens, /api/anthropic/v1/messages]
    no_match: [/v1/messages]
  # Text-message services use this path too.
  - id: anthropic-gateways
    paths: [/v1/messages]
    ports: [1234, 3456, 4000, 8317, 8787, 11434, 12434, 20128]
    match: [/v1/messages 4000]
    no_match: [/v1/messages 80]
  - id: gemini-compatible
    paths: ["*/models/*:generateContent", "*/models/*:streamGenerateContent"]
    match: ["/v1beta/models/gemini-pro:streamGenerateContent"]
    no_match: [/v1beta/models]
  - id: bedrock-compatible
    paths: ["/model/*/converse", "/model/*/converse-stream", "/model/*/invoke-with-response-stream"]
    match: [/model/some.model-v1/converse]
    no_match: [/model/7/update]
  - id: ollama
    paths: [/api/chat, /api/generate, /api/embed, /api/embeddings]
    ports: [11434]
    match: [/api/chat 11434]
    no_match: [/api/chat 3000, /api/pull 11434]
  - id: llama-cpp
    paths: [/completion, /infill]
    ports: [8080]
    match: [/infill 8080]
    no_match: [/completion 80]
  - id: sglang
    paths: [/generate]
    ports: [30000]
    match: [/generate 30000]
    no_match: [/generate 8000]
  - id: text-generation
    paths: [/generate_stream, "/v2/models/*/generate", "/v2/models/*/generate_stream"]
    match: [/generate_stream, /v2/models/llama/generate]
    no_match: [/v2/models/resnet/infer]
  - id: koboldcpp
    paths: [/api/v1/generate, /api/extra/generate/stream]
    ports: [5001]
    match: [/api/v1/generate 5001]
    no_match: [/api/v1/generate 80]
