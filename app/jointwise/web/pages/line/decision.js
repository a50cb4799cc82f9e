// One recorded decision as it was answered: a joint, or a batch of them.

import { get } from "../../api.js";
import { fill, h } from "../../dom.js";
import { count, counted, exactMoment, listed, moment, NONE, setting } from "../../format.js";
import { answerView, settingsList, verdictCounts, verdictMark } from "../../parts/answer.js";
import { button } from "../../parts/fields.js";
import { card, facts, figure, table, text } from "../../parts/layout.js";
import { hint, notice } from "../../parts/notices.js";
import { enterResult, withdrawResult } from "../../parts/observation.js";
import { DOMAIN, SOURCES, WORST_FIRST } from "../../words.js";

const ROWS_SHOWN = 300;

export async function decisionView(viewed, id, search, address) {
  const decision = await get(`/decisions/${encodeURIComponent(id)}`);
  const process = viewed?.name === decision.process ? viewed : undefined;
  const record = facts([
    ["Answered", exactMoment(decision.created_at)],
    ["Process", decision.process],
    ["Asked by", decision.key],
    ["Decision", decision.decision_id],
  ]);
  const back = h("a.button", { href: address() }, "Back to the list");
  return [
    card(null, h("div.row.spread.compact", record, back)),
    decision.batch ? batchView(process, decision, search) : jointView(process, decision),
  ];
}

function jointView(process, joint) {
  const { reference, joint: position, inputs, observations, error } = joint;
  const unitOf = (name) => joint.outputs[name]?.unit;
  const results = ({ failed, outputs }) =>
    [
      failed && "The run broke down",
      ...Object.entries(outputs).map(([name, value]) => `${name} ${setting(value, unitOf(name))}`),
    ]
      .filter(Boolean)
      .join(", ");
  const columns = [
    text("Reported", (each) => `${moment(each.created_at)} by ${each.key}`),
    text("Source", (each) => SOURCES[each.source]),
    text("Result", (each) => (each.withdrawn ? [h("s", results(each)), " Withdrawn"] : results(each))),
    process && figure("", (each) => !each.withdrawn && button("Withdraw", () => withdrawResult(process, each))),
  ];
  const enter = process && !error && button("Enter the result", () => enterResult(process, joint, "production"));
  return [
    card(
      [reference ?? "No part reference", position].filter(Boolean).join(" · "),
      error ? notice("error", error) : answerView(joint),
    ),
    card("Inputs", settingsList(inputs, process)),
    card(
      "True results",
      observations.length ? table(columns, observations) : hint("None has been reported."),
      h("div.row", enter),
    ),
  ];
}

/** One row of a batch, in the shape of a single decision. */
function rowOf(batch, row) {
  const pick = (value) => {
    if (Array.isArray(value)) return value[row];
    if (value?.constructor !== Object) return value;
    return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, pick(inner)]));
  };
  const { warnings, observations, errors, ...columns } = batch;
  const joint = pick(columns);
  joint.domain.reasons ??= [];
  return { ...joint, row, warnings, error: errors[row], observations: observations.filter((each) => each.row === row) };
}

function cause({ domain, verdict, outputs }, row) {
  if (domain.status[row] === "outside") return DOMAIN.outside;
  if (["ok", "undefined"].includes(verdict[row])) return NONE;
  return (
    listed(Object.keys(outputs).filter((name) => outputs[name].verdict[row] === verdict[row])) || "Risk of a failed run"
  );
}

function batchView(process, batch, search) {
  const cell = (name, row) => (Array.isArray(batch[name]) ? batch[name][row] : batch[name]);
  const rows = batch.verdict
    .map((_, row) => row)
    .filter((row) => Object.entries(search).every(([name, wanted]) => !wanted || cell(name, row) === wanted))
    .sort((a, b) => WORST_FIRST.indexOf(batch.verdict[a]) - WORST_FIRST.indexOf(batch.verdict[b]));
  const opened = h("div.stack", { tabIndex: -1 });
  const open = (row) => fill(opened, jointView(process, rowOf(batch, row))).focus();
  const columns = [
    figure("No.", (row) => row + 1),
    text("Part reference", (row) => cell("reference", row) ?? NONE),
    text("Joint", (row) => cell("joint", row) ?? NONE),
    text("Verdict", (row) => verdictMark(batch.verdict[row])),
    text("Because of", (row) => batch.errors[row] ?? cause(batch, row)),
    figure("", (row) => button("Open", () => open(row), { "aria-label": `Open joint ${row + 1}` })),
  ];
  const shown = rows.slice(0, ROWS_SHOWN);
  return [
    card(
      `A batch of ${counted(batch.verdict.length, "joint")}`,
      verdictCounts(batch.counts),
      h("div.scrolling.tall", { tabIndex: 0 }, table(columns, shown)),
      hint(
        "The worst come first.",
        shown.length < batch.verdict.length &&
          ` ${count(shown.length)} are shown: search by part reference and joint for others.`,
      ),
    ),
    opened,
  ];
}
