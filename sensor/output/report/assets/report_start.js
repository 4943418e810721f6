// Reads the records in the page, and draws the report of a hunt or of one case.

function readReport() {
  const records = groupBy(
    Array.from(document.querySelectorAll("script[type='application/json']"),
               (node) => JSON.parse(node.textContent)),
    (record) => record.type);
  const [report] = records.get("report");
  learnTerms(report);
  return {
    coverage: records.get("coverage")?.[0],
    theCase: records.get("case")?.[0],
    sessions: (records.get("session") ?? []).filter((session) => session.state !== "superseded"),
    inventory: records.get("inventory") ?? [],
    audits: records.get("audit") ?? [],
    files: new Map((report.files ?? []).map((file) => [file.source, file])),
  };
}

function headline({sessions, coverage}) {
  const suspicious = sessions.filter((session) => session.verdict === "suspicious");
  const time = coveredTime(coverage);
  if (!suspicious.length)
    return "Nothing suspicious in " + (time?.leftOut || time?.missing
      ? `the ${duration(time.to - time.from - time.missing)} that could be seen` : "what could be seen");
  const critical = suspicious.filter((session) => session.severity === "critical").length;
  const unnamed = hostsOf(suspicious.filter((session) => session.host_known_from === "address"));
  const named = hostsOf(suspicious) - unnamed;
  return `${counted(suspicious.length, "suspicious session")} on ` +
    joined([named > 0 && counted(named, "host"), unnamed > 0 && counted(unnamed, "address")], " and ") +
    (critical ? `, ${number(critical)} critical` : "");
}

function standfirst({sessions, coverage}) {
  const tally = (test, words) => {
    const count = sessions.filter(test).length;
    return count > 0 && `${number(count)} ${words}`;
  };
  const parts = joined([
    tally((s) => s.route === "isolate", "recommended for isolation"),
    tally((s) => s.route === "review", "to review"),
    tally((s) => s.route === "close" && s.approval, "approved"),
    tally((s) => s.route === "close" && !s.approval, "likely benign"),
  ]);
  const time = coveredTime(coverage);
  return [
    parts && `${counted(sessions.length, "session")} in all: ${parts}.`,
    time && el("small", `${period(time.from, time.to)} UTC`),
  ];
}

function drawInputs({coverage, files}) {
  const row = (input, file) => [
    [input.source, el("div.hash", file?.sha256 ? el("code", file.sha256) : file?.problem)],
    input.format, known(file?.size) && bytes(file.size), number(input.records), inputResult(input)];
  add(document.getElementById("inputs"),
    el("p.note", "agenttap ", coverage.version, ", rules ", el("code", coverage.rules_version),
       ". The same inputs, rules and configuration give the same findings."),
    table(["Input and its SHA-256", "Format", "#Size", "#Records", "Result"],
          coverage.inputs.map((input) => row(input, files.get(input.source))), 200));
}

function drawHunt(hunt) {
  document.getElementById("trail").remove();
  fill(document.getElementById("headline"), headline(hunt));
  fill(document.getElementById("standfirst"), standfirst(hunt));
  add(document.getElementById("coverage"), coverageCard(hunt.coverage));
  for (const draw of [drawSessions, drawFleet, drawApproved, drawInputs]) draw(hunt);
}

function drawCaseReport(report) {
  const {theCase, sessions, audits} = report;
  document.querySelectorAll("nav, #coverage, #fleet, #inputs").forEach((node) => node.remove());
  document.title = `Case ${theCase.id}`;
  fill(document.querySelector(".kicker"), `agenttap · case ${theCase.id}`);
  fill(document.getElementById("headline"), sessionTitle(theCase));
  fill(document.getElementById("standfirst"),
    `${counted(theCase.sessions, "session")}, ${number(theCase.pending)} awaiting a decision. `,
    theCase.isolated && "The host is isolated. ",
    sessions.length < theCase.sessions && `Only the ${number(sessions.length)} most urgent are in this file.`,
    el("small", `${period(theCase.start, theCase.last_seen)} UTC`));
  add(document.getElementById("trail"),
      audits.length ? el("div.card.padded", auditTrail(audits)) : el("p.note", "No action is on record."));
  for (const draw of [drawSessions, drawApproved]) draw(report);
}

// The links to sections keep the filters, which the browser's own jump to an anchor would not.
function followAddress(event) {
  const {place, values} = readAddress();
  for (const anchor of document.querySelectorAll("nav a"))
    anchor.href = addressOf(anchor.hash.slice(1).split("?")[0], values);
  if (event && !event.isTrusted) return; // a control changed it, and the reader is there already
  const opened = place === "sessions" && values.session && document.querySelector(".session[open]");
  (opened || (place && document.getElementById(place)))?.scrollIntoView?.();
}

const thisReport = readReport();
(thisReport.theCase ? drawCaseReport : drawHunt)(thisReport);
addEventListener("hashchange", followAddress);
followAddress();
