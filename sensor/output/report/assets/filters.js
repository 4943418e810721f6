// What a page shows lives in its address, as #PLACE?NAME=VALUE, so that reload, Back and links work.

function addressOf(place, values = {}) {
  const query = new URLSearchParams(Object.entries(values).filter(([, value]) => known(value)));
  return `#${place}${query.size ? "?" + query : ""}`;
}

function readAddress() {
  const [place, ...query] = location.hash.slice(1).split("?");
  return {place, values: Object.fromEntries(new URLSearchParams(query.join("?")))};
}

// With `replace`, Back skips the present address, as it should while a word is being typed.
function changeAddress(place, values, replace) {
  history[replace ? "replaceState" : "pushState"](null, "", addressOf(place, values));
  dispatchEvent(new Event("hashchange"));
}

// A row of controls, each for one value of the address. A control is {name, label}, with `choices`
// as a list of [value, words] for a menu, or with `exact` for a box that takes one whole name.
class FilterBar {
  constructor(place, controls, forget = []) {
    this.fields = controls.map((control) => this.field(control));
    this.clear = button(".link", () => changeAddress(place), "Clear");
    this.node = Object.assign(el("div.filters", this.fields, this.clear), {role: "search"});
    for (const field of this.fields) {
      const commit = () => {
        const {values} = readAddress(), before = values[field.id] ?? "";
        if (before === field.value) return;
        for (const name of forget) delete values[name];
        changeAddress(place, {...values, [field.id]: field.value}, field.id === "search" && before);
      };
      field.addEventListener("change", commit);
      if (field.id === "search") field.addEventListener("input", commit);
    }
  }

  field({name, label, choices, exact}) {
    const node = choices ? el("select") : Object.assign(el("input" + (exact ? ".exact" : "")), {
      type: "search", placeholder: label, autocomplete: "off", spellcheck: false});
    return Object.assign(node, {id: name, ariaLabel: label, choices});
  }

  // `choices` may give new ones, by name.
  show(values, choices = {}) {
    for (const field of this.fields) {
      const value = values[field.id] ?? "";
      if (field.choices) this.offer(field, choices[field.id] ?? field.choices, value);
      if (field.choices || field !== document.activeElement || field.shown !== value) field.value = value;
      field.shown = value;
      field.classList.toggle("set", value !== "");
    }
    this.clear.hidden = this.fields.every((field) => !field.value);
  }

  offer(select, choices, value) {
    const all = [["", select.ariaLabel], ...choices];
    if (!all.some(([each]) => each === value)) all.push([value, value]);
    select.choices = choices;
    if (select.offered === (select.offered = JSON.stringify(all))) return;
    fill(select, all.map(([each, words]) => Object.assign(el("option", words), {value: each})));
  }

  describe() {
    return joined(this.fields.map((field) => field.value &&
      (field.id === "search" ? `“${field.value}”`
        : `${field.id} ${field.selectedOptions?.[0].text ?? field.value}`)));
  }
}

// The controls that the report and the console have in common.
function sessionControls(searchLabel) {
  return [
    {name: "search", label: searchLabel},
    {name: "host", label: "Exact host", exact: true},
    {name: "user", label: "Exact user", exact: true},
    {name: "agent", label: "Any agent", choices: []},
    {name: "provider", label: "Any provider", choices: []},
    {name: "signal", label: "Any signal",
     choices: [...terms.signals].map(([name, {label}]) => [name, label])},
    {name: "severity", label: "Any severity", choices: SEVERITIES.map((name) => [name, name])},
    {name: "verdict", label: "Any verdict",
     choices: ["malicious", "suspicious", "inconclusive", "potentially_benign", "benign"]
       .map((name) => [name, name.replace("_", " ")])},
    {name: "route", label: "Any route", choices: [...ROUTES]},
    {name: "approval", label: "Any approval",
     choices: [["approved", "approved"], ["unapproved", "unapproved"]]},
  ];
}
