// What an adaptation recommended and did, with the new runs before and after.

import { addressOf } from "../../address.js";
import { get, list, pathOf } from "../../api.js";
import { beforeAndAfter } from "../../charts/accuracy.js";
import { h } from "../../dom.js";
import { count, errorSize, fixed, NONE, titled } from "../../format.js";
import { breakable, card, figure, table, text } from "../../parts/layout.js";
import { empty, hint, later, notice, warnings } from "../../parts/notices.js";
import { loadModel, promoteButton } from "../../parts/versions.js";
import { MEANINGS, methodName, RECOMMENDATIONS } from "../../words.js";

export async function resultView({ process, query }) {
  const asked = query.get("version");
  const version =
    asked ?? (await list(pathOf(process, "/models"))).find((own) => own.adaptation && own.parent)?.version;
  const model = version && (await loadModel(process, version));
  if (!model?.card.adaptation || !model.card.parent) {
    const upload = h("a.button", { href: addressOf(process, "adapt/upload") }, "Upload results");
    return empty(
      "No adaptation to review",
      "Upload new runs, and the outcome appears here before anything goes live.",
      upload,
    );
  }
  const { adaptation } = model.card;
  const of = (outputs) => outputs.map((output) => ({ ...output, ...adaptation.outputs[output.name] }));
  const [numbers, classes] = [of(model.numbers), of(model.classes)];
  return [
    card(
      null,
      outcome(process, model.card),
      numbers.length > 0 && table(OF_NUMBERS, numbers),
      classes.length > 0 && table(OF_CLASSES, classes),
      warnings(model.card.warnings),
      hint(
        "“Before” is the earlier model on the new runs. “After” is this version, with each run left out in its turn.",
        numbers.some(({ applied }) => applied.includes("assimilate")) &&
          " A local correction acts only near its own run, so it does not show there.",
      ),
    ),
    later(charts, model),
  ];
}

function outcome(process, own) {
  const { version, parent, live, adaptation } = own;
  const finding = adaptation.passed
    ? [h("b", `Version ${version} passed the check. `), `It is no worse than version ${parent} on the new runs.`]
    : [h("b", `Version ${version} did not pass the check. `), "The reasons are below."];
  const state = live ? "It is live." : `Version ${process.live_version} is live.`;
  const next = live
    ? h("a.button.primary", { href: addressOf(process, "try") }, "Try a joint")
    : promoteButton(process, own, { className: adaptation.passed && parent === process.live_version ? "primary" : "" });
  return notice(
    adaptation.passed ? "good" : "warning",
    h("div.row.spread", h("div", finding, h("small", state)), next),
  );
}

const change = (before, after) =>
  before === NONE && after === NONE ? NONE : h("span.unbroken", before, " → ", h("b", after));
const FIRST = [text("Output", (own) => h("b", breakable(own.name))), figure("New runs", (own) => count(own.rows))];

const OF_NUMBERS = [
  FIRST,
  figure("CoP before", (own) => fixed(own.cop, 2), MEANINGS.cop),
  text("Recommendation", ({ recommendation, rows, cop }) => {
    if (cop == null) return h("span.hint", rows ? "Too few runs to say" : "Not measured in the new runs");
    const [word, meaning] = RECOMMENDATIONS[recommendation];
    return [h("b", word), h("small", meaning)];
  }),
  text("Applied", (own) => methodName(own.applied)),
  figure("R², before → after", ({ before, after }) => change(fixed(before.r2, 2), fixed(after.r2, 2)), MEANINGS.r2),
  figure(
    "Typical error",
    ({ before, after, unit }) => change(errorSize(before.rmse), errorSize(after.rmse, unit)),
    MEANINGS.rmse,
  ),
];

const OF_CLASSES = [
  FIRST,
  text("Applied", (own) => methodName(own.applied)),
  figure("Log loss, before → after", (own) => change(fixed(own.log_loss_before, 3), fixed(own.log_loss_after, 3))),
];

async function charts({ path, numbers }) {
  const { outputs } = await get(`${path}/before-after`);
  const drawable = numbers.filter(({ name }) => outputs[name].rows);
  return h(
    "div.thirds",
    drawable.map((output) => card(titled(output), beforeAndAfter(output, outputs[output.name]))),
  );
}
