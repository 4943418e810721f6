// Calls to the JSON API of docs/console.md.

class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

const apiAddress = (path, values) => "api/v1/" + addressOf(path, values).slice(1);

async function call(address, options) {
  const reply = await fetch(address, options).catch(() => {
    throw new ApiError(0, "The console cannot be reached.");
  });
  const body = await reply.json().catch(() => null);
  if (!reply.ok || !body)
    throw new ApiError(reply.status, body?.error ?? `The console answered with status ${reply.status}.`);
  return body;
}

const get = (path, values) => call(apiAddress(path, values));
const post = (path, body = {}, values = {}) => call(apiAddress(path, values), {
  method: "POST", headers: {"Content-Type": "application/json"}, body: JSON.stringify(body)});
