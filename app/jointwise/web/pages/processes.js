// The start page: every process, and the ways to add one.

import { addressOf, go } from "../address.js";
import { call, Refusal } from "../api.js";
import { fill, h } from "../dom.js";
import { counted, moment } from "../format.js";
import { button, dialog, field, form, submitButton, textInput } from "../parts/fields.js";
import { dropZone } from "../parts/files.js";
import { card, table, text } from "../parts/layout.js";
import { empty, notice, syntheticMark, warnings } from "../parts/notices.js";

export function processesPage({ processes }) {
  const actions = [
    h("a.button.primary", { href: "#/new" }, "Start from a spreadsheet"),
    button("Import a model", importModel),
  ];
  if (!processes.length) {
    const invitation = "Bring a table with one row for each simulation or test. A few minutes later you have a model.";
    return empty("No process yet", invitation, actions);
  }
  const columns = [
    text("Process", (process) => [
      h("a", { href: addressOf(process, process.live_version ? "model" : "data") }, h("b", process.name)),
      process.description && h("small", process.description),
    ]),
    text("Predicts", (process) => [
      process.outputs.map(({ name }) => name).join(", "),
      h("small", `from ${counted(process.inputs.length, "input")}`),
    ]),
    text("Live model", (process) =>
      h("span.unbroken", process.live_version ? `Version ${process.live_version}` : "None yet"),
    ),
    text("Revised", (process) => h("span.unbroken", moment(process.revised_at))),
    text("", (process) => process.synthetic && syntheticMark()),
  ];
  const ownFirst = [...processes].sort((a, b) => a.synthetic - b.synthetic);
  return [h("div.row", actions), card(null, table(columns, ownFirst))];
}

function importModel() {
  let file;
  const name = textInput("", { maxLength: 100 });
  const shown = h("div.stack");
  async function submit() {
    if (!file) throw new Refusal("Choose a file first.");
    const query = { name: name.value.trim() };
    const { process, version, live, warnings: said } = await call("POST", "/models/import", { file, query });
    const address = addressOf({ name: process }, "model", { version });
    const outcome = `It is version ${version} of ${process}, and is ${live ? "live" : "not live yet"}.`;
    box.addEventListener("close", () => go());
    fill(shown, notice("good", outcome), warnings(said), h("a.button.primary", { href: address }, "Open the model"));
  }
  const content = [
    dropZone("The model's file", (chosen) => (file = chosen), { accept: "", help: "As a Model page exported it" }),
    field("Process name", name, "Leave it empty to keep the name in the file."),
  ];
  const box = dialog("Import a model", (close) =>
    fill(shown, form(submit, content, h("div.row", submitButton("Import"), button("Cancel", close)))),
  );
}
