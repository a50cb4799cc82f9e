// Starting a training or an adaptation.

import { pathOf, post } from "../api.js";
import { fill, h } from "../dom.js";
import { METHODS } from "../words.js";
import { field, form, select, submitButton } from "./fields.js";
import { progress, showOutcome } from "./jobs.js";

const STRATEGIES = { auto: "Automatic: whatever tests best", classic: "Classic: exactly as recommended" };

function jobForm(process, route, request, controls, page) {
  const running = h("div");
  async function submit() {
    const job = await post(pathOf(process, route), request());
    fill(running, progress(job, showOutcome(process, page))).scrollIntoView({ block: "nearest" });
  }
  return form(submit, h("div.row.ends", controls), running);
}

export function trainingForm(process, { method = "auto", beside, page } = {}) {
  const choice = select(METHODS, method);
  const controls = [field("Method", choice), submitButton("Train a model"), beside];
  return jobForm(process, "/models", () => ({ method: choice.value }), controls, page);
}

export function adaptationForm(process, dataset) {
  const choice = select(STRATEGIES);
  const controls = [field("Strategy", choice), submitButton("Adapt the model")];
  return jobForm(process, "/adaptations", () => ({ datasets: [dataset.id], strategy: choice.value }), controls);
}
