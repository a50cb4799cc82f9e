// Finding recorded decisions by part reference. A line's key has no process, and sees its own decisions.

import { addressOf, go, withQuery } from "../../address.js";
import { get } from "../../api.js";
import { h } from "../../dom.js";
import { counted, exactMoment, NONE } from "../../format.js";
import { verdictCounts, verdictMark } from "../../parts/answer.js";
import { field, form, submitButton, textInput } from "../../parts/fields.js";
import { card, figure, table, text } from "../../parts/layout.js";
import { empty, later } from "../../parts/notices.js";
import { decisionView } from "./decision.js";

const PAGE = 50;

export function decisionsView({ process, query }) {
  const search = { reference: query.get("reference"), joint: query.get("joint") };
  const address = (more) =>
    process
      ? addressOf(process, "line/decisions", { ...search, ...more })
      : withQuery("#/decisions", { ...search, ...more });
  if (query.has("id")) return decisionView(process, query.get("id"), search, address);
  const reference = textInput(search.reference, { autofocus: true, placeholder: "Serial number or VIN" });
  const joint = textInput(search.joint);
  const find = () => go(address({ reference: reference.value.trim(), joint: joint.value.trim() }));
  return card(
    null,
    form(find, h("div.row.ends", field("Part reference", reference), field("Joint", joint), submitButton("Find"))),
    later(matches, process, { ...search, before: query.get("before") }, address),
  );
}

async function matches(process, search, address) {
  const { items, next } = await get("/decisions", { ...search, process: process?.name, limit: PAGE });
  if (!items.length) {
    return search.reference || search.joint
      ? empty("No decision matches", "Type the whole reference as the line sent it, capital letters included.")
      : empty("No decisions yet", "Every answer that the service gives is recorded, and appears here.");
  }
  const batchOf = ({ counts, rows }) => `${rows ? `${rows.length} of ` : ""}${counted(counts.joints, "joint")}`;
  const columns = [
    text("Time", (each) => h("a.unbroken", { href: address({ id: each.decision_id }) }, exactMoment(each.created_at))),
    !process && text("Process", (each) => [each.process, each.synthetic && h("small", "Synthetic data")]),
    text("Part reference", (each) => each.reference ?? (each.batch ? (search.reference ?? "In the batch") : NONE)),
    text("Joint", (each) => (each.batch ? batchOf(each) : (each.joint ?? NONE))),
    text("Verdict", (each) =>
      each.batch
        ? [each.rows && h("small", "In the whole batch:"), verdictCounts(each.counts)]
        : verdictMark(each.verdict),
    ),
    figure("Version", (each) => each.version),
    text("Asked by", (each) => each.key),
  ];
  return [
    table(columns, items),
    next && h("div.row", h("a.button", { href: address({ before: next }) }, "Older decisions")),
  ];
}
