// What a hunt or a sensor could and could not see.

// The time that was looked at, how much of it no record covers, and how much more was left out.
function coveredTime({start, end, covered_seconds: covered, left_out: leftOut}) {
  if (!start) return null;
  const from = instant(start), to = instant(end), lost = to - from - 1000 * (covered ?? Infinity);
  return {from, to, missing: lost >= 1000 ? lost : 0,
          leftOut: leftOut ? instant(leftOut.end) - instant(leftOut.start) : 0};
}

function coverageTiles(coverage) {
  const {hosts = {}, packets} = coverage, time = coveredTime(coverage), lost = packets?.gaps ?? 0;
  const countTile = (count, noun, where, note, warns) =>
    tile(number(count), `${plural(count, noun)} ${where}`, note, warns && "warns");
  return el("div.tiles",
    time ? tile(duration(time.to - time.from - time.missing), "time covered",
                joined([time.missing > 0 && `${duration(time.missing)} with no record`,
                        time.leftOut > 0 && `${duration(time.leftOut)} left out`]) ||
                  `from ${toMinute(time.from)}`,
                (time.missing > 0 || time.leftOut > 0) && "warns")
      : tile("None", "time covered", null, "warns"),
    countTile(hosts.in_feeds, "host", "in endpoint feeds",
              hosts.out_of_scope ? `${number(hosts.out_of_scope)} out of scope` : "processes and files",
              !hosts.in_feeds),
    countTile(hosts.on_wire, "address", "on the network",
              `${counted(hosts.in_both, "host")} seen by both`, !hosts.on_wire),
    countTile(hosts.without_feed, "address", "with no feed", "seen by their traffic alone",
              hosts.without_feed),
    packets?.packets
      ? countTile(lost, "gap", "from packet loss", `in ${counted(packets.packets, "packet")}`, lost)
      : tile("None", "packets read", "loss is unknown", "warns"));
}

// One bar for each input, so that hours which only one side saw stand out.
function coverageLanes(coverage) {
  const {start, end, inputs = [], holes = [], left_out: leftOut} = coverage;
  const from = instant(earliest([start, leftOut?.start])), length = Math.max(instant(end) - from, 1);
  const share = (at) => Math.min(Math.max((instant(at) - from) / length, 0), 1);
  const bar = (kind, first, last, words) => titled(
    styled(el("i.span." + kind), {left: percent(share(first)), width: percent(share(last) - share(first))}),
    `${words}: ${period(first, last)}`);
  const lane = (label, kind) => {
    const spans = inputs.filter((input) => input.kind === kind && input.first);
    return el("div.lane", el("span.label", label), el("div.track", spans.length ? [
      spans.map((input) => bar(kind, input.first, input.last, input.source)),
      holes.filter((hole) => [kind, "all"].includes(hole.side))
        .map((hole) => bar("hole", hole.start, hole.end, "No record")),
      leftOut && bar("hole", leftOut.start, leftOut.end, `Left out by ${leftOut.cause}`),
    ] : el("small.absent", "none")));
  };
  return el("div.lanes", lane("Packet captures", "capture"), lane("Feeds and logs", "feed"),
            axis(from, from + length));
}

function coverageCard(coverage) {
  const bounds = joined([coverage.since && `from ${when(coverage.since)}`,
                         coverage.until && `until ${when(coverage.until)}`], " ");
  return el("div.card.coverage",
    coverageTiles(coverage),
    coverage.start && coverageLanes(coverage),
    bounds && el("p.note.bounds", `Only sessions ${bounds} were looked for.`),
    coverage.gaps?.length > 0 && el("div.gaps", el("h3", "What could not be seen"),
                                    el("ul", coverage.gaps.map((gap) => el("li", gap)))));
}

function inputResult(input) {
  const state = input.kind === "unknown" ? "skipped" : joined([
    known(input.used) && `${number(input.used)} used`,
    input.unreadable > 0 && `${number(input.unreadable)} unreadable`,
    input.dropped > 0 && `${number(input.dropped)} dropped`,
  ]);
  return [state || (!input.error && "read whole"), input.error && el("div.problem", input.error)];
}
