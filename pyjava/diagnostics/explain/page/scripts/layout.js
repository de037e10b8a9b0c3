// Where each object is drawn. The whole recording is known, so an object is given one place for all its life: the place
// that it has when the heap is at its fullest. Objects whose lives do not overlap may share a place. Lengths are in ems.

const MARGIN = { x: 3, y: 1.5 }; // room for the arrows that come from the frames
const MOST_OBJECTS = 1500; // in one layout. A recording with more has several, which keeps the work in proportion.

class Layouts {
  #made = new Map();

  constructor(states) {
    this.states = states;
    this.starts = [0];
    let seen = new Set();
    states.forEach(({ objects }, index) => {
      if (objects === states[index - 1]?.objects) return;
      if (seen.size > MOST_OBJECTS) {
        this.starts.push(index);
        seen = new Set();
      }
      for (const id in objects) seen.add(id);
    });
  }

  at(index, width) {
    const part = this.starts.findLastIndex((start) => start <= index);
    if (this.#made.get(part)?.room !== width) {
      this.#made.set(part, new Layout(this.states.slice(this.starts[part], this.starts[part + 1]), width));
    }
    return this.#made.get(part);
  }
}

class Layout {
  /** By id: {x, y, width, height}, and the object's life, {first, last}. */
  places = new Map();
  #placed = [];

  constructor(states, room) {
    this.room = room;
    const heaps = this.#survey(states);
    for (const { state } of heaps.sort((one, other) => other.count - one.count || other.links - one.links)) {
      if (this.#placed.length < this.places.size) this.#placeNewcomers(state);
    }
    this.width = Math.max(0, ...this.#placed.map((place) => place.x + place.width)) + GAP.x;
    this.height = Math.max(0, ...this.#placed.map((place) => place.y + place.height)) + GAP.y;
  }

  /** Find each object's life and greatest size. Gives each distinct heap, with its numbers of objects and references. */
  #survey(states) {
    const heaps = [];
    const lives = new Map();
    states.forEach((state, index) => {
      if (index > 0 && state.objects === states[index - 1].objects) return;
      const heap = { state, count: 0, links: 0 };
      for (const id in state.objects) {
        if (!lives.has(id)) lives.set(id, { first: heaps.length, needs: {} });
        const life = lives.get(id);
        if (life.object !== state.objects[id]) {
          life.object = state.objects[id];
          life.links = refsIn(life.object).length;
          for (const [name, need] of Object.entries(needsOf(id, life.object))) {
            life.needs[name] = Math.max(need, life.needs[name] ?? 0);
          }
        }
        life.last = heaps.length;
        heap.count += 1;
        heap.links += life.links;
      }
      heaps.push(heap);
    });
    for (const [id, { first, last, needs }] of lives) this.places.set(Number(id), { first, last, ...sizeFor(needs) });
    return heaps;
  }

  #placeNewcomers(state) {
    const { objects } = state;
    const ids = Object.keys(objects ?? {}).map(Number);
    const waiting = new Set(ids.filter((id) => this.places.get(id).x === undefined));
    if (!waiting.size) return;
    const treeFrom = (id) => {
      waiting.delete(id);
      const node = { id, object: objects[id], place: this.places.get(id), children: [] };
      // An array's elements all stand beside it, even if one of them also holds another.
      const held = refsIn(node.object);
      if (node.object.fields) for (const each of held) waiting.has(each) && node.children.push(treeFrom(each));
      else node.children = held.filter((each) => waiting.delete(each)).map(treeFrom);
      return node;
    };

    for (const id of ids.filter((each) => !waiting.has(each))) {
      const holder = this.places.get(id);
      const x = holder.x + holder.width + GAP.x;
      for (const each of refsIn(objects[id]).filter((held) => waiting.has(held))) {
        const fits = x + this.places.get(each).width + GAP.x <= this.room;
        if (waiting.has(each)) this.#placeTree(treeFrom(each), fits ? x : MARGIN.x, holder.y);
      }
    }
    // A structure is drawn from its head, whichever of its parts a variable happens to hold.
    const held = new Set(ids.flatMap((id) => refsIn(objects[id])));
    const starts = [...rootsOf(state), ...ids];
    for (const id of [...starts.filter((each) => !held.has(each)), ...starts]) {
      if (waiting.has(id)) this.#placeTree(treeFrom(id), MARGIN.x, MARGIN.y);
    }
  }

  /** Put a tree at `x`, as near below `top` as it is clear of all that lives at the same time as one of its objects. */
  #placeTree(tree, x, top) {
    const places = nodesOf(tree).map((node) => node.place);
    arrange(tree, x, this.room - GAP.x);
    const blocked = [];
    for (const place of places) {
      for (const other of this.#placed) {
        if (other.first > place.last || place.first > other.last) continue;
        if (other.x >= place.x + place.width + 1 || place.x >= other.x + other.width + 1) continue;
        blocked.push([other.y - GAP.y - place.height - place.y, other.y + other.height + GAP.y - place.y]);
      }
    }
    let y = top;
    for (const [from, to] of blocked.sort((one, other) => one[0] - other[0])) if (from + 0.01 < y && y < to) y = to;
    for (const place of places) place.y += y;
    this.#placed.push(...places);
  }
}

/** The objects that variables hold, in the order in which the variables are drawn. */
function rootsOf(state) {
  const frames = valuesOf(state.threads).flatMap((thread) => valuesOf(thread.frames));
  const variables = [
    ...frames.flatMap((frame) => [...valuesOf(frame.locals), ...(frame.stack ?? [])]),
    ...valuesOf(state.classes).flatMap((each) => valuesOf(each.statics)),
  ];
  return variables.map((variable) => refOf(variable.at(-1)));
}
