// Unpack the recording, and join the panes to the controls.

async function unpacked() {
  const bytes = Uint8Array.from(atob(byId("data").textContent), (character) => character.charCodeAt(0));
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json();
}

function showNotes(notes, isAllThereIs) {
  marked(
    fill(
      byId("notes"),
      notes.map((note) => element("p", note)),
    ),
    { alone: isAllThereIs },
  ).hidden = !notes.length;
  for (const control of document.querySelectorAll("nav, header > button")) control.hidden = isAllThereIs;
}

function start({ recording: answer, opcodes }) {
  fill(byId("names"), answer.names);
  document.title = `${answer.names} \u2013 pyjava steps`;
  if (!answer.steps.length) return showNotes(["No steps were recorded.", ...answer.notes, answer.end.text], true);
  showNotes(answer.notes, false);
  byId("main").hidden = false;

  let moment;
  const recording = new Recording(answer, opcodes);
  const code = new CodePanes(recording, (isWanted) => controls.goTo(recording.nextThat(controls.index, isWanted)));
  const memory = new MemoryDiagram(recording, (frame) => code.show(moment, frame));
  const output = new OutputPane(recording);
  const controls = new Controls(recording, (newMoment) => {
    moment = newMoment;
    showNarration(moment);
    memory.show(moment); // which settles the widths, so it comes before the panes that scroll to a line
    code.show(moment);
    output.show(moment);
  });
  controls.goToFragment();
}

unpacked()
  .then(start)
  .catch((error) => showNotes([`The recording cannot be shown: ${error}`], true));
