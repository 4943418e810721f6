// The providers' APIs, as far as the agents and SDKs need them.
'use strict';
const { newId } = require('./model');

const listedTools = (body) => (body.tools ?? []).flatMap((tool) =>
  tool.functionDeclarations ?? tool.tools?.map((member) => ({ ...member, namespace: tool.name })) ?? tool.function ?? tool);

async function anthropicMessages(body, reply, channel) {
  const usage = { input_tokens: reply.tokens, output_tokens: reply.words.length };
  const message = { id: newId('msg_'), type: 'message', role: 'assistant', model: body.model, content: [], usage };
  if (!body.stream) {
    await reply.whole();
    return channel.json({ ...message, content: [{ type: 'text', text: reply.text }], stop_reason: 'end_turn' });
  }
  const emit = (type, fields) => channel.event({ type, ...fields }, type);
  await reply.think();
  emit('message_start', { message });
  emit('content_block_start', { index: 0, content_block: { type: 'text', text: '' } });
  for await (const text of reply.pieces()) emit('content_block_delta', { index: 0, delta: { type: 'text_delta', text } });
  emit('content_block_stop', { index: 0 });
  if (reply.call) {
    const { name, input } = reply.call;
    emit('content_block_start', { index: 1, content_block: { type: 'tool_use', id: newId('toolu_').slice(0, 30), name, input: {} } });
    emit('content_block_delta', { index: 1, delta: { type: 'input_json_delta', partial_json: JSON.stringify(input) } });
    emit('content_block_stop', { index: 1 });
  }
  emit('message_delta', { delta: { stop_reason: reply.call ? 'tool_use' : 'end_turn' }, usage });
  emit('message_stop');
}

function responseCall({ name, namespace, input }) {
  const common = { name, namespace, call_id: newId('call_').slice(0, 29), status: 'completed' };
  return typeof input === 'string'
    ? { ...common, type: 'custom_tool_call', id: newId('ctc_'), input }
    : { ...common, type: 'function_call', id: newId('fc_'), arguments: JSON.stringify(input) };
}

async function openAiResponses(body, reply, channel) {
  const output = [];
  const usage = { input_tokens: reply.tokens, output_tokens: reply.words.length, total_tokens: reply.tokens + reply.words.length };
  // Like the real service, it repeats the request's instructions and tools.
  const response = { id: newId('resp_'), object: 'response', model: body.model, instructions: body.instructions, tools: body.tools, output };
  const message = { type: 'message', id: newId('msg_'), role: 'assistant', content: [{ type: 'output_text', text: reply.text, annotations: [] }] };
  if (!body.stream) {
    await reply.whole();
    return channel.json({ ...response, status: 'completed', output: [message], usage });
  }
  const emit = (type, fields) => channel.event({ type, ...fields }, type);
  const finish = (item) => emit('response.output_item.done', { output_index: output.push(item) - 1, item });
  emit('response.created', { response });
  if (reply.label.compaction && body.input.some(({ type }) => type === 'compaction_trigger')) {
    await reply.whole();
    finish({ type: 'compaction', encrypted_content: reply.text });
  } else if (reply.words.length) {
    await reply.think();
    emit('response.output_item.added', { output_index: 0, item: { ...message, content: [] } });
    for await (const delta of reply.pieces())
      emit('response.output_text.delta', { item_id: message.id, output_index: 0, content_index: 0, delta });
    finish(message);
  }
  if (reply.call) finish(responseCall(reply.call));
  emit('response.completed', { response: { ...response, status: 'completed', usage } });
}

async function openAiChat(body, reply, channel) {
  const head = { id: newId('chatcmpl-').slice(0, 38), model: body.model, created: Math.floor(Date.now() / 1000) };
  const usage = { prompt_tokens: reply.tokens, completion_tokens: reply.words.length, total_tokens: reply.tokens + reply.words.length };
  if (!body.stream) {
    await reply.whole();
    const choice = { index: 0, message: { role: 'assistant', content: reply.text }, finish_reason: 'stop' };
    return channel.json({ ...head, object: 'chat.completion', choices: [choice], usage });
  }
  const emit = (choice, rest) => channel.event({ ...head, object: 'chat.completion.chunk', choices: [{ index: 0, ...choice }], ...rest });
  await reply.think();
  for await (const content of reply.pieces()) emit({ delta: { role: 'assistant', content } });
  if (reply.call) {
    const call = { name: reply.call.name, arguments: JSON.stringify(reply.call.input) };
    emit({ delta: { tool_calls: [{ index: 0, id: newId('call_').slice(0, 29), type: 'function', function: call }] } });
  }
  emit({ delta: {}, finish_reason: reply.call ? 'tool_calls' : 'stop' }, { usage });
  channel.event('[DONE]');
}

async function openAiEmbeddings(body, reply, channel) {
  await reply.whole();
  const embedding = Buffer.from(Float32Array.from({ length: 256 }, Math.random).buffer).toString('base64');
  channel.json({ object: 'list', data: [body.input].flat().map((_, index) => ({ object: 'embedding', index, embedding })) });
}

async function geminiContent(body, reply, channel, path) {
  const chunk = (part, finishReason) => ({
    candidates: [{ index: 0, content: { role: 'model', parts: [part] }, finishReason }],
    usageMetadata: { promptTokenCount: reply.tokens, candidatesTokenCount: reply.words.length, totalTokenCount: reply.tokens + reply.words.length },
  });
  if (!path.includes(':stream')) {
    await reply.whole();
    // One object answers its questions about which model to use and who speaks next.
    const verdict = { complexity_reasoning: reply.text, complexity_score: 70, reasoning: reply.text, next_speaker: 'user' };
    const wantsJson = body.generationConfig?.responseMimeType === 'application/json';
    return channel.json(chunk({ text: wantsJson ? JSON.stringify(verdict) : reply.text }, 'STOP'));
  }
  await reply.think();
  for await (const text of reply.pieces()) channel.event(chunk({ text }));
  const { name, input } = reply.call ?? {};
  channel.event(chunk(name ? { functionCall: { name, args: input }, thoughtSignature: newId('') } : { text: '.' }, 'STOP'));
}

const countTokens = (body, reply, channel) => channel.json({ input_tokens: reply.tokens, totalTokens: reply.tokens });

module.exports = [
  { path: /\/messages$/, tools: listedTools, answer: anthropicMessages },
  { path: /\/responses$/, tools: (body) => [body, ...[body.input].flat()].flatMap(listedTools), answer: openAiResponses },
  { path: /\/chat\/completions$/, tools: listedTools, answer: openAiChat },
  { path: /\/embeddings$/, answer: openAiEmbeddings },
  { path: /generateContent$/i, tools: listedTools, answer: geminiContent },
  { path: /count_?tokens$/i, answer: countTokens },
];
