// Each thread's frames, outermost first, with their locals and operand stacks.

const OUTER_FRAMES = 2; // of a deep stack, these and the inner ones stay in sight
const INNER_FRAMES = 4;
const MOST_ROOM = 5; // that is kept free in the running frame's operand stack

class FramesPane {
  #isUnfolded = false;

  /** `onChoice` is given a frame whose name is clicked. `onResize` is called when frames are unfolded. */
  constructor(onChoice, onResize) {
    this.onChoice = onChoice;
    this.onResize = onResize;
  }

  show(moment) {
    const pane = byId("frames");
    const threads = entriesOf(moment.state.threads).map(([id, thread]) => this.#thread(id, thread, moment));
    fill(pane, threads.length ? threads : element("p.remark", "No watched method is running."));
    const current = pane.querySelector(".frame.current");
    reveal(pane, current);
    reveal(pane, current?.lastChild);
  }

  #thread(id, thread, moment) {
    const frames = entriesOf(thread.frames);
    const isDeep = frames.length > OUTER_FRAMES + INNER_FRAMES + 1;
    if (!isDeep && Number(id) === moment.step?.thread) this.#isUnfolded = false;
    const isFolded = isDeep && !this.#isUnfolded;
    const shown = isFolded ? [...frames.slice(0, OUTER_FRAMES), ...frames.slice(-INNER_FRAMES)] : frames;
    const cards = shown.flatMap(([depth, frame], at) => {
      const missing = depth - (at ? shown[at - 1][0] : -1) - 1;
      const fold = missing > 0 && this.#fold(missing, isFolded && at === OUTER_FRAMES, moment);
      return [fold, this.#frame(id, Number(depth), frame, moment)];
    });
    const isRunning = Number(id) === moment.step?.thread;
    const name = marked(element("h3.thread", `Thread ${shortened(thread.name, 60)}`), { running: isRunning });
    return element("div", moment.recording.hasThreads && name, cards);
  }

  #fold(count, canUnfold, moment) {
    if (!canUnfold) return element("div.fold", `${counted(count, "frame")} not recorded`);
    const button = element("button.fold", counted(count, "more frame"));
    button.addEventListener("click", () => {
      this.#isUnfolded = true;
      this.show(moment);
      this.onResize();
    });
    return button;
  }

  #frame(thread, depth, frame, moment) {
    const method = moment.recording.answer.methods[frame.method];
    const isWatched = Boolean(frame.stack);
    const isCurrent = Number(thread) === moment.step?.thread && depth === moment.step.depth;
    const place = frame.line ? `line ${frame.line}` : isWatched && `at ${frame.offset}`;
    const name = element(
      "b.method",
      element("span.owner", simpleName(method.class.split(".").at(-1))),
      element("span", `.${method.name}`),
    );
    const title = withTooltip(
      element(isWatched ? "button.title" : "div.title", name, element("small", place)),
      method.title,
    );
    if (!isWatched) return element("div.card.frame.unwatched", title);

    const isNew = isCurrent && moment.recording.frameStart[moment.index] > moment.since;
    const earlier = isNew ? undefined : moment.before.threads?.[thread]?.frames[depth];
    const locals = entriesOf(frame.locals).map(([slot, [name, type, value]]) => {
      const isChanged = moment.index > 0 && !isSame(value, earlier?.locals?.[slot]?.[2]);
      return valueRow(
        { slot: isWide(type) ? `${slot}-${Number(slot) + 1}` : slot, name, type, value, isChanged },
        moment,
      );
    });
    const operands = operandStack(frame, earlier, isCurrent, moment);
    const card = marked(element("div.card.frame", title, locals, operands), { current: isCurrent });
    title.ariaLabel = `Show the code of ${method.title}, ${place}`;
    title.addEventListener("click", () => {
      for (const each of byId("frames").querySelectorAll(".frame")) marked(each, { chosen: each === card });
      this.onChoice(isCurrent ? undefined : frame);
    });
    return card;
  }
}

/** A long or a double is one value, which fills two slots. */
const isWide = (type) => type === "long" || type === "double";

function operandStack(frame, earlier, isCurrent, moment) {
  if (!isCurrent && !frame.stack.length) return element("div.operands.empty", element("span", "operand stack: empty"));
  const { recording, index } = moment;
  const untouched = isCurrent ? untouchedOperands(frame, earlier, moment) : frame.stack.length;
  const firstTaken = frame.stack.length - (isCurrent ? recording.instructionOf(index).takes : 0);
  const rows = frame.stack.map(([type, value], at) =>
    marked(valueRow({ type, value, isChanged: at >= untouched }, moment), {
      wide: isWide(type),
      taken: at >= firstTaken,
    }),
  );
  for (const row of rows.slice(firstTaken)) row.title = "The next instruction takes this value";
  if (isCurrent) rows.at(-1)?.lastChild.before(element("span.top", "top"));
  const well = element("div.well", rows);
  well.style.setProperty(
    "--room",
    isCurrent ? Math.min(MOST_ROOM, recording.answer.methods[frame.method].max_stack) : 0,
  );
  return element("div.operands", element("span", "operand\nstack"), well);
}

/** How many values lay on the running frame's stack all along. One that was popped and pushed again did not. */
function untouchedOperands(frame, earlier, { recording, index, since }) {
  const differs = frame.stack.findIndex((operand, at) => !isSame(operand[1], earlier?.stack?.[at]?.[1]));
  const alike = differs < 0 ? frame.stack.length : differs;
  const last = recording.earlierInFrame[index];
  if (last === undefined || last < since) return alike;
  return Math.min(alike, recording.frameOf(last).stack.length - recording.instructionOf(last).takes);
}
