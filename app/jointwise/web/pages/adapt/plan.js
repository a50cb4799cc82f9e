// The runs to simulate or test next, as a table to fill in.

import { addressOf } from "../../address.js";
import { pathOf, post, save, send } from "../../api.js";
import { fill, h } from "../../dom.js";
import { counted, number } from "../../format.js";
import { trainedRange } from "../../parts/bench.js";
import { action, field } from "../../parts/fields.js";
import { freedom, freedomColumns, gather } from "../../parts/freedom.js";
import { besideTheForm } from "../../parts/joint_form.js";
import { card, figure, heading, table } from "../../parts/layout.js";
import { empty, hint, later, notice } from "../../parts/notices.js";

const ROWS_SHOWN = 100;
const DESIGNS = { latin_hypercube: "spread evenly over the ranges", most_uncertain: "where the model is least sure" };

/** A backlog entry passes its plan as `request` in the address. */
export const planView = (context) => besideTheForm(planner(JSON.parse(context.query.get("request"))))(context);

const planner = (asked) => (bench, controls) => {
  const { process } = bench;
  const { count = 20, fixed = {}, ranges = {} } = asked ?? {};
  controls.write(fixed);
  const freedoms = controls.entries.map((entry) => {
    const { name } = entry.input;
    const own = freedom(entry, () => trainedRange(bench, controls.categories(), name), { data: "As trained" });
    own.setMode(name in fixed ? "fixed" : name in ranges ? "range" : "data", ranges[name]);
    return own;
  });
  const runs = h("input.number", { type: "number", min: 1, max: 2000, required: true, value: count });
  const result = h("div");

  async function plan() {
    const body = {
      count: runs.valueAsNumber,
      fixed: gather(freedoms, (given) => given.fixed),
      ranges: gather(freedoms, (given) => ("min" in given ? given : undefined)),
      choices: gather(freedoms, (given) => given.choices),
    };
    return planned(process, body, await post(pathOf(process, "/plans"), body));
  }

  function changed() {
    for (const each of freedoms) each.follow();
    fill(
      result,
      empty("Say where the model should learn", "Fix a new material or give a new range, then make the plan."),
    );
  }

  const submit = () => fill(result, later(plan));
  (asked ? submit : changed)();
  return {
    result,
    changed,
    submit,
    verb: "Make the plan",
    columns: freedomColumns(freedoms),
    more: field("Runs", runs),
  };
};

function planned(process, body, { rows, design }) {
  const [faults, next] = [h("div"), h("div")];
  async function download() {
    const reply = await send("POST", pathOf(process, "/plans"), { body, query: { format: "csv" } });
    const name = await save(reply, `${process.name} plan.csv`);
    const upload = h("a", { href: addressOf(process, "adapt/upload") }, "upload it");
    fill(next, notice("info", `Saved as ${name}. Make the runs, fill in the empty columns, and `, upload, "."));
  }
  const shown = (value) => (typeof value === "number" ? number(value, 4) : value);
  const columns = process.inputs.map((input) => figure(heading(input), (row) => shown(row[input.name])));
  return card(
    null,
    h(
      "div.row.spread",
      h("div", h("b", counted(rows.length, "run")), `, ${DESIGNS[design]}`),
      action("Download the plan", faults, download, { className: "primary" }),
    ),
    faults,
    next,
    h("div.scrolling.tall.dense", { tabIndex: 0 }, table(columns, rows.slice(0, ROWS_SHOWN))),
    hint("You may round a setting to a tool that you have: write down what you really ran."),
  );
}
