// The keyboard. Each table holds the keys that work while the focus is in one part of the page.
function stepList(step) {
  const from = document.activeElement.conversation ?? reading.conversation, next = listed[listed.indexOf(from) + step];
  if (!next) return;
  // A narrow window would hide the list if this opened the conversation.
  if (byId("conversation").offsetParent) openConversation(next, Boolean(state.conversation));
  [...byId("list").querySelectorAll("a")].find((link) => link.conversation === next)?.focus();
}

function stepTurn(step) {
  goToTurn(reading.shown[reading.shown.indexOf(reading.turn) + step]);
  focusTurn();
}

function labelKeys(turn) {
  if (!turn?.scored) return {};
  const digits = offeredLabels().slice(0, NUMBERED).map((name, place) => [place + 1, () => chooseLabel(turn, name)]);
  return { ...Object.fromEntries(digits), c: () => confirmLabel(turn), u: () => removeLabel(turn) };
}

const STOP_KEYS = { n: () => stepToStop(1), p: () => stepToStop(-1) };
const LIST_KEYS = {
  ArrowDown: () => stepList(1),
  ArrowUp: () => stepList(-1),
  ArrowRight: () => (document.activeElement.conversation ? document.activeElement : currentLink())?.click(),
  "/": () => byId("search").focus(),
};
const TURN_KEYS = {
  ArrowDown: () => stepTurn(1),
  ArrowUp: () => stepTurn(-1),
  ArrowLeft: backToList,
  "/": () => {
    backToList();
    byId("search").focus();
  },
};
const SEARCH_KEYS = { ArrowDown: () => currentLink()?.focus(), Enter: () => currentLink()?.click() };
const QUEUE_KEYS = { ArrowRight: () => stepQueue(1), ArrowLeft: () => stepQueue(-1) };

function keysAt(target) {
  if (target === byId("search")) return SEARCH_KEYS;
  if (target.matches("input, select")) return {};
  if (state.view === "label") return { ...QUEUE_KEYS, ...labelKeys(queue[queuePlace]) };
  if (byId("reading").hidden) return {};
  if (!byId("conversation").offsetParent) return LIST_KEYS;
  const isInTurns = byId("conversation").contains(target) || !byId("ranking").offsetParent;
  return { ...STOP_KEYS, ...(isInTurns ? { ...TURN_KEYS, ...labelKeys(reading.turn) } : LIST_KEYS) };
}

addEventListener("keydown", (event) => {
  const action = !(event.ctrlKey || event.metaKey || event.altKey || event.isComposing) && keysAt(event.target)[event.key];
  if (!action) return;
  event.preventDefault();
  action();
});
