// A page with a joint's inputs on the left, and what follows from them on the right.

import { h } from "../dom.js";
import { jointControls, loadBench } from "./bench.js";
import { button, submitButton } from "./fields.js";
import { breakable, card, table, text } from "./layout.js";

export const valueColumn = text("Value", ({ input, control }) => h("span.with-unit", control, input.unit));
const rangeColumn = text("Trained on", ({ range }) => range);

/**
 * `view(bench, controls)` gives the `result` element, the button's `verb`, and what to do on `submit` and once the
 * inputs have `changed`. It may give its own `columns`, and `more` to stand under them.
 */
export const besideTheForm =
  (view) =>
  async ({ process }) => {
    const bench = await loadBench(process);
    const controls = jointControls(bench);
    const { result, verb, submit, changed, more, columns = [valueColumn, rangeColumn] } = view(bench, controls);
    function reset() {
      controls.reset();
      changed();
    }
    function onsubmit(event) {
      event.preventDefault();
      submit();
    }
    const inputs = h(
      "form.inputs.stack",
      { onsubmit, oninput: changed },
      table([text("Input", ({ input }) => breakable(input.name)), columns], controls.entries),
      more,
      h("div.row.pinned", submitButton(verb), button("Typical values", reset)),
    );
    return h("div.bench", card(null, inputs), result);
  };
