// Building the page. Text only ever becomes a text node, so nothing that a user typed is read as markup.

const nodes = (children) => children.flat(Infinity).filter((child) => child || child === 0);
const isProperties = (first) => first?.constructor === Object;

/** `h("p.hint", {title: "…", onclick}, "text", [more])`. Properties are optional; empty children are skipped. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  const properties = isProperties(rest[0]) ? rest.shift() : {};
  element.classList.add(...classes);
  element.append(...nodes(rest));
  for (const [name, value] of Object.entries(properties)) {
    if (value === undefined) continue;
    if (name === "style") Object.assign(element.style, value);
    else if (name.includes("-")) element.setAttribute(name, value);
    else element[name] = value;
  }
  return element;
}

export function fill(element, ...children) {
  element.replaceChildren(...nodes(children));
  return element;
}
