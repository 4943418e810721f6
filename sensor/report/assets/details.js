// What a session shows once it is opened.

const ATTRIBUTIONS = new Map([
  ["config", "declared in the configuration"],
  ["feed", "reported by the host's own feed"],
  ["socket", "the local end of a socket in the host's feed"],
  ["dhcp", "a DHCP lease, whose name any machine can claim"],
  ["none", "nothing, so the address stands in for the host"],
]);

const citation = (item) => joined([item.source, item.record], ":");
const code = (text) => known(text) && el("code", text);
const endpoint = (ip, port) => ip && joined([ip.includes(":") ? `[${ip}]` : ip, port], ":");
const processName = (process) => joined([process.name, process.pid && `(${process.pid})`], " ");

function containerName({name, id, image, namespace, pod}) {
  return joined([name ?? id?.slice(0, 12), image && `image ${image}`,
                 pod && `pod ${joined([namespace, pod], "/")}`]);
}

function approvalScope(approval) {
  return joined([
    ...["agent", "host", "user"].map((key) => approval[key] && `${key} ${approval[key]}`),
    approval.providers?.length > 0 && `provider ${approval.providers.join(", ")}`,
    approval.allow_signals?.length > 0 && `allows ${approval.allow_signals.join(", ")}`,
  ]);
}

const approvalName = (approval) =>
  `${approval.reason ?? approval.id} (${approvalScope(approval)})`;

function evidenceFacts(item) {
  const {attribution, went_on: wentOn} = item;
  return facts([
    ["Cited record", `${citation(item)} at ${item.time}`],
    ["Command", code(item.process?.command_line)],
    ["Process chain", (item.ancestry ?? [item.process ?? {}]).map(processName).join(" → ")],
    ["Working folder", code(item.process?.cwd)],
    ["Account", joined([item.user, item.login_user && `logged in as ${item.login_user}`])],
    ["Container", item.container && containerName(item.container)],
    ["File", code(item.path)],
    ["Object", code(item.object)],
    ["Result", item.result],
    ["Protected asset", joined([item.asset, item.asset_kind])],
    ["Sandbox", item.sandbox],
    ["Freeze", item.freeze],
    ["Name", joined([item.name, item.named_by === "dns" && "from the host's own DNS lookup"])],
    ["Provider", item.provider],
    ["Destination", item.destination],
    ["Connection", joined([
      joined([endpoint(item.client_ip, item.client_port),
              endpoint(item.server_ip, item.server_port)], " → "),
      item.transport, item.protocol, item.answered === false && "not answered"])],
    ["Bytes", known(item.bytes_out) && `${bytes(item.bytes_out)} out, ${bytes(item.bytes_in)} in`],
    ["Afterwards", wentOn?.count > 0 &&
      `${counted(wentOn.count, "more connection")}, ${bytes(wentOn.bytes)}, ` +
      `the last at ${when(wentOn.last)}`],
    ["Tied to the host by", attribution && joined([
      ATTRIBUTIONS.get(attribution.method) ?? attribution.method,
      attribution.source && `(${citation(attribution)})`], " ")],
    ["Community ID", code(item.community_id)],
    ["JA4", code(item.ja4)],
    ["Seen by", joined([item.sensor, item.tool, item.rule && `rule ${item.rule}`])],
  ]);
}

function evidenceRow(item, session) {
  return el("details.evidence" + (HARMFUL.has(item.signal) ? ".harmful" : ""),
    el("summary", el("time", clock(item.time, session.start)),
       el("span.signal", item.signal ?? "context"), el("span", item.summary),
       el("cite", citation({...item, source: item.source?.split("/").pop()}))),
    evidenceFacts(item));
}

function sessionFacts(session) {
  const {prevalence, nearest_approval: nearest} = session;
  return facts([
    ["Verdict", `${session.verdict.replace("_", " ")}, with ${session.confidence} confidence`],
    ["Stage", session.stage],
    ["Time", period(session.start, session.last_seen) + (session.end ? "" : ", not seen to end")],
    ["Addresses", few(session.addresses ?? [])],
    ["Working folder", code(session.process?.cwd)],
    ["Containers", few((session.containers ?? []).map(containerName))],
    ["Providers", joined([session.providers.join(", "), session.bytes_out > 0 &&
      `${bytes(session.bytes_out)} sent, ${bytes(session.bytes_in)} received`], ": ")],
    ["Protected assets", joined((session.assets ?? []).map(
      (asset) => `${asset.name} (${joined([asset.kind, asset.harmed && "harmed"])})`))],
    ["Approval", session.approval && approvalName(session.approval)],
    ["Nearest approval", nearest && `${approvalName(nearest)}: ${nearest.mismatch}`],
    ["Prevalence", prevalence &&
      `${counted(prevalence.hosts, "host")}${prevalence.rare ? ", rare" : ""}`],
    ["ATT&CK", session.attack.join(", ")],
    ["Session", code(session.session)],
  ]);
}

function listed(heading, items) {
  return items.length > 0 && [el("h3", heading), el("ul", items.map((item) => el("li", item)))];
}

function sessionDetails(session, glossary) {
  const rows = session.evidence.map((item) => evidenceRow(item, session));
  const choose = (items) => {
    rows.forEach((row, i) => (row.open = items.includes(session.evidence[i])));
    rows.find((row) => row.open).scrollIntoView({block: "nearest"});
  };
  const abridged = Object.entries(session.counts).some(
    ([signal, count]) => count > session.evidence.filter((item) => item.signal === signal).length);
  const files = session.changed_files ?? [];
  return el("div.body",
    session.reason && el("p.reason", el("b", "Why: "), session.reason),
    timeline(session, glossary, choose),
    el("div.halves",
      el("div", sessionFacts(session)),
      el("div",
         session.evidence.map((item) => item.loop && uploadChart(item.loop)),
         listed("Blind spots", session.blind_spots.map((name) => glossary.get(name) ?? name)),
         listed("Changed files to review", files.map((file) => code(file.path))))),
    el("h3", "Evidence", abridged && el("small", " · the first and last five of each signal")),
    rows);
}
