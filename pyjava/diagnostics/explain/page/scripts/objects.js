// An object's box, and its size in ems. The size is worked out, so that the layout needs no box to be drawn.

const CHARACTER = 0.61; // the width of one, in the widest of the usual monospaced fonts
const ROW = 1.5;
const ROW_OF_CELLS = 2.5;
const PADDING = 1.1;
const LONGEST_VALUE = 22;
const LONGEST_NAME = 24;
const WIDEST_CELLS = 27;
const TEXT_COLUMNS = 30;
const MOST_TEXT_ROWS = 4;

/** In columns. East Asian characters and emoji take two. */
const columnsOf = (text) => text.length + (text.match(/[\u1100-\ud7ff\uf900-\uffff]/g)?.length ?? 0);
const widest = (texts, most) => Math.min(most, Math.max(0, ...texts.map(columnsOf)));

/** What a box holds: a list of {key, label, value}, with {gap} for those that were not recorded. */
function itemsOf(object) {
  if (object.fields || object.kind === "object") {
    const fields = entriesOf(object.fields).map(([key, [label, type, value]]) => ({ key, label, type, value }));
    return object.cut ? [...fields, { gap: object.cut }] : fields;
  }
  const items = [];
  let expected = 0;
  for (const [key, held] of entriesOf(object.elements ?? object.entries)) {
    if (key > expected) items.push({ gap: key - expected });
    expected = Number(key) + 1;
    if (!object.entries) items.push({ key, label: object.kind === "set" ? "" : key, value: held });
    else if (refOf(held[0]) === undefined) items.push({ key, label: held[0], value: held[1] });
    else items.push({ key: `${key} key`, label: "key", value: held[0] }, { key, label: " value", value: held[1] });
  }
  return object.length > expected ? [...items, { gap: object.length - expected }] : items;
}

/** Numbers lie side by side. What may hold references stands upright, so that each arrow has a row to leave by. */
const liesFlat = (object) => /^(boolean|byte|char|short|int|long|float|double)\[\]$/.test(object.type);

function titleOf(object) {
  const name = simpleName(object.type);
  if (object.length === undefined) return name;
  return object.kind === "array" ? name.replace("[]", `[${object.length}]`) : `${name}, size ${object.length}`;
}

/** The room that an object needs: for its title, and for `rows` or else for `cells` of the width `cell`. */
function needsOf(id, object) {
  const items = itemsOf(object);
  const values = items.map(({ gap, value }) => (gap ? gapText(gap, liesFlat(object)) : valueText(value)));
  const title = widest([titleOf(object)], LONGEST_NAME) + `#${id}`.length + 1;
  if (liesFlat(object)) {
    const cell = Math.max(2, widest(values, LONGEST_VALUE), String(object.length).length * 0.75) * CHARACTER + 0.7;
    return { columns: title, rows: 0, cells: items.length, cell };
  }
  if (object.text !== undefined) {
    const columns = columnsOf(object.text);
    const rows = Math.min(MOST_TEXT_ROWS, Math.ceil(columns / TEXT_COLUMNS));
    return { columns: Math.max(title, Math.min(TEXT_COLUMNS, columns)), rows, cells: 0, cell: 0 };
  }
  const row =
    widest(
      items.map(({ label }) => label ?? ""),
      LONGEST_NAME,
    ) +
    1 +
    widest(values, LONGEST_VALUE);
  return { columns: Math.max(title, row), rows: items.length, cells: 0, cell: 0 };
}

function sizeFor({ columns, rows, cells, cell }) {
  const across = Math.max(1, Math.min(cells, 10, Math.floor(WIDEST_CELLS / cell)));
  return {
    width: Math.max(columns * CHARACTER + PADDING, across * cell),
    height: ROW * (1 + rows) + ROW_OF_CELLS * Math.ceil(cells / across),
    across,
  };
}

const gapText = (count, isFlat) => (isFlat ? "\u2026" : `\u2026 ${count} more`);

function objectBox(id, place, moment) {
  const object = moment.state.objects[id];
  const earlier = moment.before.objects?.[id];
  const title = element("div.title", element("b", titleOf(object)), element("small", `#${id}`));
  title.title =
    object.kind === "opaque" ? `${object.type}, of the library, whose fields are not recorded` : object.type;
  const box = marked(element("div.card.object", title, contentsOf(object, earlier ?? object, moment)), {
    fresh: !earlier,
  });
  box.dataset.id = id;
  Object.assign(box.style, { left: `${place.x}em`, top: `${place.y}em`, width: `${place.width}em` });
  box.style.setProperty("--cell", `${Math.floor(1000 / place.across) / 10}%`);
  return box;
}

function contentsOf(object, earlier, moment) {
  if (object.text !== undefined) {
    const text = marked(element("span.value.text-of-object", object.text), { changed: object.text !== earlier.text });
    text.style.maxHeight = `${MOST_TEXT_ROWS * ROW}em`;
    return text;
  }
  const earlierValues = new Map(itemsOf(earlier).map(({ key, value }) => [key, value]));
  const isFlat = liesFlat(object);
  const nodes = itemsOf(object).map(({ gap, key, label, type, value }) => {
    if (gap)
      return withTooltip(element(isFlat ? "div.cell.gap" : "div.row.gap", gapText(gap, isFlat)), `${gap} not recorded`);
    const isChanged = !isSame(value, earlierValues.get(key));
    if (isFlat)
      return marked(element("div.cell", element("span.slot", label), valueElement(value, moment)), {
        changed: isChanged,
      });
    const row = valueRow(
      { [object.elements ? "slot" : "name"]: shortened(label, LONGEST_NAME), value, isChanged },
      moment,
    );
    return withTooltip(row, type ? `${type} ${label}` : label);
  });
  return isFlat && nodes.length ? element("div.cells", nodes) : nodes;
}
