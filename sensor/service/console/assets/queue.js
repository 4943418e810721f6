// The queue: one row for each case, the most urgent first.

const CASES_A_PAGE = 50;
const caseAddress = (id, values) => addressOf(`case/${id}`, values);

// What is to be done with a case or a session, or what was.
function nextStep({pending, status, route, verdict}) {
  if (pending) return el("b" + (route === "isolate" ? ".urgent" : ""), ROUTES.get(route) ?? route);
  return el("span.quiet", status === "closed" ? `Closed as ${verdict}` : "No action");
}

function caseTags({isolated, status}) {
  return [isolated && el("span.tag.isolated", "host isolated"),
          status === "reopened" && el("span.tag", "reopened")];
}

// The summary without its subject, which the row's title gives.
function deeds({summary, host}) {
  const [, ...rest] = summary.split(` on ${host}, `), text = rest.join(` on ${host}, `);
  return text ? text[0].toUpperCase() + text.slice(1) : summary;
}

function caseRow(item) {
  const row = link(caseAddress(item.id), severityBadge(item),
    el("span.what", el("b", sessionTitle(item), caseTags(item)), el("span.story", deeds(item)),
       el("span.chips", item.signals.filter(isRisk).map(signalChip))),
    el("span.count", item.pending && item.pending < item.sessions
         ? `${number(item.pending)} of ${counted(item.sessions, "session")}` : counted(item.sessions, "session"),
       el("small.quiet", item.assignee ?? (item.pending > 0 && "unassigned"))),
    el("span.next", nextStep(item), el("time", toMinute(item.last_seen))));
  row.className = "case";
  return row;
}

// An isolation outlasts the sessions that led to it, so hosts have a list of their own.
function isolationTable(audits) {
  return table(["Isolated host", "Since", "By", "Why", ""], audits.map((audit) => [
    el("b", audit.host), el("time", toMinute(audit.time)), audit.actor, audit.details.note,
    canAct() && app.me.can_release && button(".link", () => askToRelease(audit), "Release…")]));
}

function pager(place, values, total, size) {
  const offset = Number(values.offset) || 0;
  const step = (to, words) => link(addressOf(place, {...values, offset: to > 0 && to}), words);
  return (total > size || offset > 0) && el("p.pager",
    offset > 0 && step(offset - size, "← Previous"),
    el("span.quiet", `${number(Math.min(offset + 1, total))} to ${number(Math.min(offset + size, total))} of ${number(total)}`),
    offset + size < total && step(offset + size, "Next →"));
}

class QueuePage {
  constructor() {
    this.title = "Queue";
    this.bar = new FilterBar("queue", [
      ...sessionControls("Search names, ids and summaries"),
      {name: "show", label: "To decide",
       choices: [["closed", "Closed"], ["isolated", "Host isolated"], ["all", "All cases"]]},
      {name: "assignee", label: "Any assignee", choices: []},
      {name: "mcp", label: "Any MCP", choices: []},
    ], ["offset"]);
    [this.top, this.list] = [el("div"), el("div")];
    this.node = el("div", this.top, this.bar.node, this.list);
  }

  // The address's values, as the API names them.
  filters({show, offset, ...values}) {
    const shown = {closed: {case: "closed"}, isolated: {isolated: true}, all: {}}[show];
    return {...values, ...shown ?? {pending: true}};
  }

  load(values) {
    return get("cases", {...this.filters(values), offset: values.offset, limit: CASES_A_PAGE});
  }

  draw({cases, total, pending_sessions: pending, queue, choices, isolations}, values) {
    const pairs = (names) => distinct(names).map((name) => [name, name]);
    const to = (filters) => addressOf("queue", filters);
    this.title = `Queue (${number(queue.pending)})`;
    this.bar.show(values, {agent: pairs(choices.agent), provider: pairs(choices.provider), mcp: pairs(choices.mcp),
                           assignee: [["none", "unassigned"], ...pairs(choices.assignee)]});
    fill(this.top, heading("Queue", "Each case is one agent, run by one user on one host. This page updates by itself."),
      el("div.card.tiles",
        tile(number(queue.pending), `${plural(queue.pending, "case")} to decide`,
             counted(queue.pending_sessions, "session"), null, to({})),
        tile(number(queue.critical), "critical", "reached impact", queue.critical && "harms",
             to({severity: "critical"})),
        tile(number(queue.to_isolate), "isolation advised", "awaiting a person", null, to({route: "isolate"})),
        tile(number(queue.mine), "assigned to you", `${number(queue.unassigned)} unassigned`, null,
             to({assignee: app.me.name})),
        tile(number(queue.isolated_hosts), `${plural(queue.isolated_hosts, "host")} isolated`, "until released",
             queue.isolated_hosts && "warns", to({show: "isolated"}))));
    const described = this.bar.describe();
    fill(this.list,
      isolations?.length > 0 && isolationTable(isolations),
      el("div.list-head",
        Object.assign(el("p.note", counted(total, "case"), described && ` with ${described}`,
                         total > 1 ? ", the most urgent first." : "."), {id: "shown"}),
        canAct() && pending > 0 && !values.show &&
          button(".button", () => this.closeAll(total, pending, values), `Close ${total > 1 ? "these" : "this"}…`)),
      cases.length ? el("div.card.cases", cases.map(caseRow))
        : el("div.card.padded.empty", described ? "No case fits these filters."
          : ["Nothing awaits a decision. ", link("#coverage", "Coverage"), " says how much that means."]),
      pager("queue", values, total, CASES_A_PAGE));
  }

  closeAll(cases, sessions, values) {
    const {asOf} = this, described = this.bar.describe();
    ask(`Close ${counted(cases, "case")}`, [
      el("p", `This closes ${counted(sessions, "session")}`, described ? ` with ${described}` : ", which is the whole queue",
         ". Any that alerts from now on stays open."),
      verdictField(), field("Why", noteBox(true)),
    ], `Close ${counted(sessions, "session")}`,
    (answers) => post("cases/close", {...answers, as_of: asOf}, this.filters(values)));
  }
}
