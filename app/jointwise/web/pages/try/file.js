// Verdicts for a whole table, written beside its rows.

import { addressOf } from "../../address.js";
import { pathOf, save, send } from "../../api.js";
import { fill, h } from "../../dom.js";
import { counted, listed } from "../../format.js";
import { verdictCounts } from "../../parts/answer.js";
import { field, select } from "../../parts/fields.js";
import { card } from "../../parts/layout.js";
import { hint, notice } from "../../parts/notices.js";
import { uploadForm } from "../../parts/upload.js";

export function fileView({ process }) {
  const format = select({ xlsx: "Excel workbook", csv: "CSV" });
  const outcome = h("div.stack");
  async function work(file, options) {
    fill(outcome);
    const query = { ...options, format: format.value };
    const reply = await send("POST", pathOf(process, "/predict-file"), { file, query });
    const counts = JSON.parse(reply.headers.get("Jointwise-Counts"));
    const record = addressOf(process, "line/decisions", { id: reply.headers.get("Jointwise-Decision-Id") });
    fill(
      outcome,
      notice("info", `Saved as ${await save(reply)}. `, h("a", { href: record }, "See the recorded decision")),
      verdictCounts(counts),
      counts.errors > 0 && notice("warning", `${counted(counts.errors, "row")} could not be read. The file says why.`),
    );
  }
  const columns = [...new Set(process.inputs.map(({ name, column }) => column ?? name))];
  return card(
    "Check many joints at once",
    h("p", "You get your table back, with each joint's verdict and intervals beside it."),
    hint(`It needs the columns ${listed(columns)}. Columns named reference and joint go on the record.`),
    uploadForm({ label: "A table of joints", verb: "Check them", fields: field("Give it back as", format), work }),
    outcome,
  );
}
