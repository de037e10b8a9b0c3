// Buttons, keys, the slider and the URL's fragment, which all set the position.

const BUTTONS = {
  first: "Home",
  last: "End",
  back: "ArrowLeft",
  forward: "ArrowRight",
  "line-back": "ArrowUp",
  "line-forward": "ArrowDown",
  smaller: "-",
  larger: "+",
  "ask-help": "?",
};
const FRAGMENT_INTERVAL = 120; // milliseconds

class Controls {
  index = 0;
  #byLine = false;
  #zoom = 1;
  #fragmentTime = -Infinity;
  #fragmentTimer;

  /** `onMoment` draws a moment. */
  constructor(recording, onMoment) {
    this.recording = recording;
    this.onMoment = onMoment;
    byId("slider").max = recording.last + 1;
    byId("position").style.minWidth = `${this.#positionText(recording.last - 1).length - 2}ch`;
    byId("slider").addEventListener("input", ({ target }) => this.goTo(target.value - 1));
    for (const [id, key] of Object.entries(BUTTONS)) {
      byId(id).addEventListener("click", ({ shiftKey }) => this.#actionOf(key, shiftKey)());
    }
    for (const button of document.querySelectorAll(".close"))
      button.addEventListener("click", () => button.parentNode.close());
    addEventListener("keydown", (event) => this.#onKey(event));
    addEventListener("hashchange", () => this.goToFragment());
    addEventListener("resize", () => this.goTo(this.index, this.#byLine));
    // The arrow keys scroll a pane that was reached with Tab, and go on stepping after a click.
    addEventListener("click", () => document.activeElement.matches(".pane") && document.activeElement.blur());
  }

  goToFragment() {
    this.goTo(Number(/^#step=(\d+)$/.exec(location.hash)?.[1] ?? 1) - 1);
  }

  goTo(index, byLine = false) {
    const { last } = this.recording;
    this.index = Math.max(0, Math.min(last, index));
    this.#byLine = byLine;
    byId("slider").value = this.index + 1;
    byId("slider").ariaValueText = byId("position").textContent = this.#positionText(this.index);
    for (const id of ["first", "line-back", "back"]) byId(id).ariaDisabled = this.index === 0;
    for (const id of ["last", "line-forward", "forward"]) byId(id).ariaDisabled = this.index === last;
    this.onMoment(new Moment(this.recording, this.index, byLine));
    this.#updateFragment();
  }

  #positionText(index) {
    const { last } = this.recording;
    return index === last
      ? `After ${counted(last, "step")}`
      : `Step ${(index + 1).toLocaleString("en")} of ${last.toLocaleString("en")}`;
  }

  /** Browsers refuse a quick run of changes to the URL, and a notebook's frame has none. */
  #updateFragment() {
    clearTimeout(this.#fragmentTimer);
    if (location.protocol === "about:") return;
    const wait = this.#fragmentTime + FRAGMENT_INTERVAL - performance.now();
    if (wait > 0) {
      this.#fragmentTimer = setTimeout(() => this.#updateFragment(), wait);
    } else {
      this.#fragmentTime = performance.now();
      history.replaceState(null, "", `#step=${this.index + 1}`);
    }
  }

  #onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
    if (event.target.matches(".pane") && /Up|Down/.test(event.key)) return;
    const action = this.#actionOf(event.key, event.shiftKey);
    if (!action) return;
    event.preventDefault();
    action();
  }

  #actionOf(key, staysInFrame) {
    const move = (direction, byLine) => () =>
      this.goTo(this.recording.neighbour(this.index, direction, { byLine, staysInFrame }), byLine && !staysInFrame);
    return {
      ArrowLeft: move(-1, false),
      ArrowRight: move(1, false),
      ArrowUp: move(-1, true),
      ArrowDown: move(1, true),
      PageUp: move(-1, true),
      PageDown: move(1, true),
      Home: () => this.goTo(0),
      End: () => this.goTo(this.recording.last),
      "-": () => this.#zoomBy(1 / 1.1),
      "+": () => this.#zoomBy(1.1),
      "=": () => this.#zoomBy(1.1),
      "?": () => byId("help").showModal(),
    }[key];
  }

  #zoomBy(factor) {
    this.#zoom = Math.max(0.6, Math.min(2, this.#zoom * factor));
    document.documentElement.style.setProperty("--zoom", this.#zoom);
    this.goTo(this.index, this.#byLine);
  }
}
