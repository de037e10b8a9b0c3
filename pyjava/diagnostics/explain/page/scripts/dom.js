// Making elements. A string only ever becomes a text node, so nothing that a program says is read as markup.

const byId = (id) => document.getElementById(id);

/** `element("span.name.changed", "x")`. Children that are null or false are left out. */
function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes);
  return fill(made, ...children);
}

function fill(parent, ...children) {
  parent.replaceChildren(...children.flat().filter((child) => child || child === 0));
  return parent;
}

function marked(node, classes) {
  for (const [name, isOn] of Object.entries(classes)) node.classList.toggle(name, Boolean(isOn));
  return node;
}

function withTooltip(node, text) {
  node.title = text;
  return node;
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const shortened = (text, length) => (text.length > length ? `${text.slice(0, length - 1)}\u2026` : text);
const remInPixels = () => parseFloat(getComputedStyle(document.documentElement).fontSize);

/** Scroll a pane by as little as shows `node`. `scrollIntoView` would also scroll a notebook around the page. */
function reveal(pane, node, margin = remInPixels() / 2) {
  if (!node) return;
  const view = pane.getBoundingClientRect();
  const box = node.getBoundingClientRect();
  const shift = (start, size, room) => {
    const spare = Math.max(0, Math.min(margin, (room - size) / 2));
    return Math.min(start - spare, Math.max(0, start + size + spare - room));
  };
  pane.scrollTop += shift(box.top - view.top, box.height, pane.clientHeight);
  pane.scrollLeft += shift(box.left - view.left, box.width, pane.clientWidth);
}
