// Following a job with a progress bar. It goes on in the service when the user leaves the page.

import { addressOf, go } from "../address.js";
import { get, list, post, Refusal } from "../api.js";
import { fill, h } from "../dom.js";
import { moment } from "../format.js";
import { action } from "./fields.js";
import { fault, hint, notice } from "./notices.js";

const isOpen = (job) => ["queued", "running"].includes(job.status);
const NAMES = { training: "Training", comparison: "Comparing classifiers" };
const nameOf = (job) => NAMES[job.kind] ?? "Adapting";

/** Calls `succeeded(result)` if the bar is still on the page by then. */
export function progress(job, succeeded) {
  const bar = h("progress", { max: 1, "aria-label": nameOf(job) });
  const state = h("b");
  const faults = h("div");
  const cancel = action("Cancel", faults, () => post(`/jobs/${job.id}/cancel`));
  const element = h(
    "div.stack",
    h("div.row", state, bar, cancel),
    hint("You may leave this page: the work goes on."),
    faults,
  );
  async function follow() {
    while (isOpen(job)) {
      const done = job.status === "queued" ? "waiting for its turn" : `${Math.floor(100 * job.progress)}%`;
      state.textContent = `${nameOf(job)}: ${done}`;
      bar.value = job.progress;
      job = await get(`/jobs/${job.id}`, { wait: 1 }).catch(tryAgain);
      if (!element.isConnected) return;
    }
    if (job.status === "succeeded") return succeeded(job.result);
    fill(element, job.status === "failed" ? failure(job) : notice("info", "Cancelled. Nothing was changed."));
  }
  // A job outlives a restart of the service, so its bar does too.
  async function tryAgain(error) {
    if (!(error instanceof Refusal) || error.status < 500) throw error;
    state.textContent = "Waiting for the service";
    await new Promise((resolve) => setTimeout(resolve, 2000));
    return job;
  }
  // The caller puts the element on the page first.
  setTimeout(() => follow().catch((error) => fill(element, fault(error))));
  return element;
}

const failure = (job) => notice("error", h("b", `${nameOf(job)} failed at ${moment(job.ended_at)}. `), job.error);

/** Where the outcome of a job is shown. */
export const showOutcome =
  (process, page = "model") =>
  (result) =>
    go(addressOf(process, "passed" in result ? "adapt/result" : page, { version: result.version }));

/** Bars for the process's unfinished jobs, or why its last one failed. */
export async function currentJobs(process) {
  const jobs = await list("/jobs", { process: process.name, limit: 10 });
  if (jobs[0]?.status === "failed") return [failure(jobs[0])];
  return jobs.filter(isOpen).map((job) => {
    const box = h("section.card");
    const ready = (result) =>
      !process.live_version
        ? go()
        : fill(box, result.version && action(`See version ${result.version}`, box, () => showOutcome(process)(result)));
    return fill(box, progress(job, ready));
  });
}
