// Draws the header once, and after each change the view that the address names.
const VIEWS = new Map([
  ["", () => showConversation(showList())],
  ["overview", showOverview],
  ["label", showQueue],
  ["key", () => {}],
]);

function show() {
  const view = VIEWS.has(state.view) ? state.view : "";
  for (const pane of document.querySelectorAll("[data-pane]")) pane.hidden = pane.dataset.pane !== view;
  for (const tab of byId("tabs").children) tab.ariaCurrent = tab.dataset.view === view;
  byId("download").hidden = !corrections.size;
  byId("download").textContent = `Download ${count(corrections.size, "label")}`;
  VIEWS.get(view)();
}

function showHeader() {
  document.title = `${data.name}: emotions in conversations`;
  byId("name").textContent = data.name;
  const total = count(conversations.length, "conversation"), bad = troubled(conversations);
  byId("totals").append(...dotted(
    hasTrouble ? span(bad ? "alarm" : "", `Upset turns in ${number(bad)} of ${total}`) : total,
    count(turnsByRow.length, "turn"), span("", "model ", isolated(data.model))));
}

function showKey() {
  byId("ranked").textContent = data.ranked;
  byId("legend").append(...labels.map(tag));
  byId("negative").textContent = new Intl.ListFormat("en-GB", { type: "disjunction" }).format(data.negative);
}

showHeader();
showKey();
if (!hasTrouble) byId("sort").prepend(option("", "As in the input"));
for (const [needs, isMet] of [[".needs-trouble", hasTrouble], [".needs-dates", hasDates]]) {
  if (!isMet) document.querySelectorAll(needs).forEach((element) => element.remove());
}
for (const tab of byId("tabs").children) tab.onclick = () => go({ view: tab.dataset.view, place: "" });
if (conversations.length === 1 && !location.hash) state.conversation = conversations[0].name;
show();
