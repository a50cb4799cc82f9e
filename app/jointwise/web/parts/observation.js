// Typing in a joint's true result.

import { addressOf, go } from "../address.js";
import { post, Refusal } from "../api.js";
import { h } from "../dom.js";
import { titled } from "../format.js";
import { SOURCES } from "../words.js";
import { settingsList } from "./answer.js";
import { checkbox, confirmation, field, numberIn, numberInput, select, textInput, tick } from "./fields.js";
import { thresholdOf } from "./limit_fields.js";

/** Of `decision`, or its `row` if it is a batch. A result that starts a job leads to the Adapt page. */
export function enterResult(process, { decision_id: id, row, inputs }, source) {
  const controls = process.outputs.map((output) => {
    const measured = output.kind === "number" || thresholdOf(output) != null;
    return { output, measured, control: measured ? numberInput() : textInput() };
  });
  const [from, failed] = [select(SOURCES, source), checkbox(false)];
  const content = [
    inputs && settingsList(inputs, process),
    h("p", "Fill in what was measured, and leave the rest empty."),
    h(
      "div.row",
      controls.map(({ output, control }) => field(titled(output), control)),
    ),
    tick("The run broke down", failed),
    field("It comes from", from),
  ];
  confirmation("Enter the result", content, "Record it", async () => {
    const given = controls.filter(({ control }) => control.value.trim());
    if (!given.length && !failed.checked) throw new Refusal("Enter at least one result.");
    const outputs = given.map(({ output, measured, control }) => [
      output.name,
      measured ? numberIn(control) : control.value,
    ]);
    const body = { outputs: Object.fromEntries(outputs), failed: failed.checked, source: from.value, row };
    const { job } = await post(`/decisions/${id}/observations`, body);
    go(job ? addressOf(process, "adapt") : addressOf(process, "line/decisions", { id }));
  });
}

export function withdrawResult(process, { id }) {
  const reason = textInput("", { maxLength: 2000 });
  const content = [
    h("p", "It stays on the record, and teaches no later model."),
    field("Reason, for the record", reason),
  ];
  confirmation("Withdraw this result?", content, "Withdraw it", async () => {
    const { learned_by: versions } = await post(`/observations/${id}/withdrawal`, { reason: reason.value });
    if (!versions.includes(process.live_version)) return go();
    const advice = h("p", `Version ${process.live_version} has learned from it. Roll back to a version that has not.`);
    confirmation("The result is withdrawn", advice, "See the versions", async () =>
      go(addressOf(process, "model/versions")),
    );
  });
}
