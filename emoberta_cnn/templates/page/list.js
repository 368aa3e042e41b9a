// The ranked list of conversations.
const LIST_PAGE = 50, QUOTE_LEAD = 30, QUOTE_LENGTH = 240;
const ORDERS = new Map(Object.entries({
  ending: (each) => each.ending ?? -1,
  upset: (each) => each.upsetTurns ?? -1,
  newest: (each) => each.start ?? -Infinity,
  labelled: (each) => correctedTurns(each).length,
}));
const CLOSED = { conversation: "", turn: "", page: "" };
const choiceChanged = watcher(), listPageChanged = watcher(), openChanged = watcher();
let listed = [];

const inPeriod = (turn) => turn.dated && turn.time >= state.from && turn.time < state.to;
const hasPeriod = () => [state.from, state.to].every((end) => !Number.isNaN(new Date(end * 1000).getTime()));

function chooseConversations() {
  const pattern = searchPattern(), order = ORDERS.get(state.sort), isTimed = hasPeriod();
  const found = conversations.filter((each) => (!state.agent || each.agents.includes(state.agent))
    && (!isTimed || each.turns.some(inPeriod))
    && (!pattern || holds(each.name, pattern) || each.turns.some((turn) => turnMatches(turn, pattern))));
  if (!order) return found;
  return found.map((each) => [order(each), each]).sort((a, b) => b[0] - a[0]).map(([, each]) => each);
}

// The first match, from just before it; or else the worst turn; or else the first.
function quote(conversation, pattern) {
  const match = pattern && conversation.turns.find((turn) => holds(turn.text, pattern));
  if (!match) return conversation.quote || conversation.turns[0].text.slice(0, QUOTE_LENGTH);
  const start = Math.max(0, match.text.search(pattern) - QUOTE_LEAD);
  return (start ? "…" : "") + match.text.slice(start, start + QUOTE_LENGTH);
}

function conversationFacts({ turns, upsetTurns, ending, agents, start }) {
  return dotted(
    upsetTurns ? span("alarm", `${number(upsetTurns)} upset`) : null, count(turns.length, "turn"),
    ending !== null && `ending ${ending.toFixed(2)}`,
    agents.length > 0 && isolated(agents.slice(0, 3).join(", ") + (agents.length > 3 ? ", …" : "")),
    start !== undefined && dayText(start));
}

function listItem(conversation, pattern) {
  const { name, trouble, upsetTurns, shares } = conversation;
  const score = trouble === null
    ? [meter(...shares.map((share, label) => [share, data.colours[label]]))]
    : [meter([trouble, troubleColour(upsetTurns)]), ` ${trouble.toFixed(2)}`];
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    openConversation(conversation);
    focusTurn();
  };
  return make("li", {}, make("a", { href: addressOf({ conversation: name }), onclick, conversation },
    span("dim small number", conversation.rank), make("bdi", { className: "name" }, ...marked([name], pattern)),
    make("span", { className: "small number", title: hasTrouble ? "Trouble" : "Shares of the labels" }, ...score),
    make("span", { className: "quote", dir: "auto" }, ...marked([quote(conversation, pattern)], pattern)),
    span("facts dim small", ...conversationFacts(conversation))));
}

function showNarrowing() {
  const chip = (text, changes) => make("button", { title: "Remove this filter", onclick: () => go(changes) }, `${text} ✕`);
  byId("narrowed").replaceChildren(...present([
    state.agent && chip(state.agent, { agent: "" }),
    hasPeriod() && chip(periodText(Number(state.from), Number(state.to)), { from: "", to: "" }),
  ]));
  const total = count(conversations.length, "conversation");
  byId("count").textContent = listed.length < conversations.length ? `${number(listed.length)} of ${total}` : total;
}

const openConversation = (conversation, replace) => go({ ...CLOSED, conversation: conversation.name }, replace);
const currentLink = () => byId("list").querySelector("[aria-current=true]");

// Gives the conversation that is open: the one in the address, or else the first on this page of the list.
function showList() {
  const choice = [state.search, state.sort, state.agent, state.from, state.to, state.sort === "labelled" && corrections.size];
  if (choiceChanged(choice)) listed = chooseConversations();
  const named = conversations.find((each) => each.name === state.conversation), place = listed.indexOf(named);
  const pages = Math.ceil(listed.length / LIST_PAGE), page = clamp(place < 0 ? state.page - 1 : place / LIST_PAGE, pages);
  const open = named ?? listed[page * LIST_PAGE], isNew = listPageChanged(choice, page);
  if (isNew) {
    const pattern = searchPattern(), items = pageOf(listed, LIST_PAGE, page).map((each) => listItem(each, pattern));
    byId("list").replaceChildren(...(items.length ? items : [notice("Nothing matches.")]));
    showPager(byId("list-pages"), pages, page, (to) => {
      go({ ...CLOSED, page: to + 1 });
      currentLink().focus();
    });
    showNarrowing();
  }
  if (byId("search").value !== (state.search ?? "")) byId("search").value = state.search ?? "";
  byId("sort").value = ORDERS.has(state.sort) ? state.sort : "";
  document.body.classList.toggle("chosen", Boolean(named));
  const links = [...byId("list").querySelectorAll("a")];
  markCurrent(links, links.find((link) => link.conversation === open) ?? links[0]);
  if (openChanged(open?.rank) || isNew) currentLink()?.scrollIntoView({ block: "nearest" });
  return open;
}

// A search is one entry in the history, however many keys it took. No filter is left to hide its matches.
byId("search").oninput = ({ target }) => go({ ...CLOSED, search: target.value, who: "", only: "" }, Boolean(state.search));
byId("sort").onchange = ({ target }) => go({ ...CLOSED, sort: target.value });
