// Every method that was tried for each output, and which of them make the prediction.

import { h } from "../../dom.js";
import { errorSize, fixed, NONE, percent, toSpread, withUnit } from "../../format.js";
import { card, figure, shareBar, table, text } from "../../parts/layout.js";
import { hint } from "../../parts/notices.js";
import { MEANINGS, methodName } from "../../words.js";

const TREATMENTS = { keep: "with the failed runs' values", drop: "without the failed runs' values" };

export function methodsView({ model }) {
  const { zones } = model.card;
  const ofZones = (output) =>
    zones.length && output.kind === "number"
      ? zones.map((zone) => comparison(`${output.name}, for ${zoneName(zone)}`, output, zone.outputs[output.name]))
      : comparison(output.name, output, output.card);
  return [
    hint(
      "Each method was tested on the same left-out runs. Smaller errors are better.",
      model.card.failure && " Failed runs are not scored here, so the errors may differ from those under Accuracy.",
    ),
    model.outputs.map(ofZones),
  ];
}

export function zoneName({ inputs, rows }) {
  const labels = Object.values(inputs).flatMap((trained) => trained.categories ?? []);
  return labels.length ? labels.join(", ") : `the zone of ${rows} runs`;
}

function comparison(title, { kind, unit }, { candidates, folds }) {
  const error = (each) => each.rmse ?? each.log_loss;
  const worst = Math.max(...candidates.map(error)) || 1;
  const bar = (label) => (each) => shareBar(error(each) / worst, h("span.unbroken", label(error(each))));
  const usual = candidates.find((each) => each.weight)?.filtered_values;
  const size = (value) => withUnit(toSpread(value, worst / 10), unit);
  const errors =
    kind === "number"
      ? [
          {
            ...text("Typical error (RMSE)", bar(size)),
            meaning: MEANINGS.rmse,
          },
          figure("Mean error size", (each) => size(each.mae)),
          figure("Largest error", (each) => errorSize(each.max_error, unit)),
        ]
      : [
          text(
            "Log loss",
            bar((loss) => fixed(loss, 3)),
          ),
          figure("F-score", (each) => fixed(each.f_score, 3)),
        ];
  const columns = [
    text("Method", (each) => [
      h(each.weight ? "b" : "span", methodName(each.method)),
      each.filtered_values !== usual && h("span.hint", " ", TREATMENTS[each.filtered_values]),
    ]),
    errors,
    figure("Share of the prediction", (each) => (each.weight ? h("b", percent(each.weight)) : NONE)),
  ];
  return card(
    title,
    table(
      columns,
      [...candidates].sort((a, b) => error(a) - error(b)),
    ),
    hint(folds),
  );
}
