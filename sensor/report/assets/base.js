// Elements and words. The scripts of this folder are joined in order of name; start.js runs last.
"use strict";

const SEVERITIES = ["critical", "high", "medium", "low", "info"];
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

const percent = (share) => `${(100 * share).toFixed(2)}%`;
const number = (value) => (value ?? 0).toLocaleString("en-US");
const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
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
  if (h >= 48) return pair(Math.floor(h / 24), "d", h % 24, "h");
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
  return el("div.card.scrolls", el("table", head, body), more);
}

function readHunt() {
  const records = groupBy(
    Array.from(document.querySelectorAll("script[type='application/json']"),
               (node) => JSON.parse(node.textContent)),
    (record) => record.type);
  const [report] = records.get("report");
  return {
    coverage: records.get("coverage")[0],
    sessions: (records.get("session") ?? []).filter((session) => session.state !== "superseded"),
    inventory: records.get("inventory") ?? [],
    files: new Map(report.files.map((file) => [file.source, file])),
    glossary: new Map(Object.entries(report.glossary)),
  };
}
