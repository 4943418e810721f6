// The list of sessions and its filters. Only a page of rows exists, and details only once opened.

const PAGE = 50, PRINTED_ROWS = 500, PRINTED_OPEN = 20;
const ROUTES = new Map([
  ["isolate", "Isolation advised"], ["review", "Review"], ["close", "No action"]]);

function sessionTitle({agent, host, user}) {
  const who = agent === "unknown" ? "Unknown agent" : agent ?? "LLM traffic";
  return [el("bdi", who), el("span.quiet", " on "), el("bdi", host),
          user && el("span.quiet", " as ", el("bdi", user))];
}

function sessionRow(session, glossary) {
  const severity = SEVERITIES.includes(session.severity) ? session.severity : "info";
  const row = el("details.session." + severity, el("summary",
    el("span.severity", severity),
    el("span.what", el("b", sessionTitle(session)), el("span.story", session.summary)),
    el("span.next", el("b" + (session.route === "isolate" ? ".urgent" : ""),
                       ROUTES.get(session.route) ?? session.route),
       el("time", toMinute(session.start)))));
  row.draw = () => row.children.length > 1 || add(row, sessionDetails(session, glossary));
  row.addEventListener("toggle", row.draw);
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

// Each filter is a control with `accepts(session)` and `describe()`.
function searchFilter() {
  const input = Object.assign(el("input"), {
    id: "search", type: "search", ariaLabel: "Search", placeholder: "Search hosts, users, commands…",
  });
  const words = () => input.value.toLowerCase().split(/\s+/).filter(known);
  return Object.assign(input, {
    accepts: (session) => words().every((word) => searchText(session).includes(word)),
    describe: () => input.value && `“${input.value}”`,
  });
}

function choiceFilter(name, sessions, valuesOf, order) {
  const groups = groupBy(sessions, valuesOf);
  const values = order?.filter((value) => groups.has(value)) ?? distinct([...groups.keys()]);
  const select = Object.assign(el("select", el("option", `Any ${name}`), values.map(
    (value) => el("option", `${value} (${number(groups.get(value).length)})`))),
    {id: name, ariaLabel: name});
  const chosen = () => values[select.selectedIndex - 1];
  return Object.assign(select, {
    accepts: (session) => !chosen() || [valuesOf(session)].flat().includes(chosen()),
    describe: () => chosen() && `${name} ${chosen()}`,
  });
}

class SessionList {
  constructor({sessions, glossary}) {
    Object.assign(this, {sessions, glossary});
    this.filters = [
      searchFilter(),
      choiceFilter("severity", sessions, (s) => s.severity, SEVERITIES),
      choiceFilter("verdict", sessions, (s) => s.verdict),
      choiceFilter("agent", sessions, (s) => s.agent ?? "no agent"),
      choiceFilter("signal", sessions, (s) => s.signals),
    ];
    this.status = Object.assign(el("p.note"), {id: "shown", role: "status"});
    this.rows = el("div.rows");
    this.more = button(".show-more", () => this.show(this.rows.children.length + 4 * PAGE),
                       "Show more");
    const controls = el("div.filters", this.filters);
    for (const event of ["input", "change"]) controls.addEventListener(event, () => this.filter());
    this.parts = [controls, this.status, this.rows, this.more];
    this.filter();
    if (sessions[0].verdict === "suspicious") openRow(this.rows.firstChild);
  }

  filter() {
    const wanted = joined(this.filters.map((filter) => filter.describe()));
    if (wanted === this.wanted) return; // leaving the search box must not undo a click on a row
    this.wanted = wanted;
    this.matches = this.sessions.filter((s) => this.filters.every((filter) => filter.accepts(s)));
    fill(this.rows);
    this.show(PAGE);
  }

  show(count) {
    const {rows, matches} = this;
    while (rows.children.length > count) rows.lastChild.remove();
    add(rows, matches.slice(rows.children.length, count).map((s) => sessionRow(s, this.glossary)));
    this.more.hidden = count >= matches.length;
    fill(this.status,
      !this.more.hidden && `The first ${number(count)} of `, counted(matches.length, "session"),
      this.wanted && ` with ${this.wanted}, out of ${number(this.sessions.length)}`,
      matches.length > 1 ? ", most severe first." : ".");
  }

  // Paper cannot be clicked, so the sessions that matter most are opened. Returns the undoing.
  expandForPrint() {
    const count = this.rows.children.length;
    this.show(Math.max(count, PRINTED_ROWS));
    const opened = [...this.rows.children]
      .filter((row, i) => this.matches[i].verdict === "suspicious")
      .slice(0, PRINTED_OPEN).filter((row) => !row.open);
    opened.forEach(openRow);
    return () => {
      opened.forEach((row) => (row.open = false));
      this.show(count);
    };
  }
}

function drawSessions(hunt) {
  const section = document.getElementById("sessions");
  if (!hunt.sessions.length) {
    add(section, el("p.note", "None were found. The coverage above says how much that means."));
    return;
  }
  const list = new SessionList(hunt);
  add(section, list.parts);
  addEventListener("beforeprint", () =>
    addEventListener("afterprint", list.expandForPrint(), {once: true}));
}
