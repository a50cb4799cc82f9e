// Draws the page that the address names, for the key that is signed in.

import { currentPlace } from "./address.js";
import { get, list, Refusal } from "./api.js";
import { fill, h } from "./dom.js";
import { pagesFor } from "./pages.js";
import { signIn } from "./pages/sign_in.js";
import { empty, fault, later } from "./parts/notices.js";
import { currentKey, takeKeyFromAddress } from "./session.js";
import { shell } from "./shell.js";

let drawings = 0;
let hadKey = false;

async function draw() {
  const drawing = ++drawings;
  takeKeyFromAddress();
  document.body.setAttribute("aria-busy", true);
  const content = await (currentKey() ? workbench() : Promise.resolve(signIn(hadKey))).catch(unreachable);
  if (drawing !== drawings) return;
  fill(document.body, content).removeAttribute("aria-busy");
  scrollTo(0, 0);
  document.querySelector("[autofocus], h1")?.focus();
}

async function workbench() {
  hadKey = true;
  const caller = await get("/me");
  const processes = caller.role === "line" ? [] : await list("/processes");
  const pages = pagesFor(caller);
  const place = currentPlace();
  const process = processes.find((each) => each.name === place.process);
  const found = pages.find((each) => each.name === place.page && (each.ofProcess ? process : !place.process));
  const page = found ?? (caller.role === "line" ? pages[0] : missing(place, process));
  const context = { ...place, caller, processes, process };
  document.title = [page.title, process?.name, "Jointwise"].filter(Boolean).join(" · ");
  return shell(context, pages, page, later(page.draw, context));
}

function missing(place, process) {
  const cause =
    place.process && !process
      ? `There is no process named “${place.process}”.`
      : "There is no such page, or your key's role may not open it.";
  return {
    title: "Not found",
    draw: () => empty("Nothing here", cause, h("a.button", { href: "#/" }, "All processes")),
  };
}

function unreachable(error) {
  const shown = error instanceof URIError ? new Refusal("This address is incomplete.") : error;
  const retry = h("button", { onclick: error instanceof URIError ? () => (location.hash = "") : draw }, "Try again");
  return h("main.entrance", h("section.card", h("h1", "Jointwise"), fault(shown), retry));
}

addEventListener("hashchange", draw);
// A file dropped beside its box would replace the page, and all that was typed on it.
for (const kind of ["dragover", "drop"]) {
  addEventListener(kind, (event) => event.target.type === "file" || event.preventDefault());
}
draw();
