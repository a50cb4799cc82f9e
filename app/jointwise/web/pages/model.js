// How good a model version is, what it has learned, and where it came from.

import { addressOf, go } from "../address.js";
import { list, pathOf, save, send } from "../api.js";
import { h } from "../dom.js";
import { action, select } from "../parts/fields.js";
import { currentJobs } from "../parts/jobs.js";
import { tabbed } from "../parts/layout.js";
import { notice } from "../parts/notices.js";
import { loadModel, needingModel, promoteButton } from "../parts/versions.js";
import { accuracyView } from "./model/accuracy.js";
import { fuzzyView } from "./model/fuzzy.js";
import { methodsView } from "./model/methods.js";
import { sensitivityView } from "./model/sensitivity.js";
import { versionsView } from "./model/versions.js";

const VIEWS = {
  accuracy: ["Accuracy", accuracyView],
  methods: ["Methods compared", methodsView],
  sensitivity: ["Sensitivity", sensitivityView],
  rules: ["Fuzzy rules", fuzzyView],
  versions: ["Versions", versionsView],
};

export const modelPage = needingModel(async (context) => {
  const { process, tab = "accuracy", query } = context;
  const [model, [newest], jobs] = await Promise.all([
    loadModel(process, query.get("version") ?? undefined),
    list(pathOf(process, "/models"), { limit: 1 }),
    currentJobs(process),
  ]);
  const { version, live } = model.card;
  const faults = h("div");
  const chooser = select(versionChoices(process, newest.version), version, {
    "aria-label": "Version",
    onchange: () => go(addressOf(process, `model/${tab}`, { version: chooser.value })),
  });
  const tools = [
    chooser,
    h("a.button", { href: addressOf(process, "report", { version }) }, "Report"),
    action("Export", faults, async () => save(await send("GET", `${model.path}/export`))),
  ];
  const [bar, view] = tabbed({ ...context, model }, VIEWS, tools);
  const notLive = h("div.row.spread", `Version ${version} is not live.`, promoteButton(process, model.card));
  return [jobs, bar, faults, !live && tab !== "versions" && notice("info", notLive), view];
});

function versionChoices({ live_version: live }, newest) {
  const versions = Array.from({ length: newest }, (_, index) => newest - index);
  return versions.map((version) => [version, `Version ${version}${version === live ? " (live)" : ""}`]);
}
