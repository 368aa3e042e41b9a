// One turn: who said it and when, the model's answer, the reader's label, and the words.
const tag = (name) => styled(span("tag", isolated(name)), { "--colour": data.colours[labels.indexOf(name)] });

function timeText(turn) {
  if (!turn.dated) return turn.time;
  const isFirstDay = Math.floor(turn.time / DAY) === Math.floor(turn.conversation.start / DAY);
  return present([!(hasClock && isFirstDay) && dayText(turn.time), hasClock && clockText(turn.time)]).join(", ");
}

// `before` is the speaker's previous label, where a shift is to be shown.
function answer(turn, before) {
  const isPlain = data.neutral[turn.label];
  return span("answer row",
    before !== undefined && span("dim", `${labels[before]} →`),
    span(isPlain ? "dim" : "", isPlain ? labels[turn.label] : tag(labels[turn.label]), span("dim", ` ${turn.percent}%`)),
    ...(turn.emotions ?? []).filter((name) => name !== labels[turn.label]).map(tag),
    turn.upset ? span(turn.counted ? "badge" : "dim", `upset ${turn.trouble.toFixed(2)}`) : null);
}

function turnElement(turn, pattern, before) {
  const details = dotted(`#${turn.index + 1}`, timeText(turn), hasLanguages && turn.language);
  const className = `turn ${isUpset(turn) ? "upset" : ""} ${turn.counted ? "" : "uncounted"}`;
  const element = make("li", { className, turn },
    make("div", { className: "row small" },
      turn.person.name && make("bdi", { className: "speaker" }, ...marked([turn.person.name], pattern)),
      span("dim", ...details), span("yours"), turn.scored && answer(turn, before)),
    make("span", { className: "said", dir: "auto", lang: turn.language }, ...marked(turn.pieces, pattern)),
    turn.cut ? span("dim small", "Too long: only its start was read.") : null);
  showCorrection(element);
  return styled(element, { "--colour": data.colours[turn.label] });
}

function showCorrection(element) {
  const names = corrections.get(element.turn);
  element.querySelector(".yours").textContent = names ? `✓ ${names.join(", ") || "no label"}` : "";
}
