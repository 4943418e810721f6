// A session's timeline and its uploads. Plain elements, so they can be focused and printed.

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

// A record keeps the first and last few items of each signal. The rest lie between the two halves.
function leftOut(items, count) {
  const half = items.length / 2;
  return count > items.length && Number.isInteger(half) && half > 1 &&
    {count: count - items.length, start: items[half - 1].time, last: items[half].time};
}

// `choose` is called with the evidence that was clicked, and any that its mark covers.
function timeline(session, choose) {
  const times = [session.start, session.last_seen, ...session.evidence.map((item) => item.time)];
  const from = instant(earliest(times)), to = Math.max(instant(latest(times)), from + 1000);
  const share = (time) => Math.min(Math.max((instant(time) - from) / (to - from), 0), 1);
  const stretch = (node, {start, last}) =>
    styled(node, {left: percent(share(start)), width: percent(share(last) - share(start))});
  const middle = (rest) => rest && titled(
    stretch(el("i.span.middle", share(rest.last) - share(rest.start) > 0.15 &&
               el("small", `${number(rest.count)} more`)), rest),
    `${number(rest.count)} more from ${period(rest.start, rest.last)}, counted and not listed`);
  const mark = (item, _, lane) => {
    const node = button(".mark", () =>
      choose(lane.filter((other) => Math.abs(share(other.time) - share(item.time)) < 0.01)));
    titled(styled(node, {left: percent(share(item.time))}), `${when(item.time)} ${item.summary}`);
    return Object.assign(node, {tabIndex: -1, ariaLabel: node.title}); // the list below takes the keys
  };
  const lanes = [...groupBy(session.evidence, (item) => item.signal ?? "context")];
  return el("div.lanes.timeline", lanes.map(([signal, items]) => {
    const count = session.counts[signal];
    const label = el("span.label", signalLabel(items[0].signal),
                     count > 1 && el("small", ` ×${number(count)}`));
    return el("div.lane" + (isRisk(items[0].signal) ? ".harmful" : ""),
      titled(label, joined([signal, terms.meanings.get(signal)], ": ")),
      el("div.track", items.map((item) => item.loop && stretch(el("i.span"), item.loop)),
         middle(leftOut(items, count)), items.map(mark)));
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
       "Their content is encrypted."));
}
