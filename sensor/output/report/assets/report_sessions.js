// The list of sessions and its filters. Only a page of rows exists, and details only once opened.

const PAGE = 50, PRINTED_ROWS = 500, PRINTED_OPEN = 20;

const needsAPerson = (session) => session.route !== "close" && session.triage?.status !== "closed";

function sessionRow(session) {
  const next = session.triage?.status === "closed" ? `Closed as ${session.verdict}`
    : ROUTES.get(session.route) ?? session.route;
  const summary = el("summary", severityBadge(session),
    el("span.what", el("b", sessionTitle(session)), el("span.story", session.summary)),
    el("span.next", el("b" + (needsAPerson(session) && session.route === "isolate" ? ".urgent" : ""), next),
       el("time", toMinute(session.start))));
  const row = Object.assign(el("details.session." + severityOf(session), summary), {session});
  row.draw = () => row.children.length > 1 || add(row, sessionDetails(session));
  row.addEventListener("toggle", row.draw);
  summary.addEventListener("click", () => {
    const {values} = readAddress();
    if (!row.open || values.session === session.id)
      history.pushState(null, "", addressOf("sessions", {...values, session: !row.open && session.id}));
    row.parentNode.opened = readAddress().values.session;
  });
  return row;
}

function openRow(row) {
  row.draw();
  row.open = true;
}

const searchTexts = new WeakMap();

// Every value in the record, and none of its keys.
function searchText(session) {
  const values = (value) =>
    value && typeof value === "object" ? Object.values(value).map(values).join("\n") : value ?? "";
  if (!searchTexts.has(session)) searchTexts.set(session, values(session).toLowerCase());
  return searchTexts.get(session);
}

// For each filter but the search, the values by which it finds a session.
const VALUES_OF = {
  host: (s) => [s.host, s.host_id, ...s.addresses ?? []],
  user: (s) => [s.user],
  agent: (s) => [s.agent],
  provider: (s) => s.providers ?? [],
  mcp: (s) => s.mcp_servers ?? [],
  signal: (s) => s.signals ?? [],
  severity: (s) => [s.severity],
  verdict: (s) => [s.verdict],
  route: (s) => [s.route],
  approval: (s) => [s.approval ? "approved" : "unapproved"],
};

function passes(session, values) {
  const words = (values.search ?? "").toLowerCase().split(/\s+/).filter(known);
  return Object.entries(VALUES_OF).every(([name, valuesOf]) => !values[name] ||
      valuesOf(session).some((value) => value?.toLowerCase() === values[name].trim().toLowerCase())) &&
    words.every((word) => searchText(session).includes(word));
}

class SessionList {
  constructor(sessions) {
    this.sessions = [...sessions].sort((a, b) => needsAPerson(b) - needsAPerson(a));
    const seen = (name) => distinct(sessions.flatMap(VALUES_OF[name])).map((value) => [value, value]);
    const servers = seen("mcp");
    this.bar = new FilterBar("sessions", [
      ...sessionControls("Search any text, such as a command"),
      ...servers.length ? [{name: "mcp", label: "Any MCP", choices: servers}] : []], ["session"]);
    this.bar.show({}, {agent: seen("agent"), provider: seen("provider")});
    this.status = Object.assign(el("p.note"), {id: "shown", role: "status"});
    this.rows = el("div.rows");
    this.more = button(".show-more", () => this.show(this.rows.children.length + 4 * PAGE), "Show more");
    this.parts = [this.bar.node, this.status, this.rows, this.more];
    this.follow();
    if (!location.hash.includes("?") && this.sessions[0].verdict === "suspicious")
      openRow(this.rows.firstChild);
  }

  follow() {
    const {values} = readAddress(), {rows} = this;
    this.bar.show(values);
    if (this.bar.describe() !== this.wanted) {
      this.wanted = this.bar.describe();
      this.matches = this.sessions.filter((session) => passes(session, values));
      fill(rows).opened = undefined;
      this.show(PAGE);
    }
    if (values.session === rows.opened) return;
    rows.opened = values.session;
    const place = this.matches.findIndex((session) => session.id === values.session);
    this.show(Math.max(rows.children.length, place + 1));
    [...rows.children].forEach((row, i) => (i === place ? openRow(row) : (row.open = false)));
  }

  show(count) {
    const {rows, matches} = this;
    while (rows.children.length > count) rows.lastChild.remove();
    add(rows, matches.slice(rows.children.length, count).map(sessionRow));
    this.more.hidden = count >= matches.length;
    fill(this.status,
      !this.more.hidden && `The first ${number(count)} of `, counted(matches.length, "session"),
      this.wanted && ` with ${this.wanted}, out of ${number(this.sessions.length)}`,
      matches.length > 1 ? ". Those that need a decision come first, the most severe on top." : ".");
  }

  // Paper cannot be clicked, so the sessions that matter most are opened. Returns the undoing.
  expandForPrint() {
    const count = this.rows.children.length;
    this.show(Math.max(count, PRINTED_ROWS));
    const grave = [...this.rows.children].filter((row) => /suspicious|malicious/.test(row.session.verdict));
    const printed = grave.filter((row, i) => i < PRINTED_OPEN || row.session.severity === "critical");
    const opened = printed.filter((row) => !row.open);
    opened.forEach(openRow);
    add(this.status, printed.length < grave.length &&
        ` Details are printed for ${number(printed.length)} of the ${number(grave.length)} suspicious ones.`);
    return () => {
      opened.forEach((row) => (row.open = false));
      this.show(count);
    };
  }
}

function drawSessions({sessions}) {
  const section = document.getElementById("sessions");
  if (!sessions.length) {
    add(section, el("p.note", "None were found. The coverage above says how much that means."));
    return;
  }
  const list = new SessionList(sessions);
  add(section, list.parts);
  addEventListener("hashchange", () => list.follow());
  addEventListener("beforeprint", () =>
    addEventListener("afterprint", list.expandForPrint(), {once: true}));
}
