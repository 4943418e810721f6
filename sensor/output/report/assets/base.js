// Elements and words. The scripts of this folder are joined in order of name. The console uses them
// too, but for those named report_*.
"use strict";

const SEVERITIES = ["critical", "high", "medium", "low", "info"];
const ROUTES = new Map([
  ["isolate", "Isolation advised"], ["review", "Review"], ["close", "No action"]]);
const KINDS = new Map([
  ["agent", "Agent"], ["provider", "Provider"], ["mcp-server", "MCP server"], ["chat", "Chat site"],
  ["editor", "AI editor"], ["container-runtime", "Container runtime"]]);
const HIDDEN_CHARACTERS =
  /[\u0000-\u001f\u007f-\u009f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff]/g;

// Control characters and direction overrides are shown, not obeyed.
function visible(text) {
  return String(text).replace(
    HIDDEN_CHARACTERS, (c) => "\\u" + c.charCodeAt(0).toString(16).padStart(4, "0"));
}

const known = (value) => value !== null && value !== undefined && value !== false && value !== "";

// Anything but a node becomes text, so no record can become markup.
function add(parent, ...children) {
  for (const child of children.flat(Infinity).filter(known))
    parent.append(child instanceof Node ? child : visible(child));
  return parent;
}

// el("p.note", ...children)
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  return add(node, children);
}

function fill(parent, ...children) {
  parent.replaceChildren();
  return add(parent, children);
}

function styled(node, style) {
  Object.assign(node.style, style);
  return node;
}

function titled(node, title) {
  node.title = visible(title);
  return node;
}

function button(selector, onClick, ...children) {
  return Object.assign(el("button" + selector, children), {type: "button", onclick: onClick});
}

function link(href, ...children) {
  return Object.assign(el("a", children), {href});
}

// The rules' words for signals and blind spots, which come with the data.
const terms = {signals: new Map(), meanings: new Map()};

function learnTerms({signals, glossary}) {
  terms.signals = new Map(Object.entries(signals));
  terms.meanings = new Map(Object.entries(glossary));
}

const signalLabel = (name) => (name ? terms.signals.get(name)?.label ?? name : "Context");
const isRisk = (name) => known(name) && (terms.signals.get(name)?.risk ?? true);
const signalChip = (name) => titled(el("span.chip" + (isRisk(name) ? ".harmful" : ""), signalLabel(name)),
                                    joined([name, terms.meanings.get(name)], ": "));
const severityOf = ({severity}) => (SEVERITIES.includes(severity) ? severity : "info");
const severityBadge = (record) => el(`span.severity.${severityOf(record)}`, severityOf(record));

function sessionTitle({agent, host, user}) {
  const who = agent === "unknown" ? "Unknown agent" : agent ?? "LLM traffic";
  return [el("bdi", who), el("span.quiet", " on "), el("bdi", host),
          user && el("span.quiet", " as ", el("bdi", user))];
}

const percent = (share) => `${(100 * share).toFixed(2)}%`;
const number = (value) => (value ?? 0).toLocaleString("en-US");
const plural = (value, noun) => (value === 1 ? noun : noun + (noun.endsWith("s") ? "es" : "s"));
const counted = (value, noun) => `${number(value)} ${plural(value, noun)}`;
const joined = (parts, separator = ", ") => parts.filter(known).join(separator);
const distinct = (values) => [...new Set(values.filter(known))].sort();
const earliest = (times) => distinct(times)[0];
const latest = (times) => distinct(times).pop();

function few(values, most = 4) {
  const rest = values.length - most;
  return values.slice(0, most).join(", ") + (rest > 0 ? ` and ${number(rest)} more` : "");
}

function bytes(size) {
  const units = ["B", "kB", "MB", "GB", "TB", "PB"];
  let unit = 0;
  for (size ??= 0; size >= 999.95 && unit + 1 < units.length; unit++) size /= 1000;
  return `${size.toFixed(unit ? 1 : 0)} ${units[unit]}`;
}

function duration(milliseconds) {
  const s = Math.floor(milliseconds / 1000), m = Math.floor(s / 60), h = Math.floor(m / 60);
  const pair = (large, unit, small, part) => `${large} ${unit}` + (small ? ` ${small} ${part}` : "");
  if (h >= 24) return pair(Math.floor(h / 24), "d", h % 24, "h");
  if (h) return pair(h, "h", m % 60, "min");
  return m ? pair(m, "min", s % 60, "s") : `${s} s`;
}

const instant = (time) => (typeof time === "number" ? time : Date.parse(time));
const when = (time) =>
  time ? new Date(instant(time)).toISOString().slice(0, 19).replace("T", " ") : "";
const toMinute = (time) => when(time).slice(0, 16);
// Without the date where it is that of `day`.
const clock = (time, day) =>
  when(time).slice(when(time).slice(0, 10) === when(day).slice(0, 10) ? 11 : 0);
const period = (from, to) => `${when(from)} to ${clock(to, from)}`;

function groupBy(items, keysOf) {
  const groups = new Map();
  for (const item of items)
    for (const key of [keysOf(item)].flat().filter(known))
      (groups.get(key) ?? groups.set(key, []).get(key)).push(item);
  return groups;
}

// Rows of [label, value]; those without a value are left out.
function facts(rows) {
  return el("dl.facts", rows.filter(([, value]) => known(value))
    .map(([label, value]) => [el("dt", label), el("dd", value)]));
}

// A heading that starts with # is over numbers. Past `most`, rows wait behind a button.
function table(headings, rows, most = 50) {
  const cell = (tag, column, value) =>
    el(tag + (headings[column].startsWith("#") ? ".number" : ""), value);
  const draw = (part) => part.map((row) => el("tr", row.map((value, i) => cell("td", i, value))));
  const body = el("tbody", draw(rows.slice(0, most)));
  const more = rows.length > most && el("p.more", button(".link", () => {
    add(body, draw(rows.slice(most)));
    more.remove();
  }, counted(rows.length - most, "more row")));
  const head = el("thead", el("tr", headings.map((text, i) => cell("th", i, text.replace("#", "")))));
  return Object.assign(el("div.card.scrolls", el("table", head, body), more), {tabIndex: 0});
}

// With `href`, the whole tile is a link.
function tile(value, label, note, tone, href) {
  const node = el((href ? "a" : "div") + ".tile" + (tone ? "." + tone : ""),
                  el("b", value), el("span", label), el("small", note));
  return href ? Object.assign(node, {href}) : node;
}

// A bar of two parts, as a share of `most`.
function splitBar(approved, unapproved, most) {
  const part = (kind, value) =>
    value > 0 && styled(el("i." + kind), {width: percent(value / most)});
  return titled(el("span.split", part("unapproved", unapproved), part("approved", approved)),
                `${number(unapproved)} unapproved, ${number(approved)} approved`);
}

function auditTrail(audits) {
  return el("ol.trail", audits.map((audit) => el("li",
    el("span.quiet", el("b", audit.actor), " · ", el("time", toMinute(audit.time)),
       audit.details?.sessions_closed > 1 && ` · ${counted(audit.details.sessions_closed, "session")}`),
    el("p", audit.action === "note" ? audit.details?.note : audit.summary))));
}
