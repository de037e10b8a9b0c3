// The way that an arrow takes. Of a few plain routes it takes the shortest that crosses no box, and runs along no arrow
// that leads elsewhere. Lengths are in pixels, a point is [x, y], and a box is {left, top, right, bottom}.

class Router {
  #taken = [];

  constructor(boxes, em) {
    this.boxes = boxes;
    this.em = em;
  }

  /** From the row at height `y` of the box `source`. Gives {points, isCurve}. */
  route(source, y, target, isInHeap) {
    let best = { cost: Infinity };
    for (const route of this.#candidates(source, y, target, isInHeap)) {
      const cost = this.#cost(route, source, target, best.cost);
      if (cost < best.cost) best = { ...route, cost };
    }
    if (!best.isCurve) this.#taken.push(...legsOf(best.points).map((leg) => ({ ...leg, target })));
    return best;
  }

  *#candidates(source, y, target, isInHeap) {
    const { em } = this;
    const gutters = (isInHeap ? [1.1, 1.6, 0.65, 2.1, 2.6, 3.1] : [1.9, 2.4, 1.4, 2.9, 0.9]).map((each) => each * em);
    const title = target.top + 0.75 * em;
    const middle = (target.left + target.right) / 2;
    const isLevel = Math.abs(source.top - target.top) < 1 && y < target.bottom;
    for (const side of isInHeap ? [1, -1] : [1]) {
      const [start, near, far] =
        side > 0 ? [source.right, target.left, target.right] : [source.left, target.right, target.left];
      const penalty = side > 0 ? 0 : 2 * em;
      const route = (points, extra = 0) => ({ points: [[start, y], ...points], penalty: penalty + extra });
      const distance = side * (near - start);
      const across = (bend) => [
        [bend, y],
        [bend, title],
        [near, title],
      ];
      if (distance > em && isLevel) {
        // Between two neighbours, the arrow back runs just under the arrow forth.
        const level = side > 0 ? y : y + 0.3 * em;
        yield {
          points: [
            [start, level],
            [near, level],
          ],
          penalty: 0,
        };
      } else if (distance > em) {
        const extra = side > 0 ? 0 : 40 * em;
        const isCurve = distance < 7 * em && Math.abs(title - y) < 5 * distance;
        if (isCurve) yield { ...route(across((start + near) / 2), extra), isCurve };
        for (const gutter of gutters) if (gutter < distance - em) yield route(across(start + side * gutter), extra + 1);
      }
      if (target.top > y + em && side * (middle - start) > 0.6 * em) {
        const isNextRank = isInHeap && source.bottom < target.top && target.top < source.bottom + 2 * em;
        yield route(
          [
            [middle, y],
            [middle, target.top],
          ],
          isNextRank ? -4 * em : em,
        );
      }
      for (const gutter of gutters) {
        const beyond = side * (Math.max(side * start, side * far) + gutter + 0.2 * em);
        yield route(
          [
            [beyond, y],
            [beyond, title],
            [far, title],
          ],
          3 * em,
        );
        if (side > 0)
          for (const [points, extra] of this.#detours(source, y, target, start + gutter)) yield route(points, extra);
      }
    }
  }

  /** Routes that turn at `x` into a lane between rows of boxes, each with its penalty. */
  *#detours(source, y, target, x) {
    const { em } = this;
    if (y < target.top && target.left + em / 2 < x && x < target.right - em / 2)
      yield [
        [
          [x, y],
          [x, target.top],
        ],
        3 * em,
      ];
    for (const drop of [1.1 * em, 0.7 * em, 1.5 * em]) {
      const door = x < target.left ? target.left + 2 * drop : target.right - 2 * drop;
      const through = (lane, edge) => [
        [x, y],
        [x, lane],
        [door, lane],
        [door, edge],
      ];
      const penalty = 4 * em + 6 * Math.abs(drop - 1.1 * em);
      yield [through(target.top - drop, target.top), penalty];
      yield [through(target.bottom + drop, target.bottom), penalty + 2 * em];
    }
    const [before, title] = [target.left - 1.2 * em, target.top + 0.75 * em];
    for (const lane of [source.top - em / 2, source.bottom + em / 2]) {
      yield [
        [
          [x, y],
          [x, lane],
          [before, lane],
          [before, title],
          [target.left, title],
        ],
        20 * em,
      ];
    }
  }

  /** Once the cost has reached `enough`, the rest is not counted. */
  #cost({ points, penalty }, source, target, enough) {
    const legs = legsOf(points);
    let cost = legs.reduce((sum, leg) => sum + leg.right - leg.left + leg.bottom - leg.top, penalty);
    for (const leg of legs) {
      if (cost >= enough) break;
      for (const box of this.boxes) {
        const isAnEnd = (box === source && leg === legs[0]) || (box === target && leg === legs.at(-1));
        if (overlaps(leg, box, isAnEnd ? -1 : this.em / 4)) cost += 60 * this.em;
      }
      for (const other of this.#taken) {
        if (other.target !== target && other.isLevel === leg.isLevel && overlaps(leg, other, this.em / 5))
          cost += 8 * this.em;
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
    one.left < other.right + reach &&
    other.left < one.right + reach &&
    one.top < other.bottom + reach &&
    other.top < one.bottom + reach
  );
}
