// The totals, trouble over time and by agent, and the share of each emotion.
const AGENT_PAGE = 20, ROOMY_PERIODS = 10;
const mean = (items, field) => items.reduce((sum, item) => sum + item[field], 0) / items.length;
const numberCell = (...children) => make("td", { className: "number" }, ...children);

function showFigures() {
  const figure = (value, text) => make("p", {}, make("strong", {}, number(value)), text);
  const bad = troubled(conversations);
  byId("figures").replaceChildren(...present([
    figure(conversations.length, "Conversations"),
    hasTrouble && figure(bad, `With an upset turn (${percent(bad / conversations.length)})`),
    figure(countedTurns.length, "Counted turns"),
    hasTrouble && figure(countedTurns.filter(isUpset).length, "Upset turns"),
  ]));
}

function showOverTime() {
  const dated = countedTurns.filter((turn) => turn.dated);
  const [unit, periods] = hasTrouble && dated.length ? byPeriod(dated) : ["", []];
  byId("over-time").hidden = periods.length < 2;
  if (periods.length < 2) return;
  const upsets = periods.map(({ turns }) => turns.filter(isUpset).length);
  const shares = periods.map(({ turns }, place) => upsets[place] / turns.length || 0), top = Math.max(...shares);
  const worst = periods[shares.indexOf(top)];
  const peak = top ? `The worst was ${periodText(worst.from, worst.to)}, at ${percent(top)}. ` : "";
  byId("period-note").textContent =
    `The share of counted turns that were upset, by ${unit}. ${peak}Choose a bar to list its conversations.`;
  byId("periods").className = periods.length > ROOMY_PERIODS ? "crowded" : "";
  byId("periods").replaceChildren(...periods.map(({ from, to, turns }, place) => {
    if (!turns.length) return span("");
    const title = `${periodText(from, to)}: ${number(upsets[place])} of ${count(turns.length, "turn")} upset`;
    const height = percent(0.85 * shares[place] / top || 0);
    return make("a", { href: addressOf({ from: `${from}`, to: `${to}` }), title, ariaLabel: title },
      span("share", percent(shares[place])), styled(span("bar"), { height, "--colour": troubleColour(upsets[place]) }));
  }));
  byId("period-ends").replaceChildren(...[periods[0], periods.at(-1)].map(({ from, to }) => span("", periodText(from, to))));
}

function showAgents(page = 0) {
  const groups = grouped(conversations.filter((each) => each.trouble !== null), (each) => each.agents);
  const agents = [...groups].map(([name, own]) => ({ name, own, trouble: mean(own, "trouble") }));
  agents.sort((a, b) => b.trouble - a.trouble);
  byId("by-agent").hidden = agents.length < 2;
  byId("agents").replaceChildren(...pageOf(agents, AGENT_PAGE, page).map(({ name, own, trouble }) => make("tr", {},
    make("th", {}, make("a", { href: addressOf({ agent: name }) }, isolated(name))),
    make("td", {}, meter([trouble, troubleColour(troubled(own))]), ` ${trouble.toFixed(2)}`),
    numberCell(mean(own, "ending").toFixed(2)), numberCell(`${number(troubled(own))} of ${number(own.length)}`))));
  showPager(byId("agent-pages"), Math.ceil(agents.length / AGENT_PAGE), page, showAgents);
}

function showEmotions() {
  const groups = [...grouped(countedTurns, (turn) => [turn.label])].sort((a, b) => b[1].length - a[1].length);
  byId("emotions").replaceChildren(...groups.map(([label, { length }]) => make("tr", {},
    make("th", {}, tag(labels[label])), make("td", {}, meter([length / countedTurns.length, data.colours[label]])),
    numberCell(percent(length / countedTurns.length)), numberCell(count(length, "turn")))));
}

function showOverview() {
  if (byId("figures").firstChild) return;
  showFigures();
  showOverTime();
  showAgents();
  showEmotions();
}
