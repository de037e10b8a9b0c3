// Each class's state, and its static fields.

const USUAL_LOADERS = ["bootstrap", "platform", "app"];

function showClasses(moment) {
  const pane = byId("classes");
  const classes = entriesOf(moment.state.classes);
  const showsLoader = ({ name, loader }) =>
    !USUAL_LOADERS.includes(loader) || classes.some(([, other]) => other.name === name && other.loader !== loader);
  fill(
    pane,
    classes.map(([key, each]) => classCard(each, moment.before.classes?.[key], showsLoader(each), moment)),
  );
  byId("classes-panel").style.setProperty("--rows", pane.querySelectorAll(".title, .row").length);
}

function classCard({ name, loader, state, statics }, earlier, showsLoader, moment) {
  const badge = marked(element("small", state), { changed: state !== earlier?.state });
  const title = element("div.title", element("b", name.slice(name.lastIndexOf(".") + 1)), badge);
  const rows = entriesOf(statics).map(([key, [name, type, value]]) =>
    valueRow({ name, type, value, isChanged: !isSame(value, earlier?.statics?.[key]?.[2]) }, moment),
  );
  const card = element(
    "div.card.class",
    withTooltip(title, `${name}, defined by the loader ${loader}`),
    showsLoader && element("div.row.loader", element("span.type", `loader: ${loader}`)),
    rows,
  );
  card.dataset.state = state;
  return card;
}
