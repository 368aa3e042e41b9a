// The open conversation: its heading, its filters and a page of its turns.
const TURN_PAGE = 200, NAMED_SPEAKERS = 100;
const turnPageChanged = watcher(), turnChanged = watcher();
const reading = {
  conversation: null,
  shifts: new Map(),  // from a turn to its speaker's previous label, where that was another
  speakers: new Map(),  // from each value of the speaker filter to its title and its test
  shown: [],  // the turns that pass the filters
  stops: [],  // those among them that match the search, or else are upset
  turn: null,
};
const KINDS = new Map([
  ["", ["All turns", () => true]],
  ...(hasTrouble ? [["upset", ["Upset", (turn) => turn.upset]]] : []),
  ["shifts", ["Emotion shifted", (turn) => reading.shifts.has(turn)]],
  ["labelled", ["Your labels", (turn) => corrections.has(turn)]],
]);

function speakerFilters(names) {
  const sides = [
    ["counted", ["Counted side", (turn) => turn.person.counted]],
    ["others", ["Other side", (turn) => !turn.person.counted]],
  ];
  return new Map([
    ["", ["Everyone", () => true]],
    ...(data.people.some((person) => !person.counted) ? sides : []),
    ...present(names).slice(0, NAMED_SPEAKERS).map((name) => [`@${name}`, [name, (turn) => turn.person.name === name]]),
  ]);
}

function enter(conversation) {
  const { turns, trouble, rank } = conversation;
  const bySpeaker = grouped(turns.filter((turn) => turn.scored), (turn) => [turn.person.name]), shifts = new Map();
  for (const own of bySpeaker.values()) {
    own.forEach((turn, place) => {
      if (place && own[place - 1].label !== turn.label) shifts.set(turn, own[place - 1].label);
    });
  }
  Object.assign(reading, { conversation, shifts, speakers: speakerFilters([...bySpeaker.keys()]) });
  byId("title").textContent = conversation.name;
  const standing = trouble === null ? [] : [`Rank ${number(rank)} · trouble ${trouble.toFixed(2)} · `];
  byId("facts").replaceChildren(...standing, ...conversationFacts(conversation));
  showTimeline(bySpeaker, turns.length);
}

// Fills the menu of this name, and gives the turns that pass its choice.
function filtered(turns, name, choices, withCounts) {
  const value = choices.has(state[name]) ? state[name] : "";
  byId(name).replaceChildren(...[...choices].map(([key, [title, test]]) =>
    option(key, withCounts ? `${title} (${number(turns.filter(test).length)})` : title)));
  byId(name).value = value;
  return turns.filter(choices.get(value)[1]);
}

const stopFrom = (step) => (step > 0
  ? reading.stops.find((turn) => turn.index > reading.turn.index)
  : reading.stops.findLast((turn) => turn.index < reading.turn.index));

function showSteps(noun) {
  const { stops, turn } = reading, place = stops.indexOf(turn);
  byId("steps").hidden = !stops.length;
  byId("step-count").textContent = `${place < 0 ? "" : `${number(place + 1)} of `}${number(stops.length)} ${noun}`;
  byId("previous").disabled = !stopFrom(-1);
  byId("next").disabled = !stopFrom(1);
}

// It opens at the turn in the address, or else at the first match or the first upset turn.
function showConversation(conversation) {
  byId("conversation").hidden = !conversation;
  if (!conversation) return;
  if (conversation !== reading.conversation) enter(conversation);
  const pattern = searchPattern(), list = byId("turns");
  const shown = filtered(filtered(conversation.turns, "who", reading.speakers), "only", KINDS, true);
  const matches = pattern ? shown.filter((turn) => turnMatches(turn, pattern)) : [];
  const stops = matches.length ? matches : shown.filter(isUpset);
  const turn = shown.find((each) => each.index + 1 === Number(state.turn)) ?? stops[0] ?? shown[0];
  Object.assign(reading, { shown, stops, turn });
  const page = Math.floor(shown.indexOf(turn) / TURN_PAGE);
  const isNew = turnPageChanged(conversation.rank, Boolean(list.offsetParent),  // a hidden list cannot be scrolled
    state.search, state.who, state.only, shown.length, page);
  if (isNew) {
    const before = (each) => (state.only === "shifts" ? reading.shifts.get(each) : undefined);
    const items = pageOf(shown, TURN_PAGE, page).map((each) => turnElement(each, pattern, before(each)));
    list.replaceChildren(...(items.length ? items : [notice("No turn passes these filters.")]));
    showPager(byId("turn-pages"), Math.ceil(shown.length / TURN_PAGE), page, (to) => {
      goToTurn(shown[to * TURN_PAGE]);
      focusTurn();
    });
  }
  const elements = [...list.querySelectorAll(".turn")], current = elements.find((each) => each.turn === turn);
  elements.forEach(showCorrection);
  showEditor(list, current);
  showSteps(matches.length ? "found" : "upset");
  if (turnChanged(turn?.row) || isNew) reveal(current, isNew ? "center" : "nearest");
}

// A turn may be taller than the window, so its match has the last word.
function reveal(element, block) {
  element?.scrollIntoView({ block });
  element?.querySelector(".said mark")?.scrollIntoView({ block: "nearest" });
}

function goToTurn(turn, changes) {
  if (turn) go({ conversation: turn.conversation.name, turn: turn.index + 1, ...changes }, true);
}

function focusTurn(block) {
  const current = byId("turns").querySelector("[aria-current=true]");
  current?.focus({ preventScroll: true });
  if (block) reveal(current, block);
}

function stepToStop(step) {
  goToTurn(stopFrom(step));
  focusTurn("center");
}

// A narrow window shows the list only while the address names no conversation.
function backToList() {
  const link = currentLink(), page = Math.floor(listed.indexOf(link?.conversation) / LIST_PAGE) + 1;
  if (!byId("ranking").offsetParent) go({ ...CLOSED, page });
  (link ?? byId("search")).focus();
}

byId("turns").onclick = ({ target }) => {
  const turn = target.closest(".turn")?.turn;
  if (turn !== reading.turn) goToTurn(turn);
};
for (const name of ["who", "only"]) {
  byId(name).onchange = ({ target }) => go({ conversation: reading.conversation.name, turn: "", [name]: target.value });
}
byId("previous").onclick = () => stepToStop(-1);
byId("next").onclick = () => stepToStop(1);
byId("back").onclick = backToList;
