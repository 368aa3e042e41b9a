// Labelling one turn after another, in the order that output/labelling.py chose.
const CONTEXT_TURNS = 4;
const queue = data.queue.map((row) => turnsByRow[row]);
let queuePlace = 0;  // one past the last turn is the end

function showTally() {
  const groups = [...grouped(corrections.values(), (names) => names)].sort((a, b) => b[1].length - a[1].length);
  byId("tally").replaceChildren(...groups.map(([name, { length }]) => span("", tag(name), ` ${number(length)}`)));
  byId("command").replaceChildren(...(corrections.size
    ? ["Download them, then run ", make("code", {}, `emoberta-cnn train --data ${DOWNLOAD} -o my-model`)]
    : ["None yet."]));
}

// With no place in the address, it takes up at the first turn that has no label.
function showQueue() {
  const list = byId("queue"), waiting = queue.findIndex((turn) => !corrections.has(turn));
  queuePlace = state.place ? clamp(state.place - 1, queue.length + 1) : waiting < 0 ? queue.length : waiting;
  if (!state.place) return go({ place: queuePlace + 1 }, true);
  const turn = queue[queuePlace];
  byId("queue-place").textContent = turn ? `${number(queuePlace + 1)} of ${number(queue.length)}` : "The end";
  byId("queue-back").disabled = !queuePlace;
  byId("queue-next").disabled = byId("queue-open").hidden = !turn;
  showTally();
  if (!turn) return list.replaceChildren(notice("No more are on offer. Any other turn can be labelled in its conversation."));
  byId("queue-open").href = addressOf({ conversation: turn.conversation.name, turn: turn.index + 1 });
  const turns = turn.conversation.turns.slice(Math.max(0, turn.index - CONTEXT_TURNS), turn.index + 1);
  list.replaceChildren(...turns.map((each) => turnElement(each)));
  showEditor(list, list.lastChild);
  list.lastChild.scrollIntoView({ block: "nearest" });
}

function stepQueue(step) {
  go({ place: clamp(queuePlace + step, queue.length + 1) + 1 }, true);
  byId("queue").querySelector("[aria-current=true]")?.focus();
}

byId("queue-back").onclick = () => stepQueue(-1);
byId("queue-next").onclick = () => stepQueue(1);
