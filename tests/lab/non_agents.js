// Programs that are no agents, on the providers' own SDKs: node non_agents.js CLIENTS
// Each calls from an address of its own, which is printed with its kind.
'use strict';
const { once } = require('node:events');
const { setTimeout: sleep } = require('node:timers/promises');
const Anthropic = require('@anthropic-ai/sdk');
const OpenAI = require('openai');
const undici = require('undici');
const WebSocket = require('ws');

const FIRST_ADDRESS = 100;
const DURATION_MS = 150_000;

const between = (low, high) => low + Math.random() * (high - low);
const count = (low, high) => Math.floor(between(low, high + 1));
const chance = (share) => Math.random() < share;
const normal = () => Math.sqrt(-2 * Math.log(1 - Math.random())) * Math.cos(2 * Math.PI * Math.random());
const around = (median, spread) => median * Math.exp(spread * normal());
const text = (bytes) => 'some text '.repeat(Math.min(bytes, 400_000) / 10 + 1);
const user = (content, words) => ({ role: 'user', content: `${content} Answer in ${Math.ceil(words)} words.` });

function connect(localAddress) {
  const dispatcher = new undici.Agent({ localAddress, allowH2: chance(0.3), keepAliveTimeout: chance(0.5) ? 4000 : 90_000 });
  const options = { apiKey: 'made-up', fetch: undici.fetch, fetchOptions: { dispatcher } };
  const [openai, anthropic] = [new OpenAI(options), new Anthropic(options)];
  const [vendor, stream] = [count(0, 2), chance(0.5)];
  const create = [
    (messages) => anthropic.messages.create({ model: 'large', max_tokens: 1000, messages, stream }),
    (messages) => openai.chat.completions.create({ model: 'large', messages, stream }),
    (messages) => openai.responses.create({ model: 'large', input: messages, stream }),
  ][vendor];
  return {
    embed: (input) => openai.embeddings.create({ model: 'small', input }),
    async ask(messages) {
      const reply = await create(messages);
      if (stream) for await (const event of reply) void event;
    },
    openSocket: () => new WebSocket('wss://api.openai.com/v1/responses', { localAddress, perMessageDeflate: false }),
    close: () => dispatcher.close(),
  };
}

const deadline = Date.now() + DURATION_MS;
const running = () => Date.now() < deadline;
const pause = (seconds) => sleep(Math.max(0, Math.min(1000 * seconds, deadline - Date.now())));

async function inWorkers(jobs, work) {
  const wait = chance(0.5) ? 0 : between(0.3, 3); // a rate limit
  await Promise.all(Array.from({ length: chance(0.5) ? 1 : count(2, 4) }, async () => {
    while (jobs.length && running()) {
      await work(jobs.shift());
      await pause(wait);
    }
  }));
}

function documents() {
  const [median, spread] = [around(10_000, 0.9), between(0.05, 1)];
  return Array.from({ length: count(12, 40) }, () => around(median, spread));
}

async function batch(api, sizes = documents()) {
  const [preamble, words] = [chance(0.5) ? 0 : between(2000, 30_000), around(30, 0.7)];
  await inWorkers(sizes, (size) => api.ask([user(text(preamble + size), words)]));
}

// The history grows as an agent's does. Only the pauses differ.
async function conversation(api, wait) {
  const history = [{ role: 'user', content: text(chance(0.7) ? between(6000, 60_000) : 300) }];
  for (let turn = 0; turn < 14 && running(); turn++) {
    const words = around(70, 0.7);
    const question = text(chance(0.15) ? around(3000, 1) : around(80, 0.7));
    await api.ask([...history, user(question, words)]);
    history.push({ role: 'user', content: question }, { role: 'assistant', content: text(6 * words) });
    await pause(wait());
  }
}

async function autocomplete(api) {
  let size = around(12_000, 0.6);
  for (let request = 0; request < 60 && running(); request++) {
    size = chance(0.05) ? around(12_000, 0.6) : size + (chance(0.1) ? around(500, 1) : count(-5, 60));
    await api.ask([user(text(size), count(1, 12))]);
    await pause(around(1, 0.9));
  }
}

// A long document once, and then short questions about it that do not resend it.
async function followUps(api) {
  await api.ask([user(text(between(10_000, 80_000)), 60)]);
  const scripted = chance(0.3);
  for (let turn = 0; turn < 12 && running(); turn++) {
    await pause(scripted ? between(0, 2) : 2 + around(10, 0.7));
    await api.ask([user(text(around(150, 0.8)), around(60, 0.6))]);
  }
}

// A person asks about a long document over a WebSocket, which carries only what is new.
async function socketChat(api) {
  const [socket, usual] = [api.openSocket(), between(6, 20)];
  socket.on('message', (event) => socket.emit(JSON.parse(event).type));
  await once(socket, 'open');
  for (let turn = 0; turn < 14 && running(); turn++) {
    const question = text(turn ? around(150, 0.8) : between(10_000, 80_000));
    socket.send(JSON.stringify({ type: 'response.create', input: [user(question, around(60, 0.6))] }));
    await once(socket, 'response.completed');
    await pause(1.5 + around(usual, 0.7));
  }
  socket.close();
}

const chat = (api) => {
  const usual = between(6, 20); // a brisk person, so that the run has enough turns to tell
  return conversation(api, () => 1.5 + around(usual, 0.7));
};
const embeddings = (api) => inWorkers(documents(), (size) => api.embed(Array(count(1, 8)).fill(text(size / 3))));

const KINDS = [
  ['batch', batch], ['chat', chat], ['embeddings', embeddings], ['autocomplete', autocomplete], ['follow-ups', followUps],
  ['batch', batch], ['chat', chat], ['embeddings', embeddings], ['autocomplete', autocomplete], ['follow-ups', followUps],
  ['batch', batch], ['websocket-chat', socketChat],
  ['sorted-batch', (api) => batch(api, documents().sort((a, b) => a - b))],
  ['scripted-chat', (api) => conversation(api, () => 0)],
];

for (let number = 0; number < Number(process.argv[2]); number++) {
  const [kind, behave] = KINDS[number % KINDS.length];
  const address = `198.18.1.${FIRST_ADDRESS + number}`;
  console.log(JSON.stringify({ address, kind }));
  const api = connect(address);
  pause(between(0, 10)).then(() => behave(api)).then(api.close);
}
