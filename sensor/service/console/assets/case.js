// One case: its sessions, the chosen one in full, what was decided, and what an analyst can do.

const SESSIONS_A_PAGE = 20;

class CasePage {
  constructor(id) {
    Object.assign(this, {id, title: "Case", everyMs: 2000});
    [this.top, this.session, this.sessions, this.trail] = [el("div"), el("section.card"), el("div"), el("div")];
    const note = Object.assign(noteBox(true), {ariaLabel: "Note", placeholder: "Add a note"});
    this.noteForm = canAct() && form(note, el("button.button", "Add note"), async (values) => {
      announce(await post(`${this.path}/note`, values));
      note.value = "";
    });
    this.columns = Object.assign(el("div.columns", this.session, el("aside",
      el("div.card.padded", el("h2", "Notes and decisions"), this.noteForm, this.trail), this.sessions)),
      {hidden: true});
    this.node = el("div", this.top, this.columns);
  }

  load({session, offset}) {
    return get(`cases/${encodeURIComponent(this.id)}`, {session, offset, limit: SESSIONS_A_PAGE});
  }

  draw({case: theCase, session, sessions, trail, trail_total: trailTotal, host_doubt: doubt, providers}, values) {
    Object.assign(this, {theCase, chosen: session, doubt, providers, path: `cases/${theCase.id}`,
                         title: `${theCase.agent ?? "LLM traffic"} on ${theCase.host}`});
    this.columns.hidden = false;
    const others = (filter, name, words) => name && link(addressOf("queue", {[filter]: name, show: "all"}), words);
    fill(this.top,
      el("div.heading", el("div",
        el("h1", severityBadge(theCase), el("span", sessionTitle(theCase), caseTags(theCase))),
        el("p.note.spaced", nextStep(theCase),
           el("span", theCase.assignee ? ["Assigned to ", el("b", theCase.assignee)] : "Unassigned"),
           others("host", theCase.host_id, "Cases of this host"), others("user", theCase.user, "Cases of this user"),
           link(apiAddress(`${this.path}/report`), "Download report"),
           link(apiAddress(`${this.path}/records`), "Download records"))),
        el("div.buttons", canAct() && this.buttons())));
    this.drawSession(session);
    fill(this.trail, trail.length ? auditTrail([...trail].reverse()) : el("p.note", "Nothing is on record yet."),
         trailTotal > trail.length && el("p.note", `The latest ${number(trail.length)} of ${number(trailTotal)}. The records hold them all.`));
    fill(this.sessions, el("div.card.sessions",
      el("h2", counted(theCase.sessions, "session"), theCase.pending > 0 && el("small", ` · ${number(theCase.pending)} to decide`)),
      sessions.map((item) => Object.assign(
        link(caseAddress(this.id, {...values, session: item.id}), severityBadge(item),
             el("time", toMinute(item.start)), nextStep(item)),
        {ariaCurrent: item.id === session.id ? "true" : null})),
      pager(`case/${this.id}`, values, theCase.sessions, SESSIONS_A_PAGE)));
  }

  // Evidence that the analyst has opened stays open while a running session grows.
  drawSession(session) {
    const drawn = JSON.stringify(session), summaries = () => [...this.session.querySelectorAll("summary")];
    if (drawn === this.drawn) return;
    this.drawn = drawn;
    const opened = summaries().filter((node) => node.parentNode.open).map((node) => node.textContent);
    fill(this.session, el("h2.summary", session.summary), sessionDetails(session));
    for (const node of summaries()) node.parentNode.open = opened.includes(node.textContent);
  }

  buttons() {
    const {theCase} = this, act = (kind, method, words) => button(".button" + kind, () => method.call(this), words);
    return [
      act("", this.assign, "Assign…"),
      theCase.pending > 0 && act("", this.approve, "Approve…"),
      act(theCase.pending ? ".primary" : "", this.close, theCase.pending ? "Close…" : "Change verdict…"),
      theCase.isolated ? app.me.can_release && act(".danger", this.release, "Release…")
        : app.me.can_isolate && act(".danger", this.isolate, "Isolate…"),
    ];
  }

  // `as_of` is that of the dialog's opening, so nothing that came later is decided unseen.
  ask(action, title, children, verb, {danger, ...fixed} = {}) {
    const {asOf} = this;
    return ask(title, children, verb, (values) =>
      post(`${this.path}/${action}`, {...values, ...fixed, ...action === "close" && {as_of: asOf}}), danger);
  }

  assign() {
    const names = distinct([...app.me.analysts, app.me.name, this.theCase.assignee]);
    this.ask("assign", "Assign this case",
      field("To", menu("assignee", [...names.map((name) => [name, name]), ["", "nobody"]], app.me.name)), "Assign");
  }

  close() {
    const {pending} = this.theCase;
    if (!pending)
      return this.ask("close", "Change the verdict of this session", [
        el("p", this.chosen.summary), verdictField(), field("Why", noteBox(true))], "Change", {session: this.chosen.id});
    return this.ask("close", "Close this case", [
      el("p", `This closes ${counted(pending, "session")}. Any new alert reopens the case.`),
      verdictField(), field("Why", noteBox(true))], "Close case");
  }

  approve() {
    const {agent, host, user, signals} = this.theCase, {providers} = this;
    this.ask("close", "Approve this use and close the case", [
      facts([["Agent", agent ?? "any"], ["Host", host], ["User", user ?? "any"],
             ["Providers", providers.join(", ") || "any"]]),
      expiryField(), signalBoxes(signals.filter(isRisk)), field("Reason, such as a ticket", noteBox(true)),
    ], "Approve", {verdict: "benign", approve: true});
  }

  isolate() {
    const {host, host_id: hostId, addresses = [], containers = [], id} = this.chosen;
    this.ask("isolate", `Isolate ${host}`, [
      el("p", "This runs your isolation hook now, under your name."),
      facts([["Host", joined([host, hostId !== host && `id ${hostId}`])],
             ["Addresses", addresses.join(", ") || "none known"], ["Containers", few(containers.map(containerName))]]),
      this.doubt && tickBox("force", el("b", `It may be the wrong machine: ${this.doubt}.`), " I have checked."),
      field(["Type ", el("b", host), " to confirm"], input("confirm_host", {required: true})),
      field("Why", noteBox(false)),
    ], `Isolate ${host}`, {danger: true, session: id});
  }

  release() {
    askToRelease(this.theCase);
  }
}

function askToRelease({host, host_id: hostId}) {
  ask(`Release ${host}`, [
    el("p", "This runs your release hook on what was isolated, under your name."), field("Why", noteBox(false)),
  ], `Release ${host}`, (values) => post("release", {...values, host_id: hostId}), true);
}
