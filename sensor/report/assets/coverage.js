// The headline, what the hunt could and could not see, and what it read.

const hostsOf = (records) => new Set(records.map((record) => record.host_id ?? record.host)).size;

function headline({sessions}) {
  const suspicious = sessions.filter((session) => session.verdict === "suspicious");
  if (!suspicious.length) return "Nothing suspicious in what could be seen";
  const critical = suspicious.filter((session) => session.severity === "critical").length;
  return `${counted(suspicious.length, "suspicious session")} on ` +
    counted(hostsOf(suspicious), "host") + (critical ? `, ${number(critical)} critical` : "");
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
  return [
    parts && `${counted(sessions.length, "session")} in all: ${parts}.`,
    coverage.start && el("small", `${period(coverage.start, coverage.end)} UTC`),
  ];
}

function tile(value, label, note, warns) {
  return el("div.tile" + (warns ? ".warns" : ""), el("b", value), el("span", label),
            el("small", note));
}

function coverageTiles({start, end, hosts, packets}) {
  const lost = packets?.gaps ?? 0;
  const hostTile = (count, where, ...rest) =>
    tile(number(count), `host${count === 1 ? "" : "s"} ${where}`, ...rest);
  return el("div.tiles",
    tile(start ? duration(instant(end) - instant(start)) : "None", "time covered",
         start && `from ${toMinute(start)}`, !start),
    hostTile(hosts.in_feeds, "in endpoint feeds",
         hosts.out_of_scope ? `${number(hosts.out_of_scope)} out of scope` : "processes and files",
         !hosts.in_feeds),
    hostTile(hosts.on_wire, "on the network",
         `${number(hosts.in_both)} also in a feed`, !hosts.on_wire),
    hostTile(hosts.without_feed, "with no feed", "seen by their traffic alone",
         hosts.without_feed),
    packets?.packets
      ? tile(number(lost), lost === 1 ? "gap from packet loss" : "gaps from packet loss",
             `in ${counted(packets.packets, "packet")}`, lost)
      : tile("None", "packets read", "loss is unknown", true));
}

// One bar for each input, so that hours which only one side saw stand out.
function coverageLanes({start, end, inputs}) {
  const from = instant(start), length = Math.max(instant(end) - from, 1);
  const share = (time) => Math.min(Math.max((instant(time) - from) / length, 0), 1);
  const lane = (label, kind) => {
    const spans = inputs.filter((input) => input.kind === kind && input.first);
    return el("div.lane", el("span.label", label), el("div.track",
      spans.map((input) => titled(
        styled(el("i.span." + kind), {
          left: percent(share(input.first)),
          width: percent(share(input.last) - share(input.first)),
        }), `${input.source}: ${period(input.first, input.last)}`)),
      !spans.length && el("small.absent", "none")));
  };
  return el("div.lanes", lane("Packet captures", "capture"), lane("Feeds and logs", "feed"),
            axis(from, from + length));
}

function drawCoverage(hunt) {
  const {coverage} = hunt;
  fill(document.getElementById("headline"), headline(hunt));
  fill(document.getElementById("standfirst"), standfirst(hunt));
  const bounds = joined([coverage.since && `from ${when(coverage.since)}`,
                         coverage.until && `until ${when(coverage.until)}`], " ");
  add(document.getElementById("coverage"), el("div.card",
    coverageTiles(coverage),
    coverage.start && coverageLanes(coverage),
    bounds && el("p.note.bounds", `The hunt was limited to sessions ${bounds}.`),
    coverage.gaps.length > 0 && el("div.gaps", el("h3", "What could not be seen"),
                                   el("ul", coverage.gaps.map((gap) => el("li", gap))))));
}

function inputRow(input, file) {
  const state = input.kind === "unknown" ? "skipped" : joined([
    known(input.used) && `${number(input.used)} used`,
    input.unreadable > 0 && `${number(input.unreadable)} unreadable`,
  ]);
  return [
    [input.source, el("div.hash", file?.sha256 ? el("code", file.sha256) : file?.problem)],
    input.format, known(file?.size) && bytes(file.size), number(input.records),
    [state || (!input.error && "read whole"), input.error && el("div.problem", input.error)],
  ];
}

function drawInputs({coverage, files}) {
  add(document.getElementById("inputs"),
    el("p.note", "agenttap ", coverage.version, ", rules ", el("code", coverage.rules_version),
       ". The same inputs, rules and configuration give the same findings."),
    table(["Input and its SHA-256", "Format", "#Size", "#Records", "Result"],
          coverage.inputs.map((input) => inputRow(input, files.get(input.source))), 200));
}
