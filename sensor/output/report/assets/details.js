// What a session shows once it is opened.

const ATTRIBUTIONS = new Map([
  ["config", "declared in the configuration"],
  ["feed", "reported by the host's own feed"],
  ["socket", "the local end of a socket in the host's feed"],
  ["matched", "connections that kept matching those in the host's feed"],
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
    approval.allow_signals?.length > 0 && `allows ${approval.allow_signals.map(signalLabel).join(", ")}`,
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
    ["MCP server", item.mcp_server],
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

// The command behind a risk shows without a click, so that it is on paper too.
function evidenceRow(item, session) {
  const command = isRisk(item.signal) && !item.path && item.process?.command_line;
  const quoted = command && item.summary.endsWith(`: ${command}`);
  return el("details.evidence" + (isRisk(item.signal) ? ".harmful" : ""),
    el("summary", el("time", clock(item.time, session.start)),
       el("span.signal", signalLabel(item.signal)),
       el("span", quoted ? item.summary.slice(0, -command.length) : item.summary,
          command && el("code.command", command)),
       el("cite", citation({...item, source: item.source?.split("/").pop()}))),
    evidenceFacts(item));
}

// Joins the evidence's chains of ancestry.
function processTree(evidence) {
  const root = {children: new Map()};
  for (const item of evidence.filter((each) => each.process || each.ancestry)) {
    const chain = [...item.ancestry ?? []];
    if (item.process && (!chain.length || chain.at(-1).pid !== item.process.pid))
      chain.push(item.process);
    let branch = root;
    for (const {pid, name} of chain) {
      const key = pid ?? name;
      if (!branch.children.has(key))
        branch.children.set(key, {pid, name, signals: new Set(), children: new Map()});
      branch = branch.children.get(key);
    }
    branch.command ??= item.process?.command_line;
    if (item.signal) branch.signals?.add(item.signal);
  }
  const draw = ({children}) => children.size > 0 && el("ul", [...children.values()].map((branch) =>
    el("li", el("div", el("small.quiet", branch.pid), " ", code(branch.command ?? branch.name ?? "unknown"),
                [...branch.signals].map(signalChip)), draw(branch))));
  return root.children.size > 0 && [el("h3", "Process tree"), el("div.tree", draw(root))];
}

function assetName({name, kind, harmed, result}) {
  const result_words = {succeeded: "harmed", failed: "an attempt failed"}[result];
  return `${name} (${joined([kind, result_words ?? (harmed && "harm attempted, result unknown")])})`;
}

function sessionFacts(session) {
  const {prevalence, nearest_approval: nearest} = session;
  return facts([
    ["Verdict", session.triage?.status === "closed"
      ? `${session.verdict}, as closed by ${session.triage.by}`
      : `${session.verdict?.replace("_", " ")}, with ${session.confidence} confidence`],
    ["Stage", session.stage],
    ["New in the last alert", joined((session.new_signals ?? []).map(signalLabel))],
    ["Time", period(session.start, session.last_seen) + (session.end ? "" : ", not seen to end")],
    ["Addresses", few(session.addresses ?? [])],
    ["Working folder", code(session.process?.cwd)],
    ["Containers", few((session.containers ?? []).map(containerName))],
    ["Providers", joined([session.providers.join(", "), session.bytes_out > 0 &&
      `${bytes(session.bytes_out)} sent, ${bytes(session.bytes_in)} received`], ": ")],
    ["Likely agent", session.likely_agent],
    ["MCP servers", joined(session.mcp_servers ?? [])],
    ["Unlisted hosts", joined(session.unlisted_hosts ?? [])],
    ["Protected assets", joined((session.assets ?? []).map(assetName))],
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

const MOST_FILES_IN_A_RECORD = 50, FILES_SHOWN = 8;

function changedFiles(files) {
  const paths = files.map((file) => code(file.path)), rest = paths.slice(FILES_SHOWN);
  return [
    listed("Changed files to review", paths.slice(0, FILES_SHOWN)),
    rest.length > 0 && el("details", el("summary.link", counted(rest.length, "more file")),
                          el("ul", rest.map((path) => el("li", path)))),
    files.length >= MOST_FILES_IN_A_RECORD &&
      el("p.note", `A record names only the first ${MOST_FILES_IN_A_RECORD} files.`),
  ];
}

function sessionDetails(record) {
  const session = {evidence: [], counts: {}, providers: [], attack: [], blind_spots: [], ...record};
  const rows = session.evidence.map((item) => evidenceRow(item, session));
  const choose = (items) => {
    rows.forEach((row, i) => (row.open = items.includes(session.evidence[i])));
    rows.find((row) => row.open).scrollIntoView({block: "nearest"});
  };
  const unlisted = Object.entries(session.counts).reduce((sum, [signal, count]) =>
    sum + Math.max(count - session.evidence.filter((item) => item.signal === signal).length, 0), 0);
  return el("div.body",
    session.reason && el("p.reason", el("b", "Why: "), session.reason),
    session.start && timeline(session, choose),
    el("div.halves",
      el("div", sessionFacts(session)),
      el("div",
         session.evidence.map((item) => item.loop && uploadChart(item.loop)),
         listed("Blind spots", session.blind_spots.map((name) => terms.meanings.get(name) ?? name)),
         changedFiles(session.changed_files ?? []))),
    processTree(session.evidence),
    el("h3", "Evidence", unlisted > 0 &&
       el("small", ` · the first and last five of each signal; ${number(unlisted)} more are only counted`)),
    rows);
}
