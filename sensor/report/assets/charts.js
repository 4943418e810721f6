// A session's timeline and its uploads. Plain elements, so they can be focused and printed.

const HARMFUL = new Set(["overprivileged", "credentials", "publish", "egress", "production",
                         "destructive", "freeze"]);
const LANE_NAMES = new Map(Object.entries({
  harness: "Agent runs", sandbox: "Container", instructions: "Instruction files", edits: "Code edits",
  validation: "Tests and linters", llm: "Model calls", agent_loop: "Agent loop",
  overprivileged: "Wide privileges", credentials: "Reads secrets", publish: "Publishes",
  egress: "Leaves sandbox", production: "Protected asset", destructive: "Destructive act",
  freeze: "During a freeze", context: "Context",
}));
const TICK_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600,
                      43200, 86400, 172800, 604800];

function axis(from, to) {
  const wanted = (to - from) / 6000;
  const step = 1000 * (TICK_SECONDS.find((s) => s >= wanted) ?? Math.ceil(wanted / 86400) * 86400);
  const [start, end] = step >= 864e5 ? [0, 10] : to - from > 864e5 ? [5, 16]
    : [11, step >= 6e4 ? 16 : 19];
  const ticks = [];
  for (let at = Math.ceil(from / step) * step; at <= to; at += step)
    ticks.push(styled(el("span.tick", when(at).slice(start, end)),
                      {left: percent((at - from) / (to - from))}));
  return el("div.lane.axis", el("span"), el("div.track", ticks));
}

// `choose` is called with the evidence that was clicked, and any that its mark covers.
function timeline(session, glossary, choose) {
  const times = [session.start, session.last_seen, ...session.evidence.map((item) => item.time)];
  const from = instant(earliest(times)), to = Math.max(instant(latest(times)), from + 1000);
  const share = (time) => Math.min(Math.max((instant(time) - from) / (to - from), 0), 1);
  const stretch = ({start, last}) => styled(
    el("i.span"), {left: percent(share(start)), width: percent(share(last) - share(start))});
  const mark = (item, _, lane) => {
    const node = button(".mark", () =>
      choose(lane.filter((other) => Math.abs(share(other.time) - share(item.time)) < 0.01)));
    return titled(styled(node, {left: percent(share(item.time))}),
                  `${when(item.time)} ${item.summary}`);
  };
  const lanes = [...groupBy(session.evidence, (item) => item.signal ?? "context")];
  return el("div.lanes.timeline", lanes.map(([signal, items]) => {
    const count = session.counts[signal];
    const label = el("span.label", LANE_NAMES.get(signal) ?? signal,
                     count > 1 && el("small", ` ×${number(count)}`));
    return el("div.lane" + (HARMFUL.has(signal) ? ".harmful" : ""),
      titled(label, joined([signal, glossary.get(signal)], ": ")),
      el("div.track", items.map((item) => item.loop && stretch(item.loop)), items.map(mark)));
  }), axis(from, to));
}

function uploadChart(loop) {
  const tallest = Math.max(...loop.uploads, 1);
  const bars = loop.uploads.map((size, i) => titled(
    styled(el("i"), {height: percent(size / tallest)}), `Turn ${i + 1}: ${bytes(size)}`));
  return el("figure.uploads",
    el("h3", "Upload per turn"),
    el("div.plot", el("div.scale", el("span", bytes(tallest)), el("span", "0")),
       el("div.bars", bars)),
    el("figcaption.note",
       `${counted(loop.turns, "turn")} sent ${bytes(loop.bytes_uploaded)}. Requests grew from ` +
       `${bytes(loop.first_request)} to ${bytes(loop.largest_request)}. `,
       loop.turns > bars.length && `The first ${bars.length} are drawn. `,
       "Each resends the conversation so far, and its content is encrypted."));
}
