// The way that an arrow takes. Of a few plain routes it takes the shortest that crosses no box, and runs along no arrow
// that leads elsewhere. Lengths are in pixels, a point is [x, y], and a box is {left, top, right, bottom}.

class Router {
  #taken = [];

  constructor(boxes, em) {
    this.boxes = boxes;
    this.em = em;
  }

  /** From the row at height `y` of the box `source`. Gives {points, isCurve}. */
  route(source, y, target, mayLeaveLeft) {
    let best = { cost: Infinity };
    for (const route of this.#candidates(source, y, target, mayLeaveLeft)) {
      const cost = this.#cost(route, target, best.cost);
      if (cost < best.cost) best = { ...route, cost };
    }
    if (!best.isCurve) this.#taken.push(...legsOf(best.points).map((leg) => ({ ...leg, target })));
    return best;
  }

  *#candidates(source, y, target, mayLeaveLeft) {
    const { em } = this;
    const title = target.top + 0.75 * em;
    const middle = (target.left + target.right) / 2;
    const isLevel = Math.abs(source.top - target.top) < 1 && y < target.bottom;
    for (const side of mayLeaveLeft ? [1, -1] : [1]) {
      const [start, near, far] = side > 0 ? [source.right, target.left, target.right] : [source.left, target.right, target.left];
      const penalty = side > 0 ? 0 : 2 * em;
      const route = (points, extra = 0) => ({ points: [[start, y], ...points], penalty: penalty + extra });
      if (side * (near - start) > em) {
        // Between two neighbours, the arrow back runs just under the arrow forth.
        const level = side > 0 ? y : y + 0.3 * em;
        const bend = start + side * Math.min(Math.abs(near - start) / 2, 1.5 * em);
        if (isLevel) yield { points: [[start, level], [near, level]], penalty: 0 };
        else yield { ...route([[bend, y], [bend, title], [near, title]]), isCurve: true };
      }
      if (target.top > y + em && side * (middle - start) > 0.6 * em) yield route([[middle, y], [middle, target.top]], -em);
      for (const distance of [0.9, 1.3, 0.55, 1.7].map((each) => each * em)) {
        const beyond = side * Math.max(side * start, side * far) + side * (distance + 0.2 * em);
        yield route([[beyond, y], [beyond, title], [far, title]], 3 * em);
        if (side < 0) continue;
        const gutter = start + distance;
        const door = gutter < middle ? target.left + em + distance : target.right - em - distance;
        const drop = Math.max(distance, 0.75 * em);
        for (const [lane, edge] of [[target.top - drop, target.top], [target.bottom + drop, target.bottom]]) {
          yield route([[gutter, y], [gutter, lane], [door, lane], [door, edge]], 4 * em + Math.abs(distance - 0.9 * em) * 5);
        }
        // Along a lane beside the source, and then down or up the gutter before the target.
        const before = target.left - Math.max(distance, 0.9 * em);
        for (const lane of [source.top - distance / 2, source.bottom + distance / 2]) {
          yield route([[gutter, y], [gutter, lane], [before, lane], [before, title], [target.left, title]], 12 * em);
        }
      }
    }
  }

  /** Once the cost has reached `enough`, the rest is not counted. */
  #cost({ points, penalty }, target, enough) {
    const legs = legsOf(points);
    let cost = legs.reduce((sum, leg) => sum + leg.right - leg.left + leg.bottom - leg.top, penalty);
    for (const leg of legs) {
      if (cost >= enough) break;
      for (const box of this.boxes) if (overlaps(leg, box, -1)) cost += 60 * this.em;
      for (const other of this.#taken) {
        if (other.target !== target && other.isLevel === leg.isLevel && overlaps(leg, other, this.em / 5)) cost += 6 * this.em;
      }
    }
    return cost;
  }
}

/** A route's straight pieces, each as a box with no thickness. */
function legsOf(points) {
  return points.slice(1).map(([x, y], at) => {
    const [fromX, fromY] = points[at];
    const [left, right, top, bottom] = [Math.min(x, fromX), Math.max(x, fromX), Math.min(y, fromY), Math.max(y, fromY)];
    return { left, right, top, bottom, isLevel: y === fromY };
  });
}

function overlaps(one, other, reach) {
  return (
    one.left < other.right + reach && other.left < one.right + reach &&
    one.top < other.bottom + reach && other.top < one.bottom + reach
  );
}
