// The approvals, with the stored sessions that each fits.

class ApprovalsPage {
  constructor() {
    Object.assign(this, {title: "Approvals", everyMs: 15000, node: el("div")});
  }

  load() {
    return get("approvals");
  }

  draw({approvals}) {
    const having = (status) => approvals.filter((approval) => approval.status === status).length;
    const soon = approvals.filter(({expires, status}) =>
      expires && status !== "expired" && instant(expires) < Date.now() + 14 * DAY_MS).length;
    fill(this.node,
      heading("Approvals", "Approved use raises no alert unless it shows a risk that the approval does not allow.",
              canAct() && button(".button.primary", () => this.add(), "Add approval…")),
      el("div.card.tiles",
        tile(number(having("used")), "in use", "fit a stored session"),
        tile(number(having("unused")), "unused", "fit none"),
        tile(number(soon), "expiring", "within 14 days", soon && "warns"),
        tile(number(having("expired")), "expired", "still cover their time")),
      !approvals.length ? el("div.card.padded.empty", "There are no approvals.")
        : table(["Reason", "Covers", "#Hits", "Last hit", "Valid", "Added by", ""],
                [...approvals].sort((a, b) => b.hits - a.hits).map((approval) => this.row(approval)), 100));
  }

  row(approval) {
    const {id, reason, status, hits, starts, expires} = approval;
    return [
      [el("b", reason ?? id), status !== "used" && el("span.tag", status)], approvalScope(approval), number(hits),
      el("time", toMinute(approval.last_hit)),
      [starts && el("div", el("time", `from ${toMinute(starts)}`)), el("time", expires ? `until ${toMinute(expires)}` : "no expiry")],
      approval.source === "config" ? el("span.quiet", "configuration") : approval.added_by,
      canAct() && approval.source !== "config" && button(".link", () => this.remove(approval), "Remove…"),
    ];
  }

  add() {
    const risks = [...terms.signals.keys()].filter(isRisk), any = {placeholder: "any"};
    ask("Add an approval", [
      el("p.note", "Fill in at least one of the first four. In them, * and ? match anything."),
      el("div.pairs", field("Agent", input("agent", any)), field("Providers, between commas", input("providers", any)),
         field("Host", input("host", any)), field("User", input("user", any)),
         field("Starts", input("starts", {type: "date"}), "Empty covers all stored sessions."), expiryField()),
      signalBoxes(risks), field("Reason, such as a ticket", input("reason", {required: true})),
    ], "Add approval", ({providers, ...values}) => post("approvals", {...values, providers: providers && [providers]}));
  }

  remove(approval) {
    ask("Remove this approval", [
      el("p", approvalName(approval), ` fits ${counted(approval.hits, "stored session")}.`), field("Why", noteBox(false)),
    ], "Remove", (values) => post(`approvals/${approval.id}/remove`, values), true);
  }
}
