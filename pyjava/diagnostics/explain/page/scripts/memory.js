// The diagram of the VM's memory: frames and classes on the left, and the objects that they reach on the right.

const HEAP_TEXT = 0.95; // in rems, before it is fitted to the pane
const MOST_GROWTH = 1.15;
const NARROWEST_HEAP = 26; // ems, like the next
const MOST_SPARED = 14;

class MemoryDiagram {
  #boxes = new Map();
  #room; // the width for which objects are laid out
  #sharedFor;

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
    this.#shareWidth();
    showClasses(moment); // first, since the frames scroll within the room that it leaves
    this.frames.show(moment);
    reveal(byId("classes"), [...byId("classes").querySelectorAll(".changed")].at(-1));
    this.#showObjects(moment);
    this.#revealActivity();
    drawArrows();
  }

  /** The width that the objects never need goes to the code and the frames. */
  #shareWidth() {
    const em = HEAP_TEXT * remInPixels();
    if (this.#sharedFor === `${innerWidth} ${em}`) return;
    this.#sharedFor = `${innerWidth} ${em}`;
    byId("main").style.setProperty("--spare", "0px");
    this.#room = Math.floor(byId("heap").offsetWidth / em - 1);
    const needed = this.layouts.starts.length > 1 ? this.#room : this.layouts.at(0, this.#room).extent.width;
    const spare = Math.max(0, Math.min(MOST_SPARED, this.#room - Math.max(NARROWEST_HEAP, needed * MOST_GROWTH)));
    byId("main").style.setProperty("--spare", `${spare * em}px`);
  }

  #showObjects(moment) {
    const em = HEAP_TEXT * remInPixels();
    // The events come and go under the heap, which must not change size with them.
    const [width, height] = [byId("heap").offsetWidth / em - 1, byId("heap-panel").offsetHeight / em - 3];
    const layout = this.layouts.at(moment.index, this.#room);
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
