// Naming a new process and checking its columns, which ends in storing it with its table.

import { call, list, pathOf, put, Refusal } from "../../api.js";
import { h } from "../../dom.js";
import { counted } from "../../format.js";
import { button, field, form, select, submitButton, textInput } from "../../parts/fields.js";
import { card } from "../../parts/layout.js";
import { hint, warnings } from "../../parts/notices.js";
import { SOURCES } from "../../words.js";
import { columnEditor } from "./columns.js";

const NAME = {
  required: true,
  maxLength: 100,
  pattern: "[\\p{L}\\p{N}_][\\p{L}\\p{N}_ .\\-]*",
  title: "Letters, digits, spaces, dots, hyphens and underscores",
};

/** `stored` has the dataset's id for each process that this visit has made, which going back may still change. */
export function markingStep({ table, inspection, processes, stored, sheet, back, done }) {
  const name = textInput([...stored.keys()].at(-1) ?? suggestedName(table.file.name, processes), NAME);
  const description = textInput("", { maxLength: 2000, className: "wide" });
  const source = select(SOURCES);
  const columns = columnEditor(table, inspection);

  async function submit() {
    const named = { name: name.value.trim() };
    if (!stored.has(named.name) && isTaken(named.name, await list("/processes"))) {
      throw new Refusal(`There is a process named “${named.name}” already. Choose another name.`);
    }
    const process = await put(pathOf(named), { ...(await columns.read()), description: description.value });
    const replaces = stored.get(process.name);
    stored.set(process.name, replaces);
    const query = { ...table.query, source: source.value, replaces };
    const dataset = await call("POST", pathOf(process, "/datasets"), { file: table.file, query });
    stored.set(process.name, dataset.id);
    done(process, dataset);
  }

  const content = [
    h(
      "div.row.ends",
      field("Process name", name),
      field("The runs come from", source),
      field("Description", description),
      sheet,
    ),
    hint(
      `${table.file.name}: ${counted(inspection.rows, "row")}. `,
      "Inputs are what you set; outputs are what you measure. Check the proposal, and give each output its limits.",
    ),
    warnings(inspection.warnings),
    columns.element,
    h("div.row.pinned", submitButton("Continue"), button("Back", back), columns.tally),
  ];
  return card(null, form(submit, content));
}

const isTaken = (name, processes) => processes.some((process) => process.name === name);

function suggestedName(filename, processes) {
  const stem = filename
    .normalize()
    .replace(/\.[^.]*$/, "")
    .replace(/[^\p{L}\p{N}_ .-]+/gu, " ")
    .replace(/^[ .-]+/, "");
  const base = stem.slice(0, 90).trim() || "process";
  let name = base;
  for (let copy = 2; isTaken(name, processes); copy++) name = `${base} ${copy}`;
  return name;
}
