// Making elements. Text always goes in as text, never as markup.

export const byId = (id) => document.getElementById(id);

// Children may be nested in arrays; `false`, `null` and "" are left out.
const flat = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    // The content security policy allows styles through the object model alone.
    else if (name.startsWith("--")) node.style.setProperty(name, value);
    else if (value || value === 0) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...flat(children));
  return node;
}

export const element = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

export const svgElement = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const button = (text, onclick, attributes = {}) =>
  element("button", { type: "button", onclick, ...attributes }, text);

const signatures = new WeakMap();

// Marks a child for `refill`: one that has the same signature is as good as this one.
export function signed(signature, node) {
  signatures.set(node, JSON.stringify(signature));
  return node;
}

// Replaces the children, but for those whose signature is as it was: a click is lost if its button goes
// between the press and the release. The focus stays on the control that has the same `data-key`.
export function refill(parent, ...children) {
  const key = parent.contains(document.activeElement) && document.activeElement.dataset.key;
  const old = new Map([...parent.children].map((node) => [signatures.get(node) ?? node, node]));
  const nodes = flat(children).map((node) => old.get(signatures.get(node)) ?? node);
  for (const node of [...parent.children]) if (!nodes.includes(node)) node.remove();
  nodes.forEach((node, n) => parent.children[n] === node || parent.insertBefore(node, parent.children[n]));
  if (key) parent.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

// Shows the text, or hides the element if there is none.
export function tell(node, text) {
  if (node.textContent !== (text || "")) node.textContent = text || "";
  node.hidden = !text;
}

export const spaced = (name) => name.replaceAll("_", " ");
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const listed = (words) => new Intl.ListFormat("en-GB").format(words);

export function moment({ round, phase, over }) {
  const stage = round ? `Round ${round}` : "Set-up";
  return over ? "Game over" : phase ? `${stage} · ${capitalised(spaced(phase))}` : stage;
}
