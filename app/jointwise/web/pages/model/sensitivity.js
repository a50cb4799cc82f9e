// Which input moves which output, as a matrix of Sobol indices.

import { pathOf, post } from "../../api.js";
import { fill, h } from "../../dom.js";
import { NONE, percent } from "../../format.js";
import { field, select } from "../../parts/fields.js";
import { card, figure, heading, table, text } from "../../parts/layout.js";
import { hint, later, notice } from "../../parts/notices.js";

const ARROWS = { increasing: "↑", decreasing: "↓", mixed: "↕" };
const NOTABLE_SHARE_OUTSIDE = 0.1;

export function sensitivityView({ model }) {
  const choices = Object.entries(model.card.inputs)
    .filter(([, trained]) => trained.categories?.length > 1)
    .map(([name, { categories }]) => [name, select([["", "All"], ...categories])]);
  const matrix = h("div");
  function study() {
    const fixed = choices.filter(([, choice]) => choice.value).map(([name, choice]) => [name, choice.value]);
    fill(matrix, later(sensitivityMatrix, model, Object.fromEntries(fixed)));
  }
  study();
  const filters = h(
    "div.row",
    { onchange: study },
    choices.map(([name, choice]) => field(name, choice)),
  );
  return card(null, filters, matrix);
}

async function sensitivityMatrix({ process, card: own, inputs, classes }, fixed) {
  const study = await post(pathOf(process, "/studies/sensitivity"), { version: own.version, fixed });
  const effects = Object.values(study.outputs);
  const weight = ({ name }) => effects.reduce((sum, ofOutput) => sum + (ofOutput[name]?.total ?? 0), 0);
  const varied = inputs.filter(({ name }) => !(name in fixed)).sort((a, b) => weight(b) - weight(a));
  const title = (name) => heading({ name, unit: classes.some((each) => each.name === name) && "chance of a good one" });
  const columns = Object.entries(study.outputs).map(([output, ofOutput]) =>
    figure(title(output), ({ name }) => cell(ofOutput[name])),
  );
  return [
    hint(
      "The share of each output's variation that an input takes part in, over the trained ranges (total Sobol index). ",
      "As the input rises, the output ↑ rises, ↓ falls or ↕ does either.",
    ),
    h("div.matrix", table([text("Input", ({ name }) => name), columns], varied)),
    study.share_outside > NOTABLE_SHARE_OUTSIDE &&
      notice(
        "warning",
        `${percent(study.share_outside)} of the combinations tried lie outside the trained region, because the inputs `,
        "did not vary independently in your runs. Read these shares as a guide.",
      ),
  ];
}

function cell(effect) {
  if (!effect) return NONE;
  const share = Math.min(Math.max(effect.total, 0), 1);
  const style = { background: `rgba(31, 95, 168, ${0.55 * share ** 0.7})` };
  const title = `On its own: ${percent(Math.max(effect.first, 0))}`;
  const arrow = share >= 0.005 && ARROWS[effect.direction];
  return h("span.heat", { style, title }, `${Math.round(100 * share)}%`, h("i", arrow));
}
