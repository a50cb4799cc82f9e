// What has been asked that the live model cannot be trusted on.

import { addressOf } from "../../address.js";
import { list, pathOf } from "../../api.js";
import { h } from "../../dom.js";
import { count, counted, sentence } from "../../format.js";
import { settingsList } from "../../parts/answer.js";
import { button } from "../../parts/fields.js";
import { card, figure, table, text } from "../../parts/layout.js";
import { empty, hint } from "../../parts/notices.js";
import { enterResult } from "../../parts/observation.js";

const MOST_ENTRIES = 50;

export async function backlogView({ process }) {
  const entries = await list(pathOf(process, "/backlog"), { limit: MOST_ENTRIES });
  const plan = (label, query) => h("a.button", { href: addressOf(process, "adapt/plan", query) }, label);
  if (!entries.length) {
    const said = "Joints that the model cannot be trusted on appear here once a line or an engineer asks about them.";
    return empty("Nothing is waiting", said, plan("Plan runs anyway"));
  }
  const isPoint = (entry) => entry.action === "simulate_point";
  const why = (entry) => [
    h("b", isPoint(entry) ? "The model is unsure of this joint" : "Outside the trained region"),
    entry.reasons.map((reason) => h("div", sentence(reason))),
    h(
      "details",
      { open: isPoint(entry) },
      h("summary", "The latest joint asked about"),
      settingsList(entry.inputs, process),
    ),
  ];
  const remedy = (entry) =>
    isPoint(entry)
      ? button("Enter its result", () => enterResult(process, entry, "simulation"))
      : plan(`Plan ${counted(entry.plan.body.count, "run")}`, { request: JSON.stringify(entry.plan.body) });
  const columns = [figure("Times asked", (entry) => count(entry.asked)), text("Why", why), figure("", remedy)];
  return card(
    null,
    hint("The most asked first. An entry goes once the live model can answer it."),
    table(columns, entries),
    entries.length === MOST_ENTRIES && hint(`These are the first ${MOST_ENTRIES}.`),
  );
}
