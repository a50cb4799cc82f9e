// From a table of new runs to a candidate version.

import { list, pathOf } from "../../api.js";
import { fill, h } from "../../dom.js";
import { dataReport } from "../../parts/data_report.js";
import { card } from "../../parts/layout.js";
import { hint, notice } from "../../parts/notices.js";
import { adaptationForm } from "../../parts/training.js";
import { datasetForm } from "../../parts/upload.js";

export async function uploadView({ process }) {
  const earlier = await list(pathOf(process, "/datasets"));
  const next = h("div");
  function uploaded(dataset) {
    const usable = dataset.counts.unusable < dataset.rows;
    const blank = notice("error", "No row has all its inputs and a result. Fill in the results, and upload it again.");
    fill(
      next,
      card(`Data report: ${dataset.filename}`, dataReport(dataset), usable ? adaptationForm(process, dataset) : blank),
    );
    next.scrollIntoView({ block: "nearest" });
  }
  const about = hint("Your filled-in plan, or any table of new runs with the same columns.");
  return [card(null, about, datasetForm(process, earlier, uploaded)), next];
}
