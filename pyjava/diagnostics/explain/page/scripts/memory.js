// The diagram of the VM's memory: frames and classes on the left, and the objects that they reach on the right.

const HEAP_TEXT = 0.95; // in rems, before it is fitted to the pane
const MOST_GROWTH = 1.15;

class MemoryDiagram {
  #boxes = new Map();

  constructor(recording, onChoiceOfFrame) {
    this.layouts = new Layouts(recording.states);
    this.frames = new FramesPane(onChoiceOfFrame, drawArrows);
    for (const id of ["frames", "classes", "heap"]) byId(id).addEventListener("scroll", drawArrows);
    byId("memory").addEventListener("click", ({ target }) => this.#reveal(this.#boxes.get(target.dataset.ref)?.box));
    pickOutOnHover(byId("memory"));
    offerWholeValues(byId("memory"));
  }

  show(moment) {
    marked(byId("memory"), { picking: false });
    showClasses(moment); // first, since the frames have the room that it leaves
    this.frames.show(moment);
    this.#showObjects(moment);
    this.#revealActivity();
    drawArrows();
  }

  #showObjects(moment) {
    const em = HEAP_TEXT * remInPixels();
    // The events come and go under the heap, which must not change size with them.
    const [width, height] = [byId("heap").offsetWidth / em - 1, byId("heap-panel").offsetHeight / em - 3];
    const layout = this.layouts.at(moment.index, Math.floor(width));
    const scales = [width / layout.extent.width, height / layout.extent.height].map((scale) =>
      scale < MOST_SHRINKING ? 1 : scale,
    );
    const extent = extentOf(Object.keys(moment.state.objects ?? {}).map((id) => layout.places.get(Number(id))));
    Object.assign(byId("canvas").style, {
      fontSize: `${HEAP_TEXT * Math.min(MOST_GROWTH, ...scales)}rem`,
      width: `${extent.width}em`,
      height: `${extent.height}em`,
    });

    // A box is kept for as long as all that it was drawn from is the same.
    const { state, before } = moment;
    const kept = this.#boxes;
    this.#boxes = new Map();
    for (const [id, object] of entriesOf(state.objects)) {
      const inputs = [
        layout,
        object,
        before.objects?.[id],
        refsIn(object)
          .filter((each) => !state.objects[each])
          .join(),
      ];
      const isCurrent = kept.get(id)?.inputs.every((input, at) => input === inputs[at]);
      this.#boxes.set(
        id,
        isCurrent ? kept.get(id) : { inputs, box: objectBox(id, layout.places.get(Number(id)), moment) },
      );
    }
    for (const [id, each] of kept) if (this.#boxes.get(id) !== each) each.box.remove();
    for (const { box } of this.#boxes.values()) if (!box.isConnected) byId("objects").append(box);
  }

  /** Scroll to what has changed or has just been taken up. Else keep in sight something that the running frame holds. */
  #revealActivity() {
    const heap = byId("heap");
    const view = heap.getBoundingClientRect();
    const boxesOf = (selector) =>
      [...byId("frames").querySelectorAll(selector)].map(({ dataset }) => this.#boxes.get(dataset.ref).box);
    const held = boxesOf(".current [data-ref]");
    const wanted = held.length ? held : [...byId("objects").children];
    const isLost = !wanted.some((box) => overlaps(box.getBoundingClientRect(), view, 0));
    const active =
      heap.querySelector(".changed") ??
      heap.querySelector(".object.fresh") ??
      boxesOf(".current .changed [data-ref]").at(-1);
    this.#reveal(active ?? (isLost && wanted.at(-1)));
  }

  /** Of a box that is taller than the pane, its title will do. */
  #reveal(node) {
    const heap = byId("heap");
    reveal(heap, node?.offsetHeight > heap.clientHeight ? node.firstChild : node, 2 * remInPixels());
  }
}
