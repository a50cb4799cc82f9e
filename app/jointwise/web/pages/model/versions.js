// Lineage, two versions side by side, and who made which one live.

import { addressOf } from "../../address.js";
import { get, list, pathOf } from "../../api.js";
import { fill, h } from "../../dom.js";
import { count, errorSize, fixed, moment, NONE, percent, span, withUnit } from "../../format.js";
import { datasetName } from "../../parts/data_report.js";
import { button, field, select } from "../../parts/fields.js";
import { card, figure, table, text } from "../../parts/layout.js";
import { hint, later } from "../../parts/notices.js";
import { promoteButton } from "../../parts/versions.js";
import { METHODS } from "../../words.js";

export async function versionsView({ process, model }) {
  const [first, datasets] = await Promise.all([get(pathOf(process, "/models")), list(pathOf(process, "/datasets"))]);
  const shown = h("div.stack");
  function show(cards, next) {
    const older = () =>
      fill(
        shown,
        later(async () => {
          const page = await get(pathOf(process, "/models"), { before: next });
          show([...cards, ...page.items], page.next);
        }),
      );
    fill(
      shown,
      card("Lineage", lineage(process, cards, datasets), next && h("div.row", button("Show older versions", older))),
      cards.length > 1 && card("Side by side", sideBySide(model, cards)),
    );
  }
  show(first.items, first.next);
  return [shown, card("Made live", later(promotions, process))];
}

export function origin({ adaptation, parent, method, datasets }) {
  if (!datasets.length) return "Imported";
  if (!adaptation) return `Trained: ${METHODS[method]}`;
  return `Adapted from version ${parent}${adaptation.passed ? "" : "; failed the check"}`;
}

function lineage(process, cards, datasets) {
  const names = (ids) =>
    datasets
      .filter(({ id }) => ids.includes(id))
      .map(datasetName)
      .join(", ") || NONE;
  const link = (page, { version }, label) => h("a", { href: addressOf(process, page, { version }) }, label);
  const columns = [
    text("Version", (own) => link("model", own, h("b.unbroken", `Version ${own.version}`))),
    text("Origin", (own) => (own.adaptation && own.parent ? link("adapt/result", own, origin(own)) : origin(own))),
    text("Learned from", (own) =>
      own.adaptation && own.parent ? `+  ${names(own.adaptation.datasets)}` : names(own.datasets),
    ),
    figure("Runs", (own) => count(own.rows)),
    text("Made", (own) => `${moment(own.created_at)} by ${own.key}`),
    figure("", (own) => (own.live ? h("span.tag.live", "Live") : promoteButton(process, own))),
  ];
  return table(columns, cards);
}

function sideBySide({ card: viewed, process }, recent) {
  const cards = recent.some(({ version }) => version === viewed.version) ? recent : [...recent, viewed];
  const other = viewed.live ? cards.find((own) => !own.live).version : process.live_version;
  const options = cards.map(({ version }, index) => [index, `Version ${version}`]);
  const indexOf = (wanted) => cards.findIndex(({ version }) => version === wanted);
  const choices = [other, viewed.version].sort((a, b) => a - b).map((version) => select(options, indexOf(version)));
  const shown = h("div.narrow");
  const show = () =>
    fill(
      shown,
      differences(
        process,
        choices.map((choice) => cards[choice.value]),
      ),
    );
  show();
  return [
    h("div.row", { onchange: show }, field("Compare", choices[0]), field("With", choices[1])),
    shown,
    hint("Each version is scored on its own runs, so where those differ, a larger error need not mean a worse model."),
  ];
}

function differences(process, pair) {
  const namesIn = (part) => [...new Set(pair.flatMap((own) => Object.keys(own[part])))];
  const ofOutput = (name) => {
    const { unit, metrics } = pair.map((own) => own.outputs[name]).find(Boolean);
    const line = (label, key, show) => [`${name}: ${label}`, (own) => show(own.outputs[name]?.metrics[key])];
    const score = (value) => fixed(value, 3);
    return "auc" in metrics
      ? [line("AUC", "auc", score), line("defects found", "recall", percent)]
      : [
          line("R²", "r2", score),
          line("typical error", "rmse", (rmse) => errorSize(rmse, unit)),
          line("within the interval", "coverage", percent),
        ];
  };
  const ofInput = (name) => {
    const unit = process.inputs.find((input) => input.name === name)?.unit;
    return [`Trained range of ${name}`, (own) => trainedOn(own.inputs[name], unit)];
  };
  const differs = ([, value]) => value(pair[0]) !== value(pair[1]);
  const lines = [
    ["Origin", origin],
    ["Runs", (own) => count(own.rows)],
    ...namesIn("inputs").map(ofInput).filter(differs),
    ...namesIn("outputs").flatMap(ofOutput),
  ];
  const columns = pair.map((own) =>
    figure(`Version ${own.version}${own.live ? " (live)" : ""}`, ([, value]) => value(own)),
  );
  return table([text("", ([label]) => label), columns], lines);
}

export const trainedOn = (trained, unit) =>
  trained ? (trained.categories?.join(", ") ?? withUnit(span(trained), unit)) : NONE;

export async function promotions(process, keep = () => true) {
  const columns = [
    text("When", (each) => moment(each.created_at)),
    text("Version", (each) => `Version ${each.version}`),
    text("By", (each) => each.key),
    text("Reason", (each) => each.reason || NONE),
  ];
  const history = (await list(pathOf(process, "/promotions"))).filter(keep);
  return history.length ? table(columns, history) : hint("It has never been live.");
}
