// Cards, tabs, tables and lists of facts.

import { addressOf } from "../address.js";
import { h } from "../dom.js";
import { later } from "./notices.js";

export const card = (title, ...content) => h("section.card", title && h("h2", title), content);

/** `views` maps a tab's name to [title, draw]. The first is the default, and `beside` goes at the bar's end. */
export function tabbed(context, views, beside) {
  const { process, page, tab, query } = context;
  const chosen = Object.hasOwn(views, tab) ? tab : Object.keys(views)[0];
  const links = Object.entries(views).map(([name, [title]]) => {
    const href = addressOf(process, `${page}/${name}`, { version: query.get("version") });
    return h("a", { href, "aria-current": name === chosen && "page" }, title);
  });
  return [
    h("div.tab-bar", h("nav.tabs", { "aria-label": "Views" }, links), beside && h("div.row", beside)),
    later(views[chosen][1], context),
  ];
}

/** A column is {title, cell(row, index), numeric, meaning}. Empty entries are skipped. */
export function table(columns, rows) {
  const shown = columns.flat().filter(Boolean);
  const className = (column) => (column.numeric ? "numeric" : undefined);
  const heads = shown.map((column) =>
    h("th", { scope: "col", className: className(column), title: column.meaning }, column.title),
  );
  const lines = rows.map((row, index) =>
    h(
      "tr",
      shown.map((column) => h("td", { className: className(column) }, column.cell(row, index))),
    ),
  );
  return h("div.table", h("table", h("thead", h("tr", heads)), h("tbody", lines)));
}

export const text = (title, cell) => ({ title, cell });
export const figure = (title, cell, meaning) => ({ title, cell, meaning, numeric: true });

/** A name that may break after its underscores. */
export const breakable = (name) => name.split(/(?<=_)/).flatMap((piece) => [piece, h("wbr")]);

/** A column's title, with the unit under it. */
export const heading = ({ name, unit }) => [breakable(name), unit && h("small", unit)];

export const facts = (pairs) =>
  h(
    "dl.facts",
    pairs.filter(Boolean).map(([name, value]) => h("div", h("dt", name), h("dd", value))),
  );

/** A share from 0 to 1 as a small bar, with its text beside it. */
export const shareBar = (share, label) =>
  h("span.share", h("span.share-track", h("span", { style: { width: `${100 * share}%` } })), label);
