// Usage over time, approved against unapproved.

const DAY_MS = 864e5, DEFAULT_DAYS = 30;
const FILTER_OF_KIND = {agent: "agent", provider: "provider", "mcp-server": "mcp"};

function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(Math.max(value, 2)));
  return [1, 2, 3, 4, 6, 8, 10].map((step) => step * power).find((top) => top >= Math.max(value, 2));
}

// A column for each day. `parts` gives a day's [approved, unapproved].
function dayChart(title, days, parts, words) {
  const top = roundUp(Math.max(...days.map((day) => parts(day)[0] + parts(day)[1])));
  const every = Math.ceil(days.length / 5);
  const column = (day, i) => {
    const [approved, unapproved] = parts(day);
    const part = (kind, value) => value > 0 && styled(el("i." + kind), {height: percent(value / top)});
    return titled(el("div", part("approved", approved), part("unapproved", unapproved),
                     (days.length - 1 - i) % every === 0 && el("span.tick", day.day.slice(5))),
                  `${day.day}: ${words(unapproved)} unapproved, ${words(approved)} approved`);
  };
  return el("figure.card.padded.days", el("h2", title),
    el("div.plot", el("div.scale", [top, top / 2, 0].map((value) => el("span", words(value)))),
       el("div.columns-of-days" + (days.length > 100 ? ".dense" : ""), days.map(column))),
    el("figcaption.note", el("i.unapproved"), "Unapproved", el("i.approved"), "Approved"));
}

const unapprovedOf = (row) => row.count - (row.approved ?? 0);

// The last seven whole days against the seven before them.
function trend(days) {
  const week = (back) => days.slice(-8 - back, -1 - back).reduce((sum, day) => sum + unapprovedOf(day), 0);
  if (days.length < 15 || !week(7)) return tile("–", "week on week", "needs two weeks with use");
  const change = Math.round(100 * (week(0) / week(7) - 1));
  return tile(`${change > 0 ? "+" : ""}${change}%`, "unapproved, week on week",
              `${number(week(7))}, then ${number(week(0))}`, change > 0 && "warns");
}

class UsagePage {
  constructor() {
    Object.assign(this, {title: "Usage", everyMs: 30000});
    this.bar = new FilterBar("usage", [
      {name: "kind", label: "Agents", choices: [...KINDS].slice(1).map(([kind, words]) => [kind, words + "s"])},
      {name: "days", label: `Last ${DEFAULT_DAYS} days`,
       choices: [7, 90, 400].map((days) => [String(days), `Last ${days} days`])},
      {name: "name", label: "Exact name", exact: true},
      {name: "host", label: "Exact host", exact: true},
      {name: "user", label: "Exact user", exact: true},
    ]);
    this.body = el("div");
    this.node = el("div", heading("Usage", "Who uses what, with and without approval, and how much data left."),
                   this.bar.node, this.body);
  }

  load({kind = "agent", days = DEFAULT_DAYS, ...values}) {
    return get("usage", {...values, kind, days});
  }

  draw(usage, values) {
    const kind = values.kind ?? "agent", {total, days} = usage;
    const noun = FILTER_OF_KIND[kind] ? "session" : "sighting", isDaily = FILTER_OF_KIND[kind] || kind === "chat";
    const hasBytes = total?.bytes_out > 0;
    this.bar.show(values);
    if (!total) {
      fill(this.body, el("div.card.padded.empty", `Nothing was seen from ${usage.since} to ${usage.until}.`));
      return;
    }
    const ofAll = (part, whole) => (part === whole ? "all that were seen" : `of ${number(whole)}`);
    fill(this.body,
      isDaily && el("div.card.tiles",
        tile(number(unapprovedOf(total)), `unapproved ${plural(unapprovedOf(total), noun)}`,
             `${Math.round(100 * unapprovedOf(total) / Math.max(total.count, 1))}% of ${number(total.count)}`,
             unapprovedOf(total) && "warns"),
        tile(number(total.unapproved_users), `${plural(total.unapproved_users, "user")} without approval`,
             ofAll(total.unapproved_users, total.users)),
        tile(number(total.unapproved_hosts), `${plural(total.unapproved_hosts, "host")} without approval`,
             ofAll(total.unapproved_hosts, total.hosts)),
        hasBytes && tile(bytes(total.unapproved_bytes_out), "sent without approval", `of ${bytes(total.bytes_out)}`),
        trend(days)),
      isDaily && el("div.charts",
        dayChart(`${noun === "session" ? "Sessions" : "Visits"} a day`, days,
                 (day) => [day.approved ?? 0, unapprovedOf(day)], number),
        hasBytes && dayChart("Data sent a day", days,
          (day) => [day.bytes_out - day.unapproved_bytes_out, day.unapproved_bytes_out], bytes)),
      this.byName(usage, kind, noun, values, hasBytes), this.byPerson(usage, kind, noun, hasBytes),
      el("p.note", `${usage.since} to ${usage.until}. `,
         hasBytes ? "Bytes count only what crossed a watched network. "
           : isDaily && kind !== "mcp-server" && "No source gave the size of this traffic. ",
         kind === "chat" && "No approval covers a chat site. ",
         kind === "provider" && "A session that called two providers counts for each."));
  }

  // An unapproved count leads to its cases.
  unapproved(row, kind, filters) {
    const count = number(unapprovedOf(row));
    return FILTER_OF_KIND[kind] && unapprovedOf(row) > 0
      ? link(addressOf("queue", {[FILTER_OF_KIND[kind]]: row.name, ...filters, approval: "unapproved", show: "all"}), count)
      : count;
  }

  byName({names, names_total: all}, kind, noun, values, hasBytes) {
    const most = Math.max(...names.map((row) => row.count), 1);
    return [
      el("h2", `By ${kind === "mcp-server" ? KINDS.get(kind) : KINDS.get(kind).toLowerCase()}`,
         el("small", kind === "mcp-server" ? " · rarest first" : " · most unapproved first",
            all > names.length && `; ${number(names.length)} of ${number(all)}`)),
      table([KINDS.get(kind), "#Hosts", "#Users", noun === "session" ? "#Sessions" : "#Sightings", "#Unapproved", "",
             hasBytes ? "#Sent" : "", "Last seen"],
        names.map((row) => [
          [link(addressOf("usage", {...values, name: row.name}), el("b", row.name)), row.rare && el("span.tag", "rare")],
          number(row.hosts), number(row.users), number(row.count),
          this.unapproved(row, kind, {host: values.host, user: values.user}),
          splitBar(row.approved ?? 0, unapprovedOf(row), most), hasBytes && bytes(row.bytes_out),
          el("time", toMinute(row.last_seen))]), 12),
    ];
  }

  byPerson({people, people_total: all}, kind, noun, hasBytes) {
    return [
      el("h2", "By user and host", el("small", " · most unapproved first",
         all > people.length && `; ${number(people.length)} of ${number(all)}, and agenttap inventory lists them all`)),
      table(["User", "Host", KINDS.get(kind), noun === "session" ? "#Sessions" : "#Sightings", "#Unapproved",
             hasBytes ? "#Sent unapproved" : "", "Last seen"],
        people.map((row) => [
          row.user ?? el("span.quiet", "unknown"), row.host, row.name, number(row.count),
          this.unapproved(row, kind, {host: row.host_id, user: row.user}),
          hasBytes && bytes(row.unapproved_bytes_out), el("time", toMinute(row.last_seen))]), 10),
    ];
  }
}
