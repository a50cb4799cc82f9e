// The verdict on the form's joint, and what to do next.

import { addressOf, currentPlace } from "../../address.js";
import { pathOf, post } from "../../api.js";
import { fill, h } from "../../dom.js";
import { answerView } from "../../parts/answer.js";
import { button } from "../../parts/fields.js";
import { card } from "../../parts/layout.js";
import { empty, later } from "../../parts/notices.js";
import { enterResult } from "../../parts/observation.js";

export function verdictView({ process }, controls) {
  const result = h("div");
  const invite = (title) =>
    fill(result, empty(title, "Press “Check this joint”. Every check is recorded, like a request from the line."));
  async function check() {
    const reply = await post(pathOf(process, "/predict"), { inputs: controls.read() });
    return card(null, answerView(reply, nextStep(process, reply)));
  }
  const submit = () => fill(result, later(check));
  if (takeRequestToCheck(process)) submit();
  else invite("Set the inputs of your joint");
  return {
    result,
    verb: "Check this joint",
    submit,
    // A verdict must never stand beside inputs that it was not given for.
    changed: () => invite("These inputs have not been checked"),
  };
}

/** Once only, so that reloading the page records no further decision. */
function takeRequestToCheck(process) {
  const asked = currentPlace().query.has("check");
  if (asked) history.replaceState(null, "", addressOf(process, "try"));
  return asked;
}

function nextStep(process, reply) {
  const link = (page, label) => h("a.button", { href: addressOf(process, page) }, label);
  const step = (advice, offer) => h("div.row.spread.next", h("div", h("b", "Next: "), advice), offer);
  if (reply.action === "collect_data") {
    return step("simulate or test a planned set of runs, and adapt the model to them.", link("adapt", "Plan the runs"));
  }
  if (reply.action === "simulate_point" && reply.verdict !== "not_ok") {
    const enter = button("Enter its result", () => enterResult(process, reply, "simulation"));
    return step("the model is less sure here than usual. Simulate or test this one joint, and it will learn.", enter);
  }
  const search = () => link("design/search", "Search for a better tool");
  return {
    ok: step("see whether it stays good when sheets and tools scatter.", link("design/tolerance", "Check tolerances")),
    not_ok: step("change the tool or the setting.", search()),
    not_decidable: step("move the setting further from the limit, or test this joint.", search()),
    undefined: step("say which values are acceptable.", link("data/limits", "Set limits")),
  }[reply.verdict];
}
