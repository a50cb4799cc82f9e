// What stands around every page: the navigation, the heading and who is signed in.

import { addressOf } from "./address.js";
import { h } from "./dom.js";
import { syntheticMark } from "./parts/notices.js";
import { forgetKey } from "./session.js";

export const brand = () => h("div.brand", h("img", { src: "web/icon.svg", alt: "" }), "Jointwise");

export function shell({ caller, process }, pages, page, content) {
  document.documentElement.style.removeProperty("--footer");
  const links = (ofProcess) =>
    pages
      .filter((each) => Boolean(each.ofProcess) === ofProcess && !each.under)
      .map((each) => {
        const href = ofProcess ? addressOf(process, each.name) : `#/${each.name}`;
        return h("a", { href, "aria-current": each.name === (page.under ?? page.name) && "page" }, each.title);
      });
  const navigation = h(
    "nav.sidebar",
    { "aria-label": "Pages" },
    brand(),
    links(false),
    process && [h("div.section-name", { title: process.name }, process.name), links(true)],
    h(
      "div.account",
      h("a", { href: "docs", target: "_blank" }, "API reference"),
      h("div", caller.name, h("small", `Role: ${caller.role}`)),
      h("button", { onclick: signOut }, "Sign out"),
    ),
  );
  const heading = h("header.heading", h("h1", { tabIndex: -1 }, page.title), process && about(process));
  return [navigation, h("main.page", heading, content)];
}

function about(process) {
  return [
    h("span.description", { title: process.description }, h("b", process.name), " ", process.description),
    process.synthetic && syntheticMark(),
    h("span.tag", process.live_version ? `Version ${process.live_version} is live` : "No model yet"),
  ];
}

function signOut() {
  forgetKey();
  sessionStorage.clear();
  history.replaceState(null, "", location.pathname);
  location.reload();
}
