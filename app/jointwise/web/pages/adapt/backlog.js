// What has been asked that the live model cannot be trusted on.

import { addressOf } from "../../address.js";
import { list, pathOf } from "../../api.js";
import { h } from "../../dom.js";
import { count, counted, sentence, setting } from "../../format.js";
import { settingsList } from "../../parts/answer.js";
import { button } from "../../parts/fields.js";
import { card, figure, heading, table, text } from "../../parts/layout.js";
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
  const [gaps, points] = ["collect_data", "simulate_point"].map((action) =>
    entries.filter((entry) => entry.action === action),
  );
  const asked = figure("Asked", (entry) => `${count(entry.asked)}×`);
  const why = (entry) => [
    entry.reasons.map((reason) => h("div", sentence(reason))),
    h("details", h("summary", "The latest joint asked about"), settingsList(entry.inputs, process)),
  ];
  const remedy = ({ plan: { body } }) => plan(`Plan ${counted(body.count, "run")}`, { request: JSON.stringify(body) });
  const enter = (entry) => button("Enter result", () => enterResult(process, entry, "simulation"));
  const inputs = process.inputs.map((input) => figure(heading(input), (entry) => setting(entry.inputs[input.name])));
  return [
    gaps.length > 0 &&
      card(
        "Outside the trained region",
        hint("Each needs a planned set of runs. It leaves this list once the live model can answer it."),
        table([asked, text("Why", why), figure("", remedy)], gaps),
      ),
    points.length > 0 &&
      card(
        "Joints that the model is unsure of",
        hint("One simulation or test settles each."),
        h("div.dense", table([text("", enter), asked, inputs], points)),
      ),
    entries.length === MOST_ENTRIES && hint(`These are the ${MOST_ENTRIES} most asked.`),
  ];
}
