// The buttons under the current turn that confirm its label, change it or add a new one.
const NUMBERED = 9;

function setLabels(turn, names, isFinal) {
  const hadFocus = document.activeElement.closest(".turn"), pressed = document.activeElement.name;
  const movesOn = state.view === "label" && isFinal;
  correct(turn, names);
  if (movesOn) stepQueue(1);
  else show();
  const current = document.querySelector("[data-pane]:not([hidden]) .turn[aria-current=true]");
  const again = !movesOn && [...current?.querySelectorAll("button") ?? []].find((button) => button.name === pressed);
  if (hadFocus) (again || current)?.focus({ preventScroll: true });
}

const shownLabels = (turn) => corrections.get(turn) ?? modelLabels(turn);
const confirmLabel = (turn) => setLabels(turn, shownLabels(turn), true);
const removeLabel = (turn) => setLabels(turn, undefined, false);

// With a multi-label model, a label is switched on or off and the others stay.
function chooseLabel(turn, name) {
  if (!data.multiLabel) return setLabels(turn, [name], true);
  const own = shownLabels(turn);
  setLabels(turn, own.includes(name) ? own.filter((each) => each !== name) : [...own, name], false);
}

function newLabelForm(turn) {
  const input = make("input", { placeholder: "New label", ariaLabel: "New label", maxLength: 60, enterKeyHint: "done" });
  const onsubmit = (event) => {
    event.preventDefault();
    const name = normalLabel(input.value.replace(/[[\]]/g, ""));  // a name in brackets would be read as a list
    if (name) chooseLabel(turn, offeredLabels().find((each) => normalLabel(each) === name) ?? name);
  };
  return make("form", { onsubmit }, input);
}

function editor(turn) {
  const pressed = data.multiLabel ? shownLabels(turn) : corrections.get(turn) ?? [];
  const choices = offeredLabels().map((name, place) => make("button",
    { name: `label ${name}`, ariaPressed: pressed.includes(name), onclick: () => chooseLabel(turn, name) },
    place < NUMBERED && make("kbd", { ariaHidden: true }, `${place + 1} `), name));
  return make("div", { className: "editor row small", role: "group", ariaLabel: "Your label" },
    make("button", { name: "confirm", className: "primary", onclick: () => confirmLabel(turn) },
      data.multiLabel ? "Confirm" : `Confirm ${shownLabels(turn).join(", ")}`),
    ...choices, newLabelForm(turn),
    corrections.has(turn) && make("button", { name: "undo", onclick: () => removeLabel(turn) }, "Undo"));
}

function showEditor(list, current) {
  list.querySelector(".editor")?.remove();
  markCurrent(list.querySelectorAll(".turn"), current);
  if (current?.turn.scored) current.append(editor(current.turn));
}
