// Unpacks what output/page_data.py wrote.
const data = JSON.parse(byId("data").textContent);
const { labels, conversations } = data;
const hasTrouble = data.negative.length > 0;
const [HOUR, DAY] = [3600, 86400];
const turnsByRow = [];

conversations.forEach((conversation, place) => {
  conversation.rank = place + 1;
  conversation.turns = conversation.turns.map((values, index) => {
    const turn = { conversation, index };
    data.fields.forEach((field, position) => { turn[field] = values[position]; });
    turn.person = data.people[turn.person];
    turn.text = turn.pieces.join("");
    turn.scored = turn.label >= 0;
    turn.counted = turn.scored && turn.person.counted;
    turn.dated = typeof turn.time === "number";
    return turnsByRow[turn.row] = turn;
  });
  conversation.start = conversation.turns.find((turn) => turn.dated)?.time;
});

const countedTurns = turnsByRow.filter((turn) => turn.counted);
const hasDates = turnsByRow.some((turn) => turn.dated);
const hasClock = turnsByRow.some((turn) => turn.dated && turn.time % DAY);
const hasLanguages = new Set(present(turnsByRow.map((turn) => turn.language))).size > 1;
const isUpset = (turn) => turn.counted && Boolean(turn.upset);
const troubled = (some) => some.filter((conversation) => conversation.upsetTurns).length;
const modelLabels = (turn) => turn.emotions ?? [labels[turn.label]];
const troubleColour = (alarming) => (alarming ? "var(--alarm)" : "var(--edge)");

function timeFormat(parts) {
  const format = new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", ...parts });
  return (seconds) => format.format(seconds * 1000);
}

const dayText = timeFormat({ dateStyle: "medium" });
const clockText = timeFormat({ timeStyle: "short" });
