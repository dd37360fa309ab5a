// The page is built only through these functions. Strings become text nodes and are never parsed
// as markup, which is what keeps players' names and values harmless.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') node.addEventListener(name, value);
    else if (value !== undefined) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}

export const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

export const byID = (id) => document.getElementById(id);

// show replaces an element's content, and keeps the focus on the control with the same data-key.
// Content that is the same stays, with its selection, so a handler's data must show in attributes.
export function show(id, ...content) {
  const parent = byID(id);
  const children = content.flat().filter(Boolean);
  if (children.length === parent.children.length && children.every((child, i) => child.isEqualNode(parent.children[i]))) return;
  const key = parent.contains(document.activeElement) && document.activeElement.dataset.key;
  parent.replaceChildren(...children);
  if (key) parent.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

// visible spells out the characters that would reorder or hide the text around them.
export const visible = (text) =>
  text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, (c) => `\\u${c.codePointAt(0).toString(16).padStart(4, '0')}`);

export const hint = (text) => html('p', { class: 'hint' }, text);

export const count = (n) => n.toLocaleString('en');

const rounded = (n) => Number(n.toPrecision(3));

export const millis = (ms) => (ms > 0 && ms < 1 ? `${rounded(ms * 1000)} µs` : `${rounded(ms)} ms`);

export function rate(bytes) {
  if (bytes < 1e3) return `${Math.round(bytes)} B/s`;
  return bytes < 1e6 ? `${rounded(bytes / 1e3)} kB/s` : `${rounded(bytes / 1e6)} MB/s`;
}
