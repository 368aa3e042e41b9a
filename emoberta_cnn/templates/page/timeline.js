// Each speaker's turns from left to right, above a conversation.
const TIMELINES = 12, CELLS = 120;

// Where turns share a cell, the worst stands for them.
function strip(turns, total) {
  const cells = Math.min(total, CELLS);
  const bars = [...grouped(turns, (turn) => [Math.floor(turn.index * cells / total)])].map(([cell, own]) => {
    const turn = own.reduce((worst, each) => (each.trouble > worst.trouble ? each : worst));
    const onclick = () => {
      goToTurn(turn, { who: "", only: "" });
      focusTurn("center");
    };
    return styled(make("span", { title: `#${turn.index + 1}: ${labels[turn.label]}`, onclick }), {
      "grid-column": cell + 1,
      "--colour": data.colours[turn.label],
      "--height": percent(0.12 + 0.88 * (turn.trouble ?? 1)),
    });
  });
  return styled(make("div", { className: "strip" }, ...bars), { "grid-template-columns": `repeat(${cells}, minmax(0, 44px))` });
}

function showTimeline(bySpeaker, total) {
  let rows = [...bySpeaker];
  if (rows.length > TIMELINES) {
    rows.sort((a, b) => b[1].length - a[1].length);
    rows = [...rows.slice(0, TIMELINES), ["everyone else", rows.slice(TIMELINES).flatMap(([, turns]) => turns)]];
  }
  byId("timeline").replaceChildren(...rows.flatMap(([name, turns]) => [isolated(name), strip(turns, total)]));
}
