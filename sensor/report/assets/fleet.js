// Stack counts across hosts, and the approvals that were used.

const INVENTORY_KINDS = new Map([
  ["editor", "AI editor"], ["chat", "Chat"], ["container-runtime", "Container runtime"]]);

const hostNames = (records) => few(distinct(records.map((record) => record.host)), 3);

function rareFirst(groups) {
  return [...groups].map(([name, records]) => ({name, records, hosts: hostsOf(records)}))
    .sort((a, b) => a.hosts - b.hosts || (a.name < b.name ? -1 : 1));
}

function stackTable(noun, groups, fleetSize, isRare) {
  const stacks = rareFirst(groups);
  return stacks.length > 0 && table(
    [noun, "Hosts", "Where", "#Users", "#Sessions", "#Suspicious", "First seen"],
    stacks.map(({name, records, hosts}) => [
      [el("b", name), isRare(records) && el("span.tag", "rare")],
      el("span.meter", el("span", number(hosts)),
         el("span", styled(el("i"), {width: percent(hosts / fleetSize)}))),
      hostNames(records),
      number(distinct(records.map((s) => s.user)).length),
      number(records.length),
      number(records.filter((s) => s.verdict === "suspicious").length),
      el("time", toMinute(earliest(records.map((s) => s.start)))),
    ]));
}

function inventoryTable(inventory) {
  const items = inventory.flatMap(({host, host_id, items}) =>
    items.map((item) => ({...item, host, host_id})));
  const stacks = rareFirst(groupBy(items, (item) => `${item.kind} ${item.name}`));
  return stacks.length > 0 && table(
    ["Also present, not a session", "Kind", "#Hosts", "Where", "Last seen"],
    stacks.map(({records, hosts}) => [
      el("b", records[0].name), INVENTORY_KINDS.get(records[0].kind) ?? records[0].kind,
      number(hosts), hostNames(records),
      el("time", toMinute(latest(records.map((item) => item.last_seen)))),
    ]));
}

function drawFleet({sessions, inventory, coverage: {hosts}}) {
  const fleetSize = Math.max(hosts.in_feeds + hosts.without_feed, hostsOf(sessions));
  const tables = [
    stackTable("Agent", groupBy(sessions, (s) => s.agent), fleetSize,
               (records) => records.every((s) => s.prevalence?.rare)),
    stackTable("Provider", groupBy(sessions, (s) => s.providers), fleetSize, () => false),
    inventoryTable(inventory),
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
