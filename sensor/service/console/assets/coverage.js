// Coverage and health: each sensor, what it reads, and the hosts that went quiet.

function sensorState({state}) {
  return el("span.tag" + (state === "running" ? ".fine" : ""), state);
}

function sensorSection(sensor) {
  const {coverage = {}, health = []} = sensor, inputs = coverage.inputs ?? [];
  return [
    el("h2", sensor.sensor ?? "Saved output", sensor.state !== "saved" && sensorState(sensor),
       el("small", " · ", joined([sensor.command, coverage.version && `version ${coverage.version}`,
                                  sensor.time && `last reported ${toMinute(sensor.time)}`]))),
    health.length > 0 && table(["Problem", "Severity", "Since"], health.map((record) =>
      [record.summary, severityBadge(record), el("time", toMinute(record.time))])),
    coverageCard(coverage),
    inputs.length > 0 && table(["Input", "Format", "#Records", "Last record", "Result"], inputs.map((each) =>
      [each.source, each.format, number(each.records), el("time", toMinute(each.last)), inputResult(each)]), 10),
  ];
}

function blindHosts({quiet, without_feed: unfed, without_feed_count: allUnfed}) {
  const cases = (host, words) => link(addressOf("queue", {host, show: "all"}), words);
  return [
    el("h2", "Hosts that went quiet"),
    !quiet.length ? el("p.note", "Every host that has reported still does.")
      : table(["Host", "Tool", "Source", "Last reported"], quiet.map((host) => [
        cases(host.host_id ?? host.host, host.host), host.tool, host.source, el("time", toMinute(host.last_seen))]), 10),
    unfed.length > 0 && [
      el("h2", "Addresses with no endpoint feed",
         allUnfed > unfed.length && el("small", ` · ${number(unfed.length)} of ${number(allUnfed)}`)),
      table(["Address", "Name", "Sensor", "Last on the network"], unfed.map((each) => [
        cases(each.address, each.address), each.name, each.sensor, el("time", toMinute(each.last_seen))]), 10),
    ],
  ];
}

class CoveragePage {
  constructor() {
    Object.assign(this, {title: "Coverage", everyMs: 15000, node: el("div")});
  }

  load() {
    return get("coverage");
  }

  draw(data) {
    const {sensors, blind_spots: spots, sessions, hosts} = data;
    const having = (state) => sensors.filter((sensor) => sensor.state === state).length;
    const problems = sensors.reduce((sum, sensor) => sum + (sensor.health?.length ?? 0), 0);
    fill(this.node,
      heading("Coverage and health", "An empty queue means little where nothing was watched."),
      !app.me.read_only && el("div.card.tiles",
        tile(number(having("running")), `${plural(having("running"), "sensor")} running`,
             `${number(having("stopped"))} stopped`, !having("running") && "harms"),
        tile(number(having("silent")), "silent", "gone without a word", having("silent") && "harms"),
        tile(number(problems), `health ${plural(problems, "problem")}`, "raised now", problems && "warns"),
        hosts && tile(number(hosts.quiet.length), `${plural(hosts.quiet.length, "host")} went quiet`,
                      `${number(hosts.reporting)} reporting`, hosts.quiet.length && "warns")),
      hosts && blindHosts(hosts),
      app.me.incomplete && el("p.problem", "Part of the saved output could not be read. The console's log says which."),
      sensors.length ? sensors.map(sensorSection)
        : el("div.card.padded.empty", app.me.read_only
          ? "The saved output holds no coverage record, so what was watched is unknown."
          : "No sensor has reported to this store, so nothing may be watched."),
      Object.keys(spots).length > 0 && [
        el("h2", "Blind spots", el("small", ` · in ${counted(sessions, "stored session")}`)),
        table(["Blind spot", "#Sessions", "Meaning"],
              Object.entries(spots).sort((a, b) => b[1] - a[1])
                .map(([name, count]) => [code(name), number(count), terms.meanings.get(name)])),
      ]);
  }
}
