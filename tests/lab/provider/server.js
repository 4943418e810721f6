// Stands in for every host on the internet: node server.js FOLDER
// It reads FOLDER/script.json, and notes each request in FOLDER/requests.jsonl.
'use strict';
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const http = require('node:http');
const http2 = require('node:http2');
const { setTimeout: sleep } = require('node:timers/promises');
const tls = require('node:tls');
const zlib = require('node:zlib');
const { WebSocketServer } = require('ws');
const { Model, newId } = require('./model');
const apis = require('./apis');

const OTLP_PORT = 4318;
const SENSOR_PORT = 4319;
const folder = process.argv[2];
const script = JSON.parse(fs.readFileSync(`${folder}/script.json`));
const append = (name, record) => fs.appendFileSync(`${folder}/${name}`, JSON.stringify(record) + '\n');
const note = (record) => append('requests.jsonl', { time: Date.now() / 1000, ...record });
const model = new Model(script, folder);

const contexts = new Map();
function contextFor(name) {
  if (!/^[a-z0-9.-]+$/i.test(name)) throw new Error(`odd server name ${name}`);
  if (!contexts.has(name)) {
    const key = `${folder}/server.key`;
    const cert = execFileSync('openssl', [
      'req', '-x509', '-key', key, '-subj', '/CN=provider', '-days', '2',
      '-CA', `${folder}/authority.crt`, '-CAkey', `${folder}/authority.key`,
      '-addext', `subjectAltName=DNS:${name}`, '-addext', 'basicConstraints=CA:FALSE']);
    // Real providers send about 3 kB of certificates.
    const chain = cert + fs.readFileSync(`${folder}/authority.crt`, 'latin1').repeat(5);
    contexts.set(name, tls.createSecureContext({ key: fs.readFileSync(key), cert: chain }));
  }
  return contexts.get(name);
}

async function readBody(request) {
  const wire = Buffer.concat(await request.toArray());
  const inflate = { gzip: zlib.gunzipSync, br: zlib.brotliDecompressSync, zstd: zlib.zstdDecompressSync }[
    request.headers['content-encoding']];
  return { bytes: wire.length, text: (inflate ? inflate(wire) : wire).toString() };
}

function describe(request) {
  return {
    client: request.socket.remoteAddress,
    host: request.headers[':authority'] ?? request.headers.host,
    path: request.url.split('?')[0],
  };
}

function channelOf(response) {
  return {
    json(value, status = 200) {
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));
    },
    event(value, name) {
      if (!response.headersSent) response.writeHead(200, { 'content-type': 'text/event-stream' });
      const data = typeof value === 'string' ? value : JSON.stringify(value);
      response.write(`${name ? `event: ${name}\n` : ''}data: ${data}\n\n`);
    },
  };
}

async function serve(request, response) {
  const about = describe(request);
  const { bytes, text } = await readBody(request);
  const channel = channelOf(response);
  const api = request.method === 'POST' && apis.find(({ path }) => path.test(about.path));
  if (!api) {
    note({ ...about, bytes });
    // Real services take a moment over telemetry, and answer with a few hundred bytes of headers.
    await sleep(script.speed.telemetry_delay * 1000 * (0.5 + Math.random()));
    response.setHeader('set-cookie', newId('').repeat(8));
    return request.method === 'GET' ? channel.json({ error: { message: 'not found' } }, 404) : channel.json({});
  }
  const body = JSON.parse(text);
  const reply = model.reply(text, api.tools?.(body) ?? [], {});
  note({ ...about, bytes, ...reply.label });
  await api.answer(body, reply, channel, about.path);
  response.end();
}

const sockets = new WebSocketServer({ noServer: true, perMessageDeflate: script.deflate && { threshold: 0 } });
function upgrade(request, socket, head) {
  socket.on('error', () => {});
  if (!script.websocket) return socket.end('HTTP/1.1 426 Upgrade Required\r\ncontent-length: 0\r\n\r\n');
  const about = describe(request);
  const api = apis.find(({ path }) => path.test('/responses'));
  const memory = {};
  sockets.handleUpgrade(request, socket, head, (link) => {
    const channel = { event: (value) => link.send(JSON.stringify(value)) };
    let read = socket.bytesRead;
    link.on('error', () => {}).on('message', (message) => {
      const body = JSON.parse(message);
      const bytes = socket.bytesRead - read;
      read += bytes;
      if (!body.previous_response_id) memory.task = memory.tools = undefined;
      const reply = model.reply(message.toString(), api.tools(body), memory, body.generate === false);
      note({ ...about, bytes, websocket: true, ...reply.label });
      api.answer({ ...body, stream: true }, reply, channel);
    });
  });
}

// The logs are kept, and also passed on as they came to a sensor, if one listens.
async function collectTelemetry(request, response) {
  if (request.url === '/v1/logs') {
    const relay = http.request({ host: '127.0.0.1', port: SENSOR_PORT, method: 'POST',
      path: '/v1/logs?host=laptop', headers: request.headers }, (reply) => reply.resume());
    request.pipe(relay.on('error', () => request.resume()));
  }
  const { text } = await readBody(request);
  if (request.url === '/v1/logs') append('otlp-logs.jsonl', JSON.parse(text));
  note({ ...describe(request), headers: request.headers });
  channelOf(response).json({});
}

// A client that hangs up is no fault of the lab's. Anything else fails the run.
const guarded = (handler) => (request, response) => {
  response.on('error', () => {});
  handler(request, response).catch((error) => {
    if (!/ECONNRESET|ERR_STREAM|ERR_HTTP2/.test(error.code)) note({ error: error.stack });
    response.destroy();
  });
};

http.createServer(guarded(collectTelemetry)).listen(OTLP_PORT, '0.0.0.0');
const server = http2.createSecureServer(
  { allowHTTP1: true, noDelay: true, SNICallback: (name, done) => done(null, contextFor(name)) }, guarded(serve));
server.on('upgrade', upgrade).listen(443, '0.0.0.0', () => note({ ready: true }));
