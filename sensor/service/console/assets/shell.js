// Signing in, choosing the page by the address, and keeping it up to date.
// A page has `node`, `title`, `load(values)` and `draw(data, values)`, and may set `everyMs`.

const app = {me: null, page: null, place: null, drawn: null, asked: 0, timer: 0};
const canAct = () => app.me.role === "analyst" && !app.me.read_only;

function pageAt(place) {
  if (place.startsWith("case/")) return new CasePage(place.slice("case/".length));
  return new ({usage: UsagePage, approvals: ApprovalsPage, coverage: CoveragePage}[place] ?? QueuePage)();
}

// The keyboard's place survives a redraw.
function keepingFocus(draw) {
  const keyOf = (node) => node.getAttribute("href") ?? node.textContent;
  const before = document.activeElement, key = keyOf(before);
  draw();
  if (!before.isConnected)
    [...app.page.node.querySelectorAll(before.tagName)].find((node) => keyOf(node) === key)
      ?.focus({preventScroll: true});
}

function showTrouble(message) {
  fill(document.getElementById("trouble"), message).hidden = !message;
}

async function refresh() {
  clearTimeout(app.timer);
  const asked = ++app.asked, {page} = app, {values} = readAddress();
  try {
    const {as_of: asOf, stale, ...data} = await page.load(values);
    if (asked !== app.asked) return;
    page.asOf = asOf;
    showTrouble(stale && `This may be out of date: ${stale}`);
    const drawn = JSON.stringify([data, values]);
    if (drawn !== app.drawn) keepingFocus(() => page.draw(data, values));
    app.drawn = drawn;
    document.title = visible(`${page.title} · agenttap`);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    if (asked !== app.asked) return;
    if (error.status === 401) return showSignIn();
    showTrouble([error.message, app.drawn && " What is shown may be out of date."]);
  }
  app.timer = setTimeout(refresh, document.hidden ? 30000 : page.everyMs ?? 3000);
}

function navigate() {
  const {place, values} = readAddress();
  if (values.token) return start();
  if (!app.me) return;
  if (place !== app.place) {
    document.querySelector("dialog")?.close();
    Object.assign(app, {place, page: pageAt(place), drawn: null});
    fill(document.querySelector("main"), app.page.node).focus({preventScroll: true});
    scrollTo(0, 0);
    const tab = place.startsWith("case/") ? "queue" : place || "queue";
    for (const anchor of document.querySelectorAll("nav a"))
      anchor.ariaCurrent = anchor.hash === `#${tab}` ? "page" : null;
  }
  refresh();
}

function showSignIn(problem) {
  clearTimeout(app.timer);
  Object.assign(app, {me: null, place: null, asked: app.asked + 1});
  document.querySelector("dialog")?.close();
  document.querySelector("nav").hidden = true;
  fill(document.getElementById("account"));
  showTrouble(problem);
  const token = input("token", {type: "password", required: true, autocomplete: "current-password"});
  fill(document.querySelector("main"), el("div.card.padded.sign-in", el("h1", "Sign in"),
    form(field("Your token", token, "Whoever runs the console gives each person a token."),
         el("button.button.primary", "Sign in"), (values) => post("sign-in", values).then(start))));
  token.focus();
}

async function start() {
  const {place, values: {token, ...values}} = readAddress();
  try {
    if (token) {
      history.replaceState(null, "", addressOf(place, values));
      await post("sign-in", {token});
    }
    app.me = await get("me");
  } catch (error) {
    if (error.status && error.status < 500) return showSignIn((token || error.status !== 401) && error.message);
    showTrouble(error.message);
    return setTimeout(start, 1000);
  }
  learnTerms(app.me);
  document.querySelector("nav").hidden = false;
  fill(document.getElementById("account"),
    el("b", app.me.name), ` · ${app.me.read_only ? "saved output, read-only" : app.me.role}`,
    app.me.signed_in_by !== "proxy" &&
      button(".link", () => post("sign-out").finally(() => showSignIn()), "Sign out"));
  app.place = null;
  navigate();
}

function heading(title, words, ...buttons) {
  return el("div.heading", el("div", el("h1", title), words && el("p.note", words)),
            el("div.buttons", buttons));
}

addEventListener("DOMContentLoaded", start);
addEventListener("hashchange", navigate);
addEventListener("visibilitychange", () => app.me && !document.hidden && refresh());
