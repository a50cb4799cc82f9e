// Loading a model version, and making one live.

import { addressOf, go } from "../address.js";
import { get, pathOf, put } from "../api.js";
import { h } from "../dom.js";
import { button, confirmation, field, textInput } from "./fields.js";
import { currentJobs } from "./jobs.js";
import { empty, notice } from "./notices.js";

/** The card, with the version's own `inputs` and `outputs`. Limits are the process's present ones, as they apply. */
export async function loadModel(process, version = process.live_version) {
  const path = pathOf(process, `/models/${encodeURIComponent(version)}`);
  const card = await get(path);
  const spec = card.revision === process.revision ? process : await get(pathOf(process, `/revisions/${card.revision}`));
  const outputs = spec.outputs.map((own) => {
    const now = process.outputs.find(({ name }) => name === own.name) ?? own;
    return { ...own, limits: now.limits, ok: now.ok, card: card.outputs[own.name] };
  });
  const ofKind = (kind) => outputs.filter((output) => output.kind === kind);
  return { process, path, card, inputs: spec.inputs, outputs, numbers: ofKind("number"), classes: ofKind("class") };
}

/** Wraps a page that has nothing to show until a version is live. */
export const needingModel = (draw) => async (context) => {
  const { process } = context;
  if (process.live_version) return draw(context);
  const next = h("a.button.primary", { href: addressOf(process, "data") }, "Add data and train");
  return [await currentJobs(process), empty("No model yet", "This page fills once a model has been trained.", next)];
};

/** The limits that a verdict rests on: the acceptance limits, within the filter. */
export function appliedLimits({ limits, valid }) {
  const tightest = (pick, ...both) => (both.some((bound) => bound != null) ? pick(...both.filter(isGiven)) : null);
  return { min: tightest(Math.max, limits?.min, valid?.min), max: tightest(Math.min, limits?.max, valid?.max) };
}

const isGiven = (bound) => bound != null;

export function promoteButton(process, card, properties) {
  const back = card.version < process.live_version;
  const label = back ? `Roll back to version ${card.version}` : `Make version ${card.version} live`;
  function ask() {
    const failedGate = card.adaptation?.passed === false;
    const sideways = !back && card.adaptation && card.parent && card.parent < process.live_version;
    const reason = textInput("", { maxLength: 2000, required: failedGate });
    const content = [
      h("p", `From the next request on, every line gets its answers from version ${card.version}.`),
      failedGate &&
        notice("warning", "This version did not pass the check against its parent. Say why it may go live."),
      sideways &&
        notice(
          "warning",
          `It was adapted from version ${card.parent}, so it lacks what the live version has learned since.`,
        ),
      field("Reason, for the record", reason),
    ];
    confirmation(`${label}?`, content, back ? "Roll back" : "Make it live", async () => {
      await put(pathOf(process, "/live"), { version: card.version, reason: reason.value });
      go();
    });
  }
  return button(label, ask, properties);
}
