// The list of rules, with testing and removing one.

import { call, get } from "../core/api.js";
import { ask, tell, waitFor } from "../core/dialogs.js";
import { h } from "../core/dom.js";
import { bullets, empty, heading } from "../core/parts.js";
import { addScreen } from "../core/screens.js";
import { capital, count, facts, lasting, sentence } from "../core/words.js";
import { editRule, LIVENESS, rulePath, STATUSES } from "./rule-form.js";

function conditions(rule) {
  const who = [...rule.people.map((person) => person.name), ...rule.groups.map((group) => `the group ${group}`)];
  return facts(
    (who.length ? who : rule.status.map((status) => STATUSES[status])).join(", ") || "Anyone",
    rule.live !== null && LIVENESS[rule.live],
    rule.cameras.length && `at ${rule.cameras.join(", ")}`,
    rule.zones.length && `in ${rule.zones.join(", ")}`,
    [...rule.days, ...rule.hours].join(", "),
    rule.days.length + rule.hours.length && rule.timezone,
    rule.after && `after ${lasting(rule.after)}`,
  );
}

async function sendTest(rule) {
  const sending = call("POST", `${rulePath(rule.name)}/test`, undefined, { seconds: 210 });
  const trials = await waitFor("Sending a test", "A service has 20 seconds to answer.", sending);
  const line = ({ address, sent, problem }) =>
    [address, sent ? "sent" : "not sent", problem].filter(Boolean).join(": ");
  return tell(trials.every((trial) => trial.sent) ? "Test sent" : "Test failed", bullets(trials.map(line)));
}

function remove(rule) {
  const body = h("p", "It raises no more alerts, and its addresses are deleted. Its earlier alerts stay.");
  return ask(`Remove ${rule.name}?`, body, "Remove", () => call("DELETE", rulePath(rule.name)), "danger");
}

function card(rule, view) {
  const delivery = facts(
    rule.addresses.length ? `Sends to ${count(rule.addresses.length, "address", "addresses")}` : "Sends no message",
    rule.cooldown && `cooldown ${lasting(rule.cooldown)}`,
    !rule.editable && "from the config file",
  );
  return h(
    "section.card.stack",
    { key: rule.name },
    h("h2", h("bdi", rule.name)),
    h("p", capital(conditions(rule))),
    h("p.muted", delivery),
    rule.doubts.map((doubt) => h("p.problem", sentence(doubt))),
    h(
      ".row.changes",
      rule.addresses.length > 0 && h("button", { onclick: () => sendTest(rule) }, "Send a test"),
      rule.editable && h("button", { onclick: () => editRule(view, rule) }, "Edit"),
      rule.editable && h("button.danger", { onclick: () => remove(rule) }, "Remove"),
    ),
  );
}

const draw = (rules, view) => [
  heading("Rules", h("button.primary.changes", { onclick: () => editRule(view) }, "Add a rule")),
  rules.length
    ? h(
        ".stack",
        rules.map((rule) => card(rule, view)),
      )
    : empty("No rules yet", "A rule chooses the visits that raise an alert, and can send a message to your phone."),
];

addScreen({ path: "alerts/rules", title: "Rules", follows: ["people"], load: () => get("rules"), draw });
