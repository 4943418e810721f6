// Forms and dialogs. A field's `name` is its key in the request.

function input(name, properties = {}) {
  return Object.assign(el("input"), {name, autocomplete: "off"}, properties);
}

function menu(name, choices, chosen) {
  const options = choices.map(([value, words]) =>
    Object.assign(el("option", words), {value, selected: value === chosen}));
  return Object.assign(el("select", options), {name});
}

const field = (label, control, hint) =>
  el("label.field", el("span", label), control, hint && el("small", hint));
const tickBox = (name, ...words) => el("label.tick-box", input(name, {type: "checkbox"}), el("span", words));
const noteBox = (required) => Object.assign(el("textarea"), {name: "note", rows: 2, required, maxLength: 2000});

const EXPIRIES = [["30d", "in 30 days"], ["90d", "in 90 days"], ["365d", "in a year"], ["never", "never"]];
const expiryField = () => field("Expires", menu("expires", EXPIRIES, "90d"));

function signalBoxes(signals) {
  const box = (value) => el("label.tick-box", input("allow_signals", {type: "checkbox", value}),
                            el("span", signalLabel(value)));
  return signals.length > 0 &&
    el("fieldset.boxes", el("legend", "Also allow these risks"), signals.map(box));
}

// Empty fields are left out. Boxes that share a name give a list.
function formValues(form) {
  const values = {};
  for (const control of form.elements) {
    const {name, type, value, checked} = control;
    if (!name || control.matches(":disabled")) continue;
    if (type !== "checkbox") values[name] = value.trim() || undefined;
    else if (checked) values[name] = value === "on" ? true : [...values[name] ?? [], value];
  }
  return values;
}

// `send` gets the values. A refusal shows in the form, which keeps what was typed.
function form(children, buttons, send) {
  const problem = Object.assign(el("p.problem"), {role: "alert"});
  const node = el("form", children, problem, el("div.buttons", buttons));
  node.onsubmit = async (event) => {
    event.preventDefault();
    if (node.sending) return;
    node.sending = true;
    fill(problem);
    await send(formValues(node)).catch((error) => fill(problem, error.message));
    node.sending = false;
  };
  return node;
}

// `send` returns the API's answer, whose `summary` is then shown.
function ask(title, children, verb, send, danger) {
  const dialog = Object.assign(el("dialog"), {ariaLabel: visible(title), onclose: () => dialog.remove()});
  const buttons = [el("button.button." + (danger ? "danger" : "primary"), verb),
                   button(".button", () => dialog.close(), "Cancel")];
  add(dialog, el("h2", title), form(children, buttons, async (values) => {
    const answer = await send(values);
    dialog.close();
    announce(answer);
  }));
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

function announce({summary, warnings = []}) {
  const notice = fill(document.getElementById("notice"), summary, warnings.map((text) => el("small", text)));
  clearTimeout(notice.timer);
  notice.timer = setTimeout(() => fill(notice), warnings.length ? 20000 : 6000);
  refresh();
}

const VERDICTS = [["benign", "Benign"], ["malicious", "Malicious"], ["inconclusive", "Inconclusive"]];
const verdictField = () => field("Verdict", Object.assign(menu("verdict", [["", "Choose…"], ...VERDICTS]),
                                                          {required: true}));
