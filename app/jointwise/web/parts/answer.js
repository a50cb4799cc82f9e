// One joint's answer: the verdict, the reasons and each output against its limits.

import { h } from "../dom.js";
import { bounds, chance, count, listed, number, percent, sentence, setting, toSpread, withUnit } from "../format.js";
import { DOMAIN, VERDICTS, WORST_FIRST } from "../words.js";
import { breakable, facts, shareBar } from "./layout.js";
import { warnings } from "./notices.js";

/** A sign and a word, so that no verdict rests on colour. */
export const verdictMark = (verdict) =>
  h(`span.verdict.${verdict}`, h("i", { "aria-hidden": true }, VERDICTS[verdict].sign), VERDICTS[verdict].word);

/** `nextStep` stands under the verdict. */
export function answerView(reply, nextStep) {
  const { domain, verdict } = reply;
  const banner = h(
    `div.banner.${verdict}`,
    { role: "status" },
    h("div.row", verdictMark(verdict), h("b", explanation(reply))),
    domain.reasons.length > 0 &&
      h(
        "ul",
        domain.reasons.map((reason) => h("li", sentence(reason))),
      ),
    h(
      "p.hint.remarks",
      [
        DOMAIN[domain.status],
        reply.p_ok != null && `Chance of a good joint: ${chance(reply.p_ok)}`,
        reply.failure?.probability != null && `Risk of a failed run: ${chance(reply.failure.probability)}`,
        `Version ${reply.version}`,
        reply.synthetic && "Synthetic data",
      ].map((said) => said && h("span", said)),
    ),
    nextStep,
  );
  const rows = Object.entries(reply.outputs).map(([name, output]) => outputRow(name, output, reply));
  return [banner, warnings(reply.warnings), h("div.outputs", rows)];
}

function explanation({ verdict, domain, outputs, failure, confidence }) {
  if (domain.status === "outside") return "The model was not trained on joints like this one.";
  if (verdict === "ok") return `Every limit is met, with ${percent(confidence)} confidence on each.`;
  if (verdict === "undefined") return "The values are predicted, but there is no limit to judge them by.";
  const names = Object.keys(outputs).filter((name) => outputs[name].verdict === verdict);
  if (names.length && verdict === "not_ok") return `The joint is predicted to fail on ${listed(names)}.`;
  if (names.length) return `The model cannot tell whether ${listed(names)} will be acceptable.`;
  return failure?.probability > failure?.threshold
    ? `Runs like this one fail too often: an OK needs a risk under ${percent(failure.threshold)}.`
    : "A run at this setting has failed.";
}

function outputRow(name, output, reply) {
  const outside = [reply.domain, output.domain].some((domain) => domain?.status === "outside");
  // Nothing in an answer is green, or says OK, unless the whole joint is.
  const overruled = output.verdict === "ok" && reply.verdict !== "ok";
  const [value, picture] = output.probabilities
    ? [h("b", output.value), labelChances(output)]
    : [estimate(output, !outside && reply.confidence), intervalBar(output, outside || overruled)];
  const unknown = output.value == null;
  return h(
    `div.output${outside ? ".extrapolated" : ""}`,
    h("div", h("b", breakable(name)), output.limits && h("small", `Limit: ${bounds(output.limits, output.unit)}`)),
    h("div", unknown ? "No prediction" : [value, outside && h("small", "Extrapolated: unreliable")]),
    unknown ? h("div") : picture,
    overruled ? h("span.hint", output.limits ? "Within its limits" : "Acceptable") : verdictMark(output.verdict),
  );
}

export function estimate({ value, lower, upper, unit }, confidence) {
  if (lower == null) return [h("b", withUnit(number(value), unit)), h("small", "Too few runs for an interval")];
  // Rounded outwards, so that an interval which crosses a limit never reads as clearing it.
  const shown = (each, round) => toSpread(each, (upper - lower) / 2, round);
  const [middle, low, high] = [shown(value), shown(lower, Math.floor), shown(upper, Math.ceil)];
  return [h("b", withUnit(middle, unit)), h("small", `${low} to ${high}`, confidence && ` (${percent(confidence)})`)];
}

function labelChances({ probabilities }) {
  const likeliest = Object.entries(probabilities).sort(([, a], [, b]) => b - a);
  return h(
    "div",
    likeliest.slice(0, 4).map(([label, share]) => shareBar(share, `${chance(share)} ${label}`)),
  );
}

function intervalBar({ value, lower, upper, limits, verdict }, neutral) {
  const marks = [value, lower, upper, limits.min, limits.max].filter((mark) => mark != null);
  const [least, most] = [Math.min(...marks), Math.max(...marks)];
  const margin = (most - least) * 0.25 || 1;
  const at = (mark) => (100 * (mark - least + margin)) / (most - least + 2 * margin);
  const between = (from, to) => ({ style: { left: `${from}%`, width: `${to - from}%` } });
  const limit = (mark, word) => h("span.limit", { style: { left: `${at(mark)}%` } }, `${word} ${number(mark, 6)}`);
  // The same facts stand beside it as text.
  return h(
    `div.interval.${neutral ? "undefined" : verdict}`,
    { "aria-hidden": true },
    limits.min != null && [h("span.barred.below", between(0, at(limits.min))), limit(limits.min, "min")],
    limits.max != null && [h("span.barred.above", between(at(limits.max), 100)), limit(limits.max, "max")],
    lower != null && h("span.interval-span", between(at(lower), at(upper))),
    h("span.interval-value", { style: { left: `${at(value)}%` } }),
  );
}

export const verdictCounts = (counts) =>
  h(
    "div.row",
    WORST_FIRST.map(
      (verdict) => counts[verdict] > 0 && h("span.unbroken", verdictMark(verdict), ` × ${count(counts[verdict])}`),
    ),
  );

/** A joint's inputs, with their units if the `process` is known. */
export function settingsList(inputs, process) {
  const unitOf = (name) => process?.inputs.find((input) => input.name === name)?.unit;
  return h(
    "div.compact",
    facts(Object.entries(inputs).map(([name, value]) => [breakable(name), setting(value, unitOf(name))])),
  );
}
