// Editing a process's limits, confidence and description.

import { addressOf, go } from "../../address.js";
import { get, pathOf, put, Refusal } from "../../api.js";
import { h } from "../../dom.js";
import { NONE } from "../../format.js";
import { checkbox, field, form, select, submitButton, textInput, tick } from "../../parts/fields.js";
import { breakable, card, table, text } from "../../parts/layout.js";
import { boundFields, classRule, goodLabels, thresholdOf } from "../../parts/limit_fields.js";
import { hint, notice } from "../../parts/notices.js";

const CONFIDENCES = [0.8, 0.9, 0.95, 0.99];

export async function limitsView({ process, query }) {
  const live = process.live_version && (await get(pathOf(process, `/models/${process.live_version}`)));
  const editors = process.outputs.map((output) => editor(output, live));
  const levels = [...new Set([...CONFIDENCES, process.confidence])].sort();
  const confidence = select(
    levels.map((level) => [level, `${Number((100 * level).toFixed(3))}%`]),
    process.confidence,
  );
  const description = textInput(process.description, { maxLength: 2000, className: "wide" });
  const automatic = checkbox(process.auto_promote);

  const unitless = [...process.inputs, ...process.outputs].filter(({ kind, unit }) => kind === "number" && !unit);
  const units = new Map(unitless.map(({ name }) => [name, textInput("", { className: "unit" })]));
  const measured = (variable) => ({ ...variable, unit: units.get(variable.name)?.value.trim() || variable.unit });

  async function submit() {
    if ((await get(pathOf(process))).revision !== process.revision) {
      throw new Refusal("Somebody has changed this process since you opened the page. Reload it to see their change.");
    }
    const { revision } = await put(pathOf(process), {
      ...process,
      inputs: process.inputs.map(measured),
      outputs: editors.map(({ output, read }) => ({ ...measured(output), ...read() })),
      confidence: Number(confidence.value),
      description: description.value,
      auto_promote: automatic.checked,
    });
    go(addressOf(process, "data/limits", { saved: revision }));
  }

  const columns = [
    text("Output", ({ output }) => h("b", breakable(output.name))),
    text("Acceptable values", (each) => each.acceptable),
    text("A run fails unless it is", (each) => each.filter ?? NONE),
  ];
  const saved =
    query.get("saved") === String(process.revision) && notice("good", `Saved as revision ${process.revision}.`);
  const editing = form(
    submit,
    table(columns, editors),
    hint(
      "Acceptable values and the confidence apply to every line as soon as you save. ",
      "What counts as a failed run applies from the next training. An empty box sets no limit.",
    ),
    field("Confidence", confidence, "How sure an OK must be. Higher gives wider intervals, and more “Cannot decide”."),
    field("Description", description),
    units.size > 0 &&
      h(
        "details",
        h("summary", "Add missing units"),
        h(
          "div.row",
          [...units].map(([name, box]) => field(name, box)),
        ),
        hint("They show from the next training on. Once saved, a unit cannot be changed."),
      ),
    tick("Adapted versions that pass the check go live by themselves", automatic),
    h("div.row", submitButton("Save"), saved),
  );
  editing.addEventListener("input", () => saved && saved.remove());
  return card(null, editing);
}

function editor(output, live) {
  const { name, unit } = output;
  if (output.kind === "number") {
    const limits = boundFields(`acceptable ${name}`, output.limits, unit);
    const valid = boundFields(`valid ${name}`, output.valid, unit);
    const read = () => ({ limits: limits.read(), valid: valid.read() });
    return { output, acceptable: limits.element, filter: valid.element, read };
  }
  if (thresholdOf(output) != null) return { output, acceptable: classRule(output), read: () => ({}) };
  const good = goodLabels(live?.outputs[name]?.metrics.labels ?? [], output.ok);
  const acceptable = [good.element, !live && hint("Its other labels appear once a model is trained.")];
  return { output, acceptable, read: () => ({ ok: good.read() }) };
}
