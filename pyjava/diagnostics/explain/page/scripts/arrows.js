// An arrow for each reference that is in sight, from its row to its object's box.

function shape(tag, attributes) {
  const made = document.createElementNS(byId("root-arrows").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

/** The point that lies `distance` from one point towards another, but no more than half way. */
function towards([x, y], [toX, toY], distance) {
  const share = Math.min(0.5, distance / (Math.hypot(toX - x, toY - y) || 1));
  return [x + (toX - x) * share, y + (toY - y) * share];
}

function arrowShape({ points, isCurve }, em) {
  const tip = points.at(-1);
  const [dx, dy] = [0, 1].map((axis) => Math.sign(tip[axis] - points.at(-2)[axis]) * 0.6 * em);
  const neck = [tip[0] - dx, tip[1] - dy];
  const corners = points.slice(1, -1).map((corner, at) => {
    const radius = (isCurve ? 1.4 : 0.7) * em;
    return `L${towards(corner, points[at], radius)} Q${corner} ${towards(corner, at + 3 < points.length ? points[at + 2] : neck, radius)}`;
  });
  const middle = (points[0][0] + neck[0]) / 2;
  const isNear = Math.abs(tip[0] - points[0][0]) < 6 * em;
  const way = isCurve && isNear ? `C${middle},${points[0][1]} ${middle},${tip[1]} ${neck}` : `${corners.join(" ")} L${neck}`;
  const arrow = shape("g", { class: "arrow" });
  arrow.append(
    shape("circle", { cx: points[0][0], cy: points[0][1], r: 0.22 * em }),
    shape("path", { d: `M${points[0]} ${way}` }),
    shape("polygon", { points: [tip, [neck[0] - dy / 2, neck[1] - dx / 2], [neck[0] + dy / 2, neck[1] + dx / 2]].join(" ") }),
  );
  return arrow;
}

function drawArrows() {
  const em = parseFloat(getComputedStyle(byId("canvas")).fontSize);
  const boxes = new Map([...byId("objects").children].map((box) => [box.dataset.id, box.getBoundingClientRect()]));
  const view = byId("heap").getBoundingClientRect();
  const router = new Router([...boxes.values()].filter((box) => overlaps(box, view, 10 * em)), em);

  const arrowsFrom = (pane, classesOf) => {
    const isHeap = pane.id === "heap";
    const sight = pane.getBoundingClientRect();
    return [...pane.querySelectorAll("[data-ref]")].flatMap((value) => {
      const [row, card] = [value.parentNode, value.closest(".card")];
      const { top, bottom } = row.getBoundingClientRect();
      const [y, target] = [(top + bottom) / 2, boxes.get(value.dataset.ref)];
      const isInSight = (y > sight.top && y < sight.bottom) || (isHeap && overlaps(target, view, 0));
      if (!isInSight) return [];
      const source = (row.parentNode === card ? card : row).getBoundingClientRect();
      const arrow = arrowShape(router.route(source, y, isHeap ? target : withinSight(target, view, em), isHeap), em);
      Object.assign(arrow.dataset, { to: value.dataset.ref, from: card.dataset.id ?? "" });
      return marked(arrow, { fresh: row.matches(".changed"), ...classesOf(card) });
    });
  };

  const inHeap = arrowsFrom(byId("heap"), () => ({}));
  const fromFrames = arrowsFrom(byId("frames"), (card) => ({ "from-root": true, "from-current": card.matches(".current") }));
  const fromStatics = arrowsFrom(byId("classes"), () => ({ "from-static": true }));
  showArrows(byId("heap-arrows"), inHeap);
  showArrows(byId("root-arrows"), [...fromStatics, ...fromFrames]);
}

/** An arrow to an object that is scrolled out of sight ends at the edge beyond which it lies. */
function withinSight(box, view, em) {
  if (box.left >= view.left && box.left < view.right - em && box.bottom > view.top + em && box.top < view.bottom - em) {
    return box.top >= view.top ? box : { left: box.left, right: box.right, top: view.top, bottom: box.bottom };
  }
  const x = Math.max(view.left + 1.5 * em, Math.min(view.right - em, box.left - em));
  const y = Math.max(view.top, Math.min(view.bottom - 1.5 * em, box.top));
  return { left: x, right: x, top: y, bottom: y, isOutOfSight: true };
}

/** Routes are in the window's coordinates. Arrows that have just changed go on top. */
function showArrows(svg, arrows) {
  const { left, top } = svg.getBoundingClientRect();
  const group = shape("g", { transform: `translate(${-left} ${-top})` });
  group.append(...arrows.sort((one, other) => one.matches(".fresh") - other.matches(".fresh")));
  svg.replaceChildren(group);
}

/** Pointing at a reference or an object picks out that object, and the arrows to it. */
function pickOutOnHover(area) {
  const pick = (id) => {
    marked(area, { picking: id });
    for (const each of area.querySelectorAll(".arrow, .object")) {
      marked(each, { picked: id && (each.dataset.to ?? each.dataset.id) === id });
    }
  };
  area.addEventListener("pointermove", ({ target }) => {
    pick(target.closest(".row")?.querySelector("[data-ref]")?.dataset.ref ?? target.closest(".object")?.dataset.id);
  });
  area.addEventListener("pointerleave", () => pick(undefined));
}
