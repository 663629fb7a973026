// Builds elements. Strings only ever become text nodes and attribute values, so data can't turn into markup.

const SVG = "http://www.w3.org/2000/svg";

/** `h("a.button.primary", {href, onclick}, ...children)`. Attributes are optional; null and false are left out. */
export function h(selector, ...rest) {
  return build((tag) => document.createElement(tag), selector, rest);
}

export function svg(selector, ...rest) {
  return build((tag) => document.createElementNS(SVG, tag), selector, rest);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isShown));
  return element;
}

let idCount = 0;
export const uniqueId = () => `id-${++idCount}`;

function build(create, selector, rest) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag || "div");
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "value") element.value = value ?? "";
    else if (isShown(value)) element.setAttribute(name, value === true ? "" : value);
  }
  if (classes.length) element.classList.add(...classes);
  return fill(element, rest);
}

function isShown(value) {
  return value !== null && value !== undefined && value !== false;
}
