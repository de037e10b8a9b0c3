// How a tree of objects is arranged: a list in rows, a binary tree from the top down, and all else from left to right.
// A node is {id, object, place, children}. Arranging sets each place's x, and its y from 0.

const GAP = { x: 2.4, y: 2.2 };
const CLOSE_GAP = 0.8; // between objects that no arrow leaves
const MOST_SHRINKING = 0.75; // of the heap's text, to make a layout fit
const LONG_LIST = 12;

function nodesOf(tree) {
  const nodes = [tree];
  for (const node of nodes) nodes.push(...node.children);
  return nodes;
}

const kinOf = (node) => node.children.filter((child) => child.object.fields && child.object.type === node.object.type);

function arrange(tree, x, limit) {
  const branching = new Set(
    nodesOf(tree)
      .filter((node) => kinOf(node).length > 1)
      .map((node) => node.object.type),
  );

  /** Each of these gives the right and the bottom of what it has placed. */
  function any(node, x, y) {
    if (!branching.has(node.object.type)) return kinOf(node).length ? list(node, x, y) : sideways(node, x, y);
    const isBinary = nodesOf(node).every(
      (each) => each.children.length <= 2 && kinOf(each).length === each.children.length,
    );
    const extent = isBinary && downwards(node, x, y);
    return extent && extent.right * MOST_SHRINKING <= limit ? extent : sideways(node, x, y);
  }

  function column(nodes, x, y) {
    const gap = nodes.some((node) => refsIn(node.object).length) ? GAP.y : CLOSE_GAP;
    const extent = { right: 0, bottom: y - gap };
    for (const node of nodes) {
      const { right, bottom } = any(node, x, extent.bottom + gap);
      Object.assign(extent, { right: Math.max(right, extent.right), bottom });
    }
    return extent;
  }

  function sideways({ place, children, object }, x, y) {
    const fan = children.length > 2 ? GAP.x : 0; // more room, for the arrows to spread
    const { right, bottom } = column(children, x + place.width + GAP.x + fan, y);
    const isCentred = branching.has(object.type) && children.length > 1;
    Object.assign(place, { x, y: isCentred ? Math.max(y, (children[0].place.y + children.at(-1).place.y) / 2) : y });
    return { right: Math.max(right, x + place.width), bottom: Math.max(bottom, place.y + place.height) };
  }

  /** What a link holds hangs under it, and a row that is full goes on in the next. */
  function list(head, left, top) {
    const extent = { right: left, bottom: top };
    let [x, y] = [left, top];
    const links = [];
    for (let link = head; link; link = kinOf(link)[0]) links.push(link);
    // If a long list grew at its head, its first objects would be far out of sight.
    if (links.length > LONG_LIST && head.place.first > links.at(-1).place.first) links.reverse();
    for (const link of links) {
      const { place } = link;
      if (x > left && x + place.width > limit) [x, y] = [left, extent.bottom + GAP.y];
      Object.assign(place, { x, y });
      const held = link.children.filter((child) => child !== kinOf(link)[0]);
      const inset = held.length && Math.max(0, place.width + GAP.x - held[0].place.width); // so that its arrow drops straight
      const below = column(held, x + inset, y + place.height + CLOSE_GAP);
      const right = Math.max(x + place.width, below.right);
      Object.assign(extent, { right: Math.max(right, extent.right), bottom: Math.max(below.bottom, extent.bottom) });
      x = Math.max(x + place.width + GAP.x, below.right + CLOSE_GAP);
    }
    return extent;
  }

  /** In order, each node half a box to the right of the one before. */
  function downwards(root, left, top) {
    const width = Math.max(...nodesOf(root).map((node) => node.place.width));
    const extent = { right: left, bottom: top };
    let x = left;
    (function visit(node, y) {
      const sides = valuesOf(node.object.fields).filter(
        ([, , value]) => value === "null" || refOf(value) !== undefined,
      );
      const only = node.children.length === 1 && node.children[0];
      const isRight = only && sides.findIndex(([, , value]) => refOf(value) === only.id) > 0;
      const [before, after] = isRight ? [undefined, only] : node.children;
      const below = y + node.place.height + 0.7 * GAP.y;
      if (before) visit(before, below);
      Object.assign(node.place, { x, y });
      Object.assign(extent, { right: x + width, bottom: Math.max(extent.bottom, y + node.place.height) });
      x += width / 2 + 1;
      if (after) visit(after, below);
    })(root, top);
    return extent;
  }

  any(tree, x, 0);
}
