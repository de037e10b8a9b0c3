// Values: a text, ready to show, or a reference to an object.

const refOf = (value) => value?.ref;

/** The references of an object, in the order of its fields or elements. */
function refsIn(object) {
  const values = [
    ...valuesOf(object.fields).map(([, , value]) => value),
    ...valuesOf(object.elements),
    ...valuesOf(object.entries).flat(),
  ];
  return values.map(refOf).filter((id) => id !== undefined);
}

/** A member class goes by its own name, as in source code: `Link[]` for `Main$Link[]`. */
const simpleName = (type) => type.replace(/^.*[^$]\$\d*(?=\p{L})/u, "");

/** A value as a sentence names it. */
function spoken(value, recording) {
  const id = refOf(value);
  return id === undefined ? shortened(value, 28) : `${simpleName(recording.answer.object_types[id])}#${id}`;
}

const valueText = (value) => (refOf(value) === undefined ? value : `#${value.ref}`);

/** A reference's element has `data-ref`, from which the arrows are drawn. */
function valueElement(value, moment) {
  const node = marked(element("span.value", valueText(value)), { null: value === "null" });
  const id = refOf(value);
  if (id === undefined) return node;
  const name = spoken(value, moment.recording);
  if (!moment.state.objects?.[id])
    return withTooltip(marked(node, { far: true }), `${name}, too far away to be recorded`);
  node.dataset.ref = id;
  return withTooltip(node, name);
}

/** A row for a variable, a field or an operand. Any of its labels may be absent. */
function valueRow({ slot, name, type, value, isChanged }, moment) {
  const row = element(
    "div.row",
    slot && element("span.slot", slot),
    name && element("span.name", name),
    type && element("span.type", simpleName(type)),
    valueElement(value, moment),
  );
  return marked(row, { changed: isChanged });
}

/** What does not fit its box is shown whole in a tooltip, and a value also at a click. */
function offerWholeValues(area) {
  area.addEventListener("pointerover", ({ target }) => {
    if (!target.matches(".value:not([title]), .name, .type, .title b")) return;
    if (target.scrollWidth <= target.clientWidth && target.scrollHeight <= target.clientHeight + 1) return;
    withTooltip(marked(target, { cut: true }), target.textContent);
  });
  area.addEventListener("click", ({ target }) => {
    if (!target.matches(".value.cut")) return;
    fill(byId("whole-value").querySelector("pre"), target.textContent);
    byId("whole-value").showModal();
  });
}
