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
    const radius = 0.8 * em;
    return `L${towards(corner, points[at], radius)} Q${corner} ${towards(corner, at + 3 < points.length ? points[at + 2] : neck, radius)}`;
  });
  const middle = (points[0][0] + neck[0]) / 2;
  const way = isCurve ? `C${middle},${points[0][1]} ${middle},${tip[1]} ${neck}` : `${corners.join(" ")} L${neck}`;
  const arrow = shape("g", { class: "arrow" });
  arrow.append(
    shape("circle", { cx: points[0][0], cy: points[0][1], r: 0.22 * em }),
    shape("path", { d: `M${points[0]} ${way}` }),
    shape("polygon", {
      points: [tip, [neck[0] - dy / 2, neck[1] - dx / 2], [neck[0] + dy / 2, neck[1] + dx / 2]].join(" "),
    }),
  );
  return arrow;
}

function drawArrows() {
  const em = parseFloat(getComputedStyle(byId("canvas")).fontSize);
  const boxes = new Map([...byId("objects").children].map((box) => [box.dataset.id, box.getBoundingClientRect()]));
  const view = byId("heap").getBoundingClientRect();
  const router = new Router(
    [...boxes.values()].filter((box) => overlaps(box, view, 10 * em)),
    em,
  );

  const arrowsFrom = (pane, classesOf) => {
    const isHeap = pane.id === "heap";
    const sight = pane.getBoundingClientRect();
    return [...pane.querySelectorAll("[data-ref]")].flatMap((value) => {
      const [row, card] = [value.parentNode, value.closest(".card")];
      const { top, bottom, right } = row.getBoundingClientRect();
      const [y, target] = [(top + bottom) / 2, boxes.get(value.dataset.ref)];
      const endsInSight = (y > sight.top && y < sight.bottom) + (isHeap && overlaps(target, view, 0));
      if (!endsInSight) return [];
      const source = boxes.get(card.dataset.id) ?? card.getBoundingClientRect();
      const end = isHeap ? target : withinSight(target, view, em);
      const route = router.route(source, y, end, isHeap);
      if (!isHeap) route.points[0][0] = right; // an operand lies inside its frame's edge
      const arrow = arrowShape(route, em);
      Object.assign(arrow.dataset, { to: value.dataset.ref, from: card.dataset.id ?? "" });
      return marked(arrow, {
        fresh: row.matches(".changed"),
        "cut-off": end.isCutOff,
        distant: isHeap && endsInSight < 2,
        ...classesOf(card),
      });
    });
  };

  const inHeap = arrowsFrom(byId("heap"), () => ({}));
  const fromFrames = arrowsFrom(byId("frames"), (card) => ({
    "from-root": true,
    "from-current": card.matches(".current"),
  }));
  const fromStatics = arrowsFrom(byId("classes"), () => ({ "from-static": true }));
  showArrows(byId("heap-arrows"), inHeap);
  showArrows(byId("root-arrows"), [...fromStatics, ...fromFrames]);
}

/** An arrow to an object that is scrolled out of sight ends at the edge beyond which it lies. */
function withinSight(box, view, em) {
  const isAcross = box.left >= view.left && box.left < view.right - em;
  if (isAcross && box.top >= view.top && box.top < view.bottom - em) return box;
  const top = Math.max(view.top, Math.min(view.bottom - em, box.top));
  if (isAcross && box.top < top && box.bottom > top + 1.5 * em)
    return { left: box.left, right: box.right, top, bottom: box.bottom };
  const x = box.left >= view.right - em && box.top === top ? view.right : view.left + 2.5 * em;
  return { left: x, right: x, top, bottom: top, isCutOff: true };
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
