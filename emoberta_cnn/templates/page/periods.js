// Cuts a stretch of time into hours, days, weeks, months or years: the finest that gives few enough bars.
const MOST_PERIODS = 36, FIRST_MONDAY = 4 * DAY;
const evenUnit = (length, origin = 0) => ({
  of: (time) => Math.floor((time - origin) / length),
  start: (place) => place * length + origin,
});
const monthsUnit = (months) => ({
  of: (time) => {
    const date = new Date(time * 1000);
    return Math.floor(((date.getUTCFullYear() - 1970) * 12 + date.getUTCMonth()) / months);
  },
  start: (place) => Date.UTC(1970, place * months) / 1000,
});
const UNITS = Object.entries({
  ...(hasClock && { hour: evenUnit(HOUR) }),
  day: evenUnit(DAY),
  week: evenUnit(7 * DAY, FIRST_MONDAY),
  month: monthsUnit(1),
  year: monthsUnit(12),
  century: monthsUnit(1200),
});

function periodText(from, to) {
  if (to - from < DAY) return `${dayText(from)}, ${clockText(from)}`;
  return to - from === DAY ? dayText(from) : `${dayText(from)} to ${dayText(to - 1)}`;
}

// Gives the unit's name, and every period from the first turn's to the last's.
function byPeriod(turns) {
  const first = turns.reduce((least, turn) => Math.min(least, turn.time), Infinity);
  const last = turns.reduce((most, turn) => Math.max(most, turn.time), -Infinity);
  const [name, unit] = UNITS.find(([, each]) => each.of(last) - each.of(first) < MOST_PERIODS) ?? UNITS.at(-1);
  const groups = grouped(turns, (turn) => [unit.of(turn.time)]);
  return [name, Array.from({ length: unit.of(last) - unit.of(first) + 1 }, (_, step) => {
    const place = unit.of(first) + step;
    return { from: unit.start(place), to: unit.start(place + 1), turns: groups.get(place) ?? [] };
  })];
}
