# Host names of LLM providers, by kind. `api`, `agent` and `gateway` count as LLM use, `chat` goes to
# the inventory, and `site`, `telemetry` and `models` never count. Names under `mixed` also serve
# something else, so they count only for an agent's session. Kinds are model-labelled, and no name
# was resolved or contacted. docs/rules.md has the pattern syntax.
version: 1
providers:
  - id: 01ai
    api: [api.lingyiwanwu.com]
    match: [api.lingyiwanwu.com]
    no_match: [lingyiwanwu.com]
  - id: 302ai
    gateway: [api.302.ai]
    match: [api.302.ai]
    no_match: [302.ai]
  - id: abacus
    gateway: [routellm.abacus.ai]
    match: [routellm.abacus.ai]
    no_match: [abacus.ai]
  - id: abliteration-ai
    api: [api.abliteration.ai]
    match: [api.abliteration.ai]
    no_match: [abliteration.ai]
  - id: ai21
    api: [api.ai21.com]
    match: [api.ai21.com]
    no_match: [ai21.com]
  - id: aihubmix
    gateway: [aihubmix.com]
    mixed: [aihubmix.com]
    match: [aihubmix.com]
    no_match: [myaihubmix.com]
  - id: alibaba
    api: [dashscope-us.aliyuncs.com, dashscope.aliyuncs.com, coding.dashscope.aliyuncs.com,
      coding-intl.dashscope.aliyuncs.com, token-plan.cn-beijing.maas.aliyuncs.com,
      token-plan.ap-southeast-1.maas.aliyuncs.com, dashscope-intl.aliyuncs.com]
    agent: [portal.qwen.ai]
    chat: [chat.qwen.ai]
    match: [dashscope-us.aliyuncs.com]
    no_match: [aliyuncs.com]
  - id: amazon-nova
    api: [api.nova.amazon.com]
    match: [api.nova.amazon.com]
    no_match: [amazon.com]
  - id: amazon-q
    agent: ["q.{region}.amazonaws.com", "codewhisperer.{region}.amazonaws.com"]
    match: [q.eu-west-1.amazonaws.com, codewhisperer.eu-west-1.amazonaws.com]
    no_match: [q.s3.amazonaws.com, sqs.us-east-1.amazonaws.com]
  - id: ambient
    api: [api.ambient.xyz]
    match: [api.ambient.xyz]
    no_match: [ambient.xyz]
  - id: amp
    agent: [ampcode.com]
    mixed: [ampcode.com]
    match: [ampcode.com]
    no_match: [myampcode.com]
  - id: anthropic
    api: [api.anthropic.com, "aws-external-anthropic.{region}.api.aws"]
    agent: [mcp-proxy.anthropic.com, bridge.claudeusercontent.com]
    chat: [claude.ai, "*.claude.ai", "*.claudeusercontent.com"]
    site: [platform.claude.com, claude.com, code.claude.com, anthropic.com, "*.anthropic.com",
      "*.claude.com"]
    telemetry: [downloads.claude.ai, statsig.anthropic.com]
    mixed: [claude.ai, platform.claude.com]
    match: [api.anthropic.com, acme.claude.ai]
    no_match: [api.anthropic.com.evil.example, notanthropic.com]
  - id: anyapi
    gateway: [api.anyapi.ai]
    match: [api.anyapi.ai]
    no_match: [anyapi.ai]
  - id: assemblyai
    gateway: [llm-gateway.assemblyai.com]
    match: [llm-gateway.assemblyai.com]
    no_match: [assemblyai.com]
  - id: augment
    agent: ["*.api.augmentcode.com"]
    match: [acme.api.augmentcode.com]
    no_match: [augmentcode.com]
  - id: auriko
    gateway: [api.auriko.ai]
    match: [api.auriko.ai]
    no_match: [auriko.ai]
  - id: aws-bedrock
    api: ["bedrock-runtime.{region}.amazonaws.com", "bedrock-mantle.{region}.api.aws",
      "bedrock-runtime-fips.{region}.amazonaws.com", "bedrock-agent-runtime.{region}.amazonaws.com",
      "bedrock-agentcore.{region}.amazonaws.com", "*.bedrock-runtime.{region}.vpce.amazonaws.com"]
    site: ["bedrock.{region}.amazonaws.com"]
    match: [bedrock-runtime.eu-west-1.amazonaws.com, bedrock-mantle.eu-west-1.api.aws]
    no_match: [bedrock-runtime.s3.amazonaws.com, bedrock-runtime.s3-us-west-2.amazonaws.com]
  - id: aws-sagemaker
    api: ["runtime.sagemaker.{region}.amazonaws.com"]
    mixed: ["runtime.sagemaker.{region}.amazonaws.com"]
    match: [runtime.sagemaker.eu-west-1.amazonaws.com]
    no_match: [amazonaws.com]
  - id: azure-foundry
    api: ["*.services.ai.azure.com", "*.cognitiveservices.azure.com", "*.inference.ai.azure.com",
      "*.models.ai.azure.com"]
    mixed: ["*.cognitiveservices.azure.com"]
    match: [acme.services.ai.azure.com, acme.cognitiveservices.azure.com]
    no_match: [models.inference.ai.azure.com]
  - id: azure-openai
    api: ["*.openai.azure.com"]
    match: [acme.openai.azure.com]
    no_match: [openai.azure.com, portal.azure.com]
  - id: baidu
    api: [qianfan.baidubce.com]
    chat: [yiyan.baidu.com]
    match: [qianfan.baidubce.com]
    no_match: [baidubce.com]
  - id: bailing
    api: [api.tbox.cn]
    match: [api.tbox.cn]
    no_match: [tbox.cn]
  - id: baseten
    api: [inference.baseten.co]
    match: [inference.baseten.co]
    no_match: [baseten.co]
  - id: berget
    api: [api.berget.ai]
    match: [api.berget.ai]
    no_match: [berget.ai]
  - id: bytedance
    api: [ark.*.volces.com, ark.*.bytepluses.com]
    chat: ["*.doubao.com"]
    match: [ark.us-east5.volces.com, ark.us-east5.bytepluses.com]
    no_match: [volces.com]
  - id: cerebras
    api: [api.cerebras.ai]
    match: [api.cerebras.ai]
    no_match: [cerebras.ai]
  - id: chutes
    api: [llm.chutes.ai]
    match: [llm.chutes.ai]
    no_match: [chutes.ai]
  - id: clarifai
    api: [api.clarifai.com]
    mixed: [api.clarifai.com]
    match: [api.clarifai.com]
    no_match: [clarifai.com]
  - id: claudinio
    api: [api.claudin.io]
    match: [api.claudin.io]
    no_match: [claudin.io]
  - id: cline
    agent: [api.cline.bot]
    telemetry: [data.cline.bot]
    match: [api.cline.bot]
    no_match: [cline.bot]
  - id: cloudferro-sherlock
    api: [api-sherlock.cloudferro.com]
    match: [api-sherlock.cloudferro.com]
    no_match: [cloudferro.com]
  - id: cloudflare
    gateway: [gateway.ai.cloudflare.com]
    match: [gateway.ai.cloudflare.com]
    no_match: [cloudflare.com]
  - id: codebuddy
    agent: ["*.codebuddy.cn"]
    mixed: ["*.codebuddy.cn"]
    match: [acme.codebuddy.cn]
    no_match: [mycodebuddy.cn]
  - id: codebuff
    agent: [www.codebuff.com]
    mixed: [www.codebuff.com]
    match: [www.codebuff.com]
    no_match: [codebuff.com]
  - id: cohere
    api: [api.cohere.com, api.cohere.ai]
    match: [api.cohere.com]
    no_match: [cohere.com]
  - id: cometapi
    gateway: [api.cometapi.com]
    match: [api.cometapi.com]
    no_match: [cometapi.com]
  - id: continue
    agent: [api.continue.dev]
    match: [api.continue.dev]
    no_match: [continue.dev]
  - id: cortecs
    gateway: [api.cortecs.ai]
    match: [api.cortecs.ai]
    no_match: [cortecs.ai]
  - id: crof
    api: [crof.ai]
    mixed: [crof.ai]
    match: [crof.ai]
    no_match: [mycrof.ai]
  - id: crush
    agent: [hyper.charm.land]
    telemetry: [catwalk.charm.land, data.charm.land]
    match: [hyper.charm.land]
    no_match: [charm.land]
  - id: crusoe
    api: [managed-inference-api-proxy.crusoecloud.com]
    match: [managed-inference-api-proxy.crusoecloud.com]
    no_match: [crusoecloud.com]
  - id: cursor
    agent: [api5.cursor.sh, "*.api5.cursor.sh", api2.cursor.sh, api3.cursor.sh, api4.cursor.sh,
      "*.gcpp.cursor.sh", repo42.cursor.sh, "*.cursor.sh", "*.cursorvm.com"]
    site: [authenticate.cursor.sh, authenticator.cursor.sh, authentication.cursor.sh,
      prod.authentication.cursor.sh, adminportal42.cursor.sh, cursor.com, "*.cursor.com"]
    telemetry: [marketplace.cursorapi.com, cursor-cdn.com, downloads.cursor.com]
    match: [api5.cursor.sh, acme.api5.cursor.sh]
    no_match: [precursor.sh]
  - id: deepinfra
    api: [api.deepinfra.com]
    match: [api.deepinfra.com]
    no_match: [deepinfra.com]
  - id: deepseek
    api: [api.deepseek.com]
    chat: [chat.deepseek.com]
    site: [deepseek.com, "*.deepseek.com"]
    match: [api.deepseek.com, acme.deepseek.com]
    no_match: [mydeepseek.com]
  - id: devin
    api: [api.cognition.ai]
    agent: [api.devin.ai]
    chat: [app.devin.ai]
    match: [api.cognition.ai]
    no_match: [cognition.ai]
  - id: digitalocean
    api: [inference.do-ai.run]
    match: [inference.do-ai.run]
    no_match: [do-ai.run]
  - id: dinference
    api: [api.dinference.com]
    match: [api.dinference.com]
    no_match: [dinference.com]
  - id: drun
    api: [chat.d.run]
    mixed: [chat.d.run]
    match: [chat.d.run]
    no_match: [d.run]
  - id: duckduckgo
    chat: [duck.ai]
    match: [duck.ai]
    no_match: [myduck.ai]
  - id: evroc
    api: [models.think.evroc.com]
    match: [models.think.evroc.com]
    no_match: [evroc.com]
  - id: factory
    agent: [api.factory.ai]
    chat: [app.factory.ai]
    match: [api.factory.ai]
    no_match: [factory.ai]
  - id: fastrouter
    gateway: [go.fastrouter.ai]
    match: [go.fastrouter.ai]
    no_match: [fastrouter.ai]
  - id: featherless
    api: [api.featherless.ai]
    match: [api.featherless.ai]
    no_match: [featherless.ai]
  - id: fireworks
    api: [api.fireworks.ai]
    match: [api.fireworks.ai]
    no_match: [fireworks.ai]
  - id: freemodel
    gateway: [cc.freemodel.dev]
    match: [cc.freemodel.dev]
    no_match: [freemodel.dev]
  - id: friendli
    api: [api.friendli.ai]
    match: [api.friendli.ai]
    no_match: [friendli.ai]
  - id: frogbot
    gateway: [app.frogbot.ai]
    mixed: [app.frogbot.ai]
    match: [app.frogbot.ai]
    no_match: [frogbot.ai]
  - id: github-copilot
    agent: [api.githubcopilot.com, "*.githubcopilot.com", "*.individual.githubcopilot.com",
      "*.business.githubcopilot.com", "*.enterprise.githubcopilot.com",
      copilot-proxy.githubusercontent.com, origin-tracker.githubusercontent.com,
      copilot-api.*.ghe.com]
    telemetry: [copilot-telemetry.githubusercontent.com, telemetry.enterprise.githubcopilot.com,
      telemetry.individual.githubcopilot.com, telemetry.business.githubcopilot.com]
    mixed: [api.githubcopilot.com]
    match: [api.githubcopilot.com, acme.githubcopilot.com]
    no_match: [raw.githubusercontent.com, github.com]
  - id: github-models
    api: [models.inference.ai.azure.com, models.github.ai]
    match: [models.inference.ai.azure.com]
    no_match: [azure.com]
  - id: gmicloud
    api: [api.gmi-serving.com]
    match: [api.gmi-serving.com]
    no_match: [gmi-serving.com]
  - id: google-antigravity
    agent: [daily-cloudcode-pa.googleapis.com, daily-cloudcode-pa.sandbox.googleapis.com,
      antigravity-pa.googleapis.com, antigravity.googleapis.com]
    site: [antigravity.google]
    telemetry: [antigravity-unleash.goog]
    match: [daily-cloudcode-pa.googleapis.com]
    no_match: [googleapis.com]
  - id: google-code-assist
    agent: [cloudcode-pa.googleapis.com, cloudaicompanion.googleapis.com]
    mixed: [cloudaicompanion.googleapis.com]
    match: [cloudcode-pa.googleapis.com]
    no_match: [googleapis.com]
  - id: google-gemini
    api: [generativelanguage.googleapis.com]
    chat: [gemini.google.com, aistudio.google.com, notebooklm.google.com,
      alkalimakersuite-pa.clients6.google.com]
    site: [ai.google.dev, deepmind.google]
    match: [generativelanguage.googleapis.com]
    no_match: [www.googleapis.com, www.google.com]
  - id: google-jules
    chat: [jules.google.com]
    match: [jules.google.com]
    no_match: [google.com]
  - id: google-vertex
    api: [aiplatform.googleapis.com, "*-aiplatform.googleapis.com", aiplatform.*.rep.googleapis.com]
    mixed: [aiplatform.googleapis.com, "*-aiplatform.googleapis.com",
      aiplatform.*.rep.googleapis.com]
    match: [aiplatform.googleapis.com, us-east5-aiplatform.googleapis.com]
    no_match: [a.b-aiplatform.googleapis.com, compute.googleapis.com]
  - id: gpt4all
    models: [gpt4all.io]
    mixed: [gpt4all.io]
    match: [gpt4all.io]
    no_match: [mygpt4all.io]
  - id: groq
    api: [api.groq.com]
    site: [groq.com, "*.groq.com"]
    match: [api.groq.com, acme.groq.com]
    no_match: [mygroq.com]
  - id: helicone
    gateway: [ai-gateway.helicone.ai]
    match: [ai-gateway.helicone.ai]
    no_match: [helicone.ai]
  - id: hpc-ai
    api: [api.hpc-ai.com]
    match: [api.hpc-ai.com]
    no_match: [hpc-ai.com]
  - id: huggingface
    api: [api-inference.huggingface.co, "*.endpoints.huggingface.cloud"]
    gateway: [router.huggingface.co]
    models: [huggingface.co, hf.co, "*.hf.co"]
    mixed: ["*.endpoints.huggingface.cloud", huggingface.co, hf.co, "*.hf.co"]
    match: [api-inference.huggingface.co, acme.endpoints.huggingface.cloud]
    no_match: [myhuggingface.co]
  - id: hyperbolic
    api: [api.hyperbolic.xyz]
    match: [api.hyperbolic.xyz]
    no_match: [hyperbolic.xyz]
  - id: iflowcn
    api: [apis.iflow.cn]
    match: [apis.iflow.cn]
    no_match: [iflow.cn]
  - id: inception
    api: [api.inceptionlabs.ai]
    match: [api.inceptionlabs.ai]
    no_match: [inceptionlabs.ai]
  - id: inceptron
    api: [api.inceptron.io]
    match: [api.inceptron.io]
    no_match: [inceptron.io]
  - id: inference
    api: [inference.net, api.inference.net]
    mixed: [inference.net]
    match: [inference.net]
    no_match: [myinference.net]
  - id: io-net
    api: [api.intelligence.io.solutions]
    match: [api.intelligence.io.solutions]
    no_match: [io.solutions]
  - id: jetbrains-ai
    agent: ["*.jetbrains.ai", "*.grazie.ai", "*.grazie.aws.intellij.net"]
    mixed: ["*.jetbrains.ai", "*.grazie.ai", "*.grazie.aws.intellij.net"]
    match: [acme.jetbrains.ai, acme.grazie.ai]
    no_match: [myjetbrains.ai]
  - id: jiekou
    gateway: [api.jiekou.ai]
    match: [api.jiekou.ai]
    no_match: [jiekou.ai]
  - id: jina
    api: [api.jina.ai]
    match: [api.jina.ai]
    no_match: [jina.ai]
  - id: kilo
    agent: [api.kilo.ai]
    match: [api.kilo.ai]
    no_match: [kilo.ai]
  - id: kiro
    agent: [runtime.*.kiro.dev]
    site: [kiro.dev, "*.kiro.dev"]
    telemetry: [management.*.kiro.dev, telemetry.*.kiro.dev]
    match: [runtime.us-east5.kiro.dev, management.us-east5.kiro.dev]
    no_match: [mykiro.dev]
  - id: kuae
    api: [coding-plan-endpoint.kuaecloud.net]
    match: [coding-plan-endpoint.kuaecloud.net]
    no_match: [kuaecloud.net]
  - id: lilac
    api: [api.getlilac.com]
    match: [api.getlilac.com]
    no_match: [getlilac.com]
  - id: llmgateway
    gateway: [api.llmgateway.io]
    match: [api.llmgateway.io]
    no_match: [llmgateway.io]
  - id: llmtr
    gateway: [llmtr.com]
    mixed: [llmtr.com]
    match: [llmtr.com]
    no_match: [myllmtr.com]
  - id: lmstudio
    site: [lmstudio.ai, "*.lmstudio.ai"]
    match: [lmstudio.ai, acme.lmstudio.ai]
    no_match: [mylmstudio.ai]
  - id: lucidquery
    api: [api.lucidquery.com]
    match: [api.lucidquery.com]
    no_match: [lucidquery.com]
  - id: manus
    chat: [manus.im]
    match: [manus.im]
    no_match: [mymanus.im]
  - id: meganova
    api: [api.meganova.ai]
    match: [api.meganova.ai]
    no_match: [meganova.ai]
  - id: meta
    api: [api.meta.ai, api.llama.com]
    chat: [meta.ai, www.meta.ai]
    match: [api.meta.ai]
    no_match: [mymeta.ai]
  - id: microsoft-copilot
    chat: [copilot.microsoft.com, copilot.cloud.microsoft]
    match: [copilot.microsoft.com]
    no_match: [microsoft.com]
  - id: minimax
    api: [api.minimaxi.com, api.minimax.io]
    match: [api.minimaxi.com]
    no_match: [minimaxi.com]
  - id: mistral
    api: [api.mistral.ai, codestral.mistral.ai]
    chat: [chat.mistral.ai]
    site: [mistral.ai, "*.mistral.ai"]
    match: [api.mistral.ai, acme.mistral.ai]
    no_match: [mymistral.ai]
  - id: mixlayer
    api: [models.mixlayer.ai]
    match: [models.mixlayer.ai]
    no_match: [mixlayer.ai]
  - id: moark
    api: [moark.com]
    mixed: [moark.com]
    match: [moark.com]
    no_match: [mymoark.com]
  - id: modelscope
    api: [api-inference.modelscope.cn]
    models: [modelscope.cn, www.modelscope.cn]
    mixed: [modelscope.cn, www.modelscope.cn]
    match: [api-inference.modelscope.cn]
    no_match: [mymodelscope.cn]
  - id: moonshot
    api: [api.moonshot.cn, api.moonshot.ai]
    agent: [api.kimi.com]
    chat: [www.kimi.com]
    match: [api.moonshot.cn]
    no_match: [moonshot.cn]
  - id: morph
    api: [api.morphllm.com]
    match: [api.morphllm.com]
    no_match: [morphllm.com]
  - id: nano-gpt
    gateway: [nano-gpt.com]
    mixed: [nano-gpt.com]
    match: [nano-gpt.com]
    no_match: [mynano-gpt.com]
  - id: nearai
    api: [cloud-api.near.ai]
    match: [cloud-api.near.ai]
    no_match: [near.ai]
  - id: nebius
    api: [api.tokenfactory.nebius.com, api.studio.nebius.ai]
    match: [api.tokenfactory.nebius.com]
    no_match: [nebius.com]
  - id: neuralwatt
    api: [api.neuralwatt.com]
    match: [api.neuralwatt.com]
    no_match: [neuralwatt.com]
  - id: nous
    api: [inference-api.nousresearch.com]
    match: [inference-api.nousresearch.com]
    no_match: [nousresearch.com]
  - id: novita
    api: [api.novita.ai]
    match: [api.novita.ai]
    no_match: [novita.ai]
  - id: nscale
    api: [inference.api.nscale.com]
    match: [inference.api.nscale.com]
    no_match: [nscale.com]
  - id: nvidia
    api: [integrate.api.nvidia.com]
    match: [integrate.api.nvidia.com]
    no_match: [nvidia.com]
  - id: ollama
    api: [ollama.com]
    models: [registry.ollama.ai]
    mixed: [ollama.com]
    match: [ollama.com]
    no_match: [myollama.com]
  - id: openai
    api: [api.openai.com, "*.api.openai.com"]
    chat: [chatgpt.com, "*.chatgpt.com", "*.oaiusercontent.com", chat.openai.com]
    site: [auth.openai.com, openai.com, "*.openai.com", "*.oaistatic.com"]
    telemetry: [ab.chatgpt.com, "*.oaistatsig.com"]
    mixed: [chatgpt.com, auth.openai.com]
    match: [api.openai.com, acme.api.openai.com]
    no_match: [api.openai.com.evil.example, myopenai.com]
  - id: opencode
    agent: [opencode.ai]
    site: [models.dev]
    mixed: [opencode.ai, models.dev]
    match: [opencode.ai]
    no_match: [myopencode.ai]
  - id: openhands
    agent: [llm-proxy.app.all-hands.dev, app.all-hands.dev]
    mixed: [app.all-hands.dev]
    match: [llm-proxy.app.all-hands.dev]
    no_match: [all-hands.dev]
  - id: openrouter
    gateway: [openrouter.ai]
    mixed: [openrouter.ai]
    match: [openrouter.ai]
    no_match: [myopenrouter.ai]
  - id: oracle
    api: [inference.generativeai.*.oci.oraclecloud.com]
    match: [inference.generativeai.us-east5.oci.oraclecloud.com]
    no_match: [oraclecloud.com]
  - id: orcarouter
    gateway: [api.orcarouter.ai]
    match: [api.orcarouter.ai]
    no_match: [orcarouter.ai]
  - id: ovhcloud
    api: [oai.endpoints.kepler.ai.cloud.ovh.net]
    match: [oai.endpoints.kepler.ai.cloud.ovh.net]
    no_match: [ovh.net]
  - id: parasail
    api: [api.parasail.io]
    match: [api.parasail.io]
    no_match: [parasail.io]
  - id: perplexity
    api: [api.perplexity.ai]
    chat: [perplexity.ai, www.perplexity.ai]
    match: [api.perplexity.ai]
    no_match: [myperplexity.ai]
  - id: poe
    gateway: [api.poe.com]
    chat: [poe.com]
    match: [api.poe.com]
    no_match: [mypoe.com]
  - id: poolside
    api: [inference.poolside.ai]
    match: [inference.poolside.ai]
    no_match: [poolside.ai]
  - id: portkey
    gateway: [api.portkey.ai]
    match: [api.portkey.ai]
    no_match: [portkey.ai]
  - id: predibase
    api: [serving.app.predibase.com]
    match: [serving.app.predibase.com]
    no_match: [predibase.com]
  - id: publicai
    api: [api.publicai.co]
    match: [api.publicai.co]
    no_match: [publicai.co]
  - id: qihang-ai
    gateway: [api.qhaigc.net]
    match: [api.qhaigc.net]
    no_match: [qhaigc.net]
  - id: qiniu-ai
    gateway: [api.qnaigc.com]
    match: [api.qnaigc.com]
    no_match: [qnaigc.com]
  - id: qoder
    agent: ["*.qoder.sh"]
    site: [qoder.com]
    match: [acme.qoder.sh]
    no_match: [myqoder.sh]
  - id: regolo-ai
    api: [api.regolo.ai]
    match: [api.regolo.ai]
    no_match: [regolo.ai]
  - id: reka
    api: [api.reka.ai]
    match: [api.reka.ai]
    no_match: [reka.ai]
  - id: replicate
    api: [api.replicate.com]
    mixed: [api.replicate.com]
    match: [api.replicate.com]
    no_match: [replicate.com]
  - id: requesty
    gateway: [router.requesty.ai]
    match: [router.requesty.ai]
    no_match: [requesty.ai]
  - id: roo-code
    agent: [api.roocode.com]
    match: [api.roocode.com]
    no_match: [roocode.com]
  - id: routing-run
    gateway: [ai.routing.sh]
    match: [ai.routing.sh]
    no_match: [routing.sh]
  - id: sakana
    api: [api.sakana.ai]
    match: [api.sakana.ai]
    no_match: [sakana.ai]
  - id: sambanova
    api: [api.sambanova.ai]
    match: [api.sambanova.ai]
    no_match: [sambanova.ai]
  - id: sarvam
    api: [api.sarvam.ai]
    match: [api.sarvam.ai]
    no_match: [sarvam.ai]
  - id: scaleway
    api: [api.scaleway.ai]
    match: [api.scaleway.ai]
    no_match: [scaleway.ai]
  - id: siliconflow
    api: [api.siliconflow.cn, api.siliconflow.com]
    match: [api.siliconflow.cn]
    no_match: [siliconflow.cn]
  - id: sourcegraph-cody
    agent: [cody-gateway.sourcegraph.com]
    match: [cody-gateway.sourcegraph.com]
    no_match: [sourcegraph.com]
  - id: stackit
    api: [api.openai-compat.model-serving.eu01.onstackit.cloud]
    match: [api.openai-compat.model-serving.eu01.onstackit.cloud]
    no_match: [onstackit.cloud]
  - id: stepfun
    api: [api.stepfun.ai, api.stepfun.com]
    match: [api.stepfun.ai]
    no_match: [stepfun.ai]
  - id: subconscious
    api: [api.subconscious.dev]
    match: [api.subconscious.dev]
    no_match: [subconscious.dev]
  - id: submodel
    api: [llm.submodel.ai]
    match: [llm.submodel.ai]
    no_match: [submodel.ai]
  - id: synthetic
    api: [api.synthetic.new]
    match: [api.synthetic.new]
    no_match: [synthetic.new]
  - id: t3
    chat: [t3.chat]
    match: [t3.chat]
    no_match: [myt3.chat]
  - id: tabnine
    agent: [api.tabnine.com]
    match: [api.tabnine.com]
    no_match: [tabnine.com]
  - id: tencent
    api: [hunyuan.tencentcloudapi.com, api.lkeap.cloud.tencent.com, tokenhub.tencentmaas.com]
    chat: [yuanbao.tencent.com]
    match: [hunyuan.tencentcloudapi.com]
    no_match: [tencentcloudapi.com]
  - id: the-grid-ai
    api: [api.thegrid.ai]
    match: [api.thegrid.ai]
    no_match: [thegrid.ai]
  - id: tinfoil
    api: [inference.tinfoil.sh]
    match: [inference.tinfoil.sh]
    no_match: [tinfoil.sh]
  - id: together
    api: [api.together.ai, api.together.xyz]
    match: [api.together.ai]
    no_match: [together.ai]
  - id: trae
    agent: ["*.trae.ai", "*.mchost.guru"]
    mixed: ["*.trae.ai", "*.mchost.guru"]
    match: [acme.trae.ai, acme.mchost.guru]
    no_match: [mytrae.ai]
  - id: umans
    api: [api.code.umans.ai]
    match: [api.code.umans.ai]
    no_match: [umans.ai]
  - id: upstage
    api: [api.upstage.ai]
    match: [api.upstage.ai]
    no_match: [upstage.ai]
  - id: venice
    api: [api.venice.ai]
    match: [api.venice.ai]
    no_match: [venice.ai]
  - id: vercel
    api: [api.v0.dev]
    gateway: [ai-gateway.vercel.sh]
    match: [api.v0.dev]
    no_match: [v0.dev]
  - id: vivgrid
    api: [api.vivgrid.com]
    match: [api.vivgrid.com]
    no_match: [vivgrid.com]
  - id: voyage
    api: [api.voyageai.com]
    match: [api.voyageai.com]
    no_match: [voyageai.com]
  - id: vultr
    api: [api.vultrinference.com]
    match: [api.vultrinference.com]
    no_match: [vultrinference.com]
  - id: wafer.ai
    api: [pass.wafer.ai]
    match: [pass.wafer.ai]
    no_match: [wafer.ai]
  - id: wandb
    api: [api.inference.wandb.ai]
    match: [api.inference.wandb.ai]
    no_match: [wandb.ai]
  - id: warp
    agent: [app.warp.dev]
    mixed: [app.warp.dev]
    match: [app.warp.dev]
    no_match: [warp.dev]
  - id: windsurf
    agent: ["*.codeium.com", server.codeium.com, inference.codeium.com,
      server.self-serve.windsurf.com]
    site: [windsurf.com, "*.windsurf.com", codeium.com, www.codeium.com, docs.codeium.com]
    telemetry: ["*.codeiumdata.com", unleash.codeium.com]
    match: [acme.codeium.com, acme.codeiumdata.com]
    no_match: [mycodeium.com]
  - id: xai
    api: [api.x.ai]
    agent: [cli-chat-proxy.grok.com]
    chat: [grok.com]
    site: [x.ai, "*.x.ai"]
    match: [api.x.ai, acme.x.ai]
    no_match: [max.ai]
  - id: xiaomi
    api: [token-plan-ams.xiaomimimo.com, token-plan-cn.xiaomimimo.com,
      token-plan-sgp.xiaomimimo.com, api.xiaomimimo.com]
    match: [token-plan-ams.xiaomimimo.com]
    no_match: [xiaomimimo.com]
  - id: xpersona
    api: [www.xpersona.co]
    mixed: [www.xpersona.co]
    match: [www.xpersona.co]
    no_match: [xpersona.co]
  - id: zai
    api: [api.z.ai, open.bigmodel.cn]
    chat: [chat.z.ai]
    mixed: [open.bigmodel.cn]
    match: [api.z.ai]
    no_match: [z.ai]
  - id: zed
    agent: [cloud.zed.dev]
    mixed: [cloud.zed.dev]
    match: [cloud.zed.dev]
    no_match: [zed.dev]
  - id: zeldoc
    api: [api.zeldoc.ai]
    match: [api.zeldoc.ai]
    no_match: [zeldoc.ai]
  - id: zenmux
    gateway: [zenmux.ai]
    mixed: [zenmux.ai]
    match: [zenmux.ai]
    no_match: [myzenmux.ai]
  # General infrastructure that agents also use. It is never evidence.
  - id: shared
    shared: true
    site: [api.cloudflare.com, "*.snowflakecomputing.com", "*.cloud.databricks.com",
      "*.azuredatabricks.net", storage.googleapis.com, raw.githubusercontent.com, api.github.com,
      host.livekit.cloud, turn.livekit.cloud, "*.hf.space", api.modal.com]
    telemetry: [http-intake.logs.us5.datadoghq.com, browser-intake-us5-datadoghq.com, sentry.io,
      statsig.com, play.googleapis.com, us.i.posthog.com, default.exp-tas.com, collector.github.com,
      client-telemetry.us-east-1.amazonaws.com]
    match: [api.cloudflare.com, acme.snowflakecomputing.com]
    no_match: [api.openai.com]
