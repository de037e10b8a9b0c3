// The diagram of the VM's memory: frames and classes on the left, and the objects that they reach on the right.

const HEAP_TEXT = 0.95; // in rems, unless the layout needs it smaller

class MemoryDiagram {
  #boxes = new Map();

  constructor(recording, onChoiceOfFrame) {
    this.layouts = new Layouts(recording.states);
    this.frames = new FramesPane(onChoiceOfFrame, drawArrows);
    for (const id of ["frames", "classes", "heap"]) byId(id).addEventListener("scroll", drawArrows);
    pickOutOnHover(byId("memory"));
    offerWholeValues(byId("memory"));
  }

  show(moment) {
    marked(byId("memory"), { picking: false });
    this.frames.show(moment);
    showClasses(moment);
    this.#showObjects(moment);
    this.#revealActivity();
    drawArrows();
  }

  #showObjects(moment) {
    const em = HEAP_TEXT * remInPixels();
    const [width, height] = [byId("heap").offsetWidth / em - 1, byId("heap").offsetHeight / em];
    const layout = this.layouts.at(moment.index, Math.floor(width));
    const fits = [width / layout.width, height / layout.height].filter((scale) => scale >= MOST_SHRINKING);
    Object.assign(byId("canvas").style, {
      fontSize: `${HEAP_TEXT * Math.min(1, ...fits)}rem`,
      width: `${layout.width}em`,
      height: `${layout.height}em`,
    });

    // A box is kept for as long as all that it was drawn from is the same.
    const { state, before } = moment;
    const kept = this.#boxes;
    this.#boxes = new Map();
    for (const [id, object] of entriesOf(state.objects)) {
      const inputs = [layout, object, before.objects?.[id], refsIn(object).filter((each) => !state.objects[each]).join()];
      const isCurrent = kept.get(id)?.inputs.every((input, at) => input === inputs[at]);
      this.#boxes.set(id, isCurrent ? kept.get(id) : { inputs, box: objectBox(id, layout.places.get(Number(id)), moment) });
    }
    for (const [id, each] of kept) if (this.#boxes.get(id) !== each) each.box.remove();
    for (const { box } of this.#boxes.values()) if (!box.isConnected) byId("objects").append(box);
  }

  /** Scroll to what has changed, or else to the object that the running frame has just taken up. */
  #revealActivity() {
    const heap = byId("heap");
    const held = [...byId("frames").querySelectorAll(".current .changed [data-ref]")].at(-1);
    const boxes = [...byId("objects").children];
    const view = heap.getBoundingClientRect();
    const isAnyInSight = boxes.some((box) => overlaps(box.getBoundingClientRect(), view, 0));
    const active = heap.querySelector(".changed") ?? heap.querySelector(".object.fresh") ?? this.#boxes.get(held?.dataset.ref)?.box;
    reveal(heap, active ?? (isAnyInSight ? null : boxes[0]), 2 * remInPixels());
  }
}
