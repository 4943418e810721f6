// Stack counts across hosts, and the approvals that were used.

const hostsOf = (records) => new Set(records.map((record) => record.host_id ?? record.host)).size;
const hostNames = (records) => few(distinct(records.map((record) => record.host)), 3);

function rareFirst(groups) {
  return [...groups].map(([name, records]) => ({name, records, hosts: hostsOf(records)}))
    .sort((a, b) => a.hosts - b.hosts || (a.name < b.name ? -1 : 1));
}

const toSessions = (filters, ...children) => link(addressOf("sessions", filters), children);

// `filter` is the name of the session filter that selects a row.
function stackTable(noun, filter, groups, isRare) {
  const stacks = rareFirst(groups);
  const most = stacks.reduce((top, {records}) => Math.max(top, records.length), 1);
  return stacks.length > 0 && table(
    [noun, "#Hosts", "Where", "#Users", "#Sessions", "#Unapproved", "", "#Sent"],
    stacks.map(({name, records, hosts}) => {
      const unapproved = records.filter((s) => !s.approval).length;
      return [
        [toSessions({[filter]: name}, el("b", name)), isRare(records) && el("span.tag", "rare")],
        number(hosts), hostNames(records), number(distinct(records.map((s) => s.user)).length),
        number(records.length),
        unapproved ? toSessions({[filter]: name, approval: "unapproved"}, number(unapproved)) : "0",
        splitBar(records.length - unapproved, unapproved, most),
        filter !== "mcp" && sent(records, filter === "provider" && name),
      ];
    }));
}

// Nothing where no source gave the size.
function sent(sessions, provider) {
  const parts = provider
    ? sessions.flatMap((s) => s.daily ?? []).filter((day) => day.provider === provider) : sessions;
  const size = parts.reduce((sum, part) => sum + (part.bytes_out ?? 0), 0);
  return size > 0 && bytes(size);
}

function inventoryTable(inventory, inSessions) {
  const items = inventory.flatMap(({host, host_id, items}) =>
    items.map((item) => ({...item, host, host_id}))).filter((item) => !inSessions.has(item.name));
  const stacks = rareFirst(groupBy(items, (item) => `${item.kind} ${item.name}`));
  return stacks.length > 0 && table(
    ["Also present, not a session", "Kind", "#Hosts", "Where", "#Sent", "Last seen"],
    stacks.map(({records, hosts}) => [
      el("b", records[0].name), KINDS.get(records[0].kind) ?? records[0].kind,
      number(hosts), hostNames(records), sent(records),
      el("time", toMinute(latest(records.map((item) => item.last_seen)))),
    ]));
}

function drawFleet({sessions, inventory}) {
  const tables = [
    stackTable("Agent", "agent", groupBy(sessions, (s) => s.agent),
               (records) => records.every((s) => s.prevalence?.rare)),
    stackTable("Provider", "provider", groupBy(sessions, (s) => s.providers), () => false),
    stackTable("MCP server", "mcp", groupBy(sessions, (s) => s.mcp_servers), () => false),
    inventoryTable(inventory, new Set(sessions.flatMap((s) => s.mcp_servers ?? []))),
  ].filter(known);
  add(document.getElementById("fleet"), el("p.note", tables.length
    ? "Rarest first. A tool that few hosts run is the likeliest to have had no review."
    : "No agent, provider or AI tool was seen."), tables);
}

function drawApproved({sessions}) {
  const groups = [...groupBy(sessions, (s) => s.approval && JSON.stringify(s.approval)).values()];
  add(document.getElementById("approved"), !groups.length
    ? el("p.note", "No session was covered by an approval.")
    : table(["Approval", "Covers", "Used on", "#Sessions", "#Went beyond it", "Expires"],
      groups.map((records) => {
        const {approval} = records[0];
        return [el("b", approval.reason ?? approval.id), approvalScope(approval),
                hostNames(records), number(records.length),
                number(records.filter((s) => s.verdict === "suspicious").length),
                el("time", toMinute(approval.expires) || "never")];
      })));
}
