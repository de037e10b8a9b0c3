// Where each object is drawn. The whole recording is known, so an object is given one place for all its life: the place
// that it has when the heap has most references. Objects whose lives do not overlap may share a place. Lengths are in ems.

const MARGIN = { x: 3.6, y: 1.2 }; // room for the arrows that come from the frames
const LARGE_STRUCTURE = 24; // objects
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
  #objects = new Map(); // by id, as each is laid out: as it is in the most linked heap that has it
  #holders = new Map(); // by id, the ids of those that hold it there

  constructor(states, room) {
    this.room = room;
    const heaps = this.#survey(states).sort((one, other) => other.links - one.links);
    for (const { state } of heaps) {
      for (const id of [...rootsOf(state), ...Object.keys(state.objects ?? {}).map(Number)]) {
        if (!this.#objects.has(id) && state.objects?.[id]) this.#objects.set(id, state.objects[id]);
      }
    }
    for (const id of this.#objects.keys()) this.#holders.set(id, []);
    for (const id of this.#objects.keys()) for (const held of this.#heldBy(id)) this.#holders.get(held).push(id);

    const waiting = new Set(this.#objects.keys());
    const trees = [];
    for (const id of waiting) trees.push(this.#treeFrom(this.#headOf(id, waiting), waiting));
    // A large structure would push the small ones out of sight, so it goes last, with what it comes to hold.
    const late = new Set();
    for (const tree of trees) {
      const ids = nodesOf(tree).map((node) => node.id);
      if (ids.length > LARGE_STRUCTURE || late.has(tree.place.holder)) for (const id of ids) late.add(id);
    }
    for (const tree of trees.sort((one, other) => late.has(one.id) - late.has(other.id))) this.#placeTree(tree);
    this.extent = extentOf(this.#placed);
  }

  /** Find each object's life, greatest size and first holder. Gives each distinct heap, with its number of references. */
  #survey(states) {
    const heaps = [];
    const lives = new Map();
    const firstHolders = new Map();
    states.forEach((state, index) => {
      if (index > 0 && state.objects === states[index - 1].objects) return;
      let links = 0;
      for (const [id, object] of entriesOf(state.objects)) {
        if (!lives.has(id)) lives.set(id, { first: heaps.length, needs: {} });
        const life = lives.get(id);
        if (life.object !== object) {
          Object.assign(life, { object, held: refsIn(object) });
          for (const held of life.held) if (!firstHolders.has(held)) firstHolders.set(held, Number(id));
          for (const [name, need] of entriesOf(needsOf(id, object)))
            life.needs[name] = Math.max(need, life.needs[name] ?? 0);
        }
        life.last = heaps.length;
        links += life.held.length;
      }
      heaps.push({ state, links });
    });
    for (const [id, { first, last, needs }] of lives) {
      this.places.set(Number(id), { first, last, holder: firstHolders.get(Number(id)), ...sizeFor(needs) });
    }
    return heaps;
  }

  /** What comes and goes within another's life, as an iterator does, is no part of the structure that it points to. */
  #heldBy(id) {
    const { first, last } = this.places.get(id);
    const outlasts = (place) => place.first < first && place.last > last;
    return refsIn(this.#objects.get(id)).filter((held) => this.places.has(held) && !outlasts(this.places.get(held)));
  }

  /** A structure is drawn from its head, whichever of its parts a variable happens to hold. A ring has none. */
  #headOf(id, waiting) {
    const found = new Set([id]);
    for (const each of found) {
      const holders = this.#holders.get(each).filter((holder) => waiting.has(holder));
      if (!holders.length) return each;
      for (const holder of holders) found.add(holder);
    }
    return id;
  }

  #treeFrom(id, waiting) {
    waiting.delete(id);
    const node = { id, object: this.#objects.get(id), place: this.places.get(id), children: [] };
    const held = this.#heldBy(id);
    if (node.object.fields) {
      for (const each of held) if (waiting.has(each)) node.children.push(this.#treeFrom(each, waiting));
    } else {
      // An array's elements all stand beside it, even if one of them also holds another.
      node.children = held.filter((each) => waiting.delete(each)).map((each) => this.#treeFrom(each, waiting));
    }
    return node;
  }

  /** Beside its holder if it has one, and as high as it is clear of all that lives at the same time as one of its objects. */
  #placeTree(tree) {
    const holder = this.places.get(tree.place.holder);
    const beside = holder?.x + holder?.width + GAP.x;
    const x = beside + tree.place.width + GAP.x <= this.room ? beside : MARGIN.x;
    const places = nodesOf(tree).map((node) => node.place);
    arrange(tree, x, this.room - GAP.x);
    const blocked = [];
    for (const place of places) {
      for (const other of this.#placed) {
        if (other.first > place.last || place.first > other.last) continue;
        if (other.x + other.width + 1 <= x) continue;
        blocked.push([other.y - GAP.y - place.height - place.y, other.y + other.height + GAP.y - place.y]);
      }
    }
    let y = holder?.y ?? MARGIN.y;
    for (const [from, to] of blocked.sort((one, other) => one[0] - other[0])) if (from + 0.01 < y && y < to) y = to;
    for (const place of places) place.y += y;
    this.#placed.push(...places);
  }
}

function extentOf(places) {
  return {
    width: Math.max(0, ...places.map((place) => place.x + place.width)) + GAP.x,
    height: Math.max(0, ...places.map((place) => place.y + place.height)) + GAP.y,
  };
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
