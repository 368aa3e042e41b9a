// Small helpers for drawing. Users' text reaches the page only as text nodes and attribute values.
const byId = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en");
const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
const percent = (share) => `${Math.round(100 * share)}%`;
const present = (items) => items.filter((item) => item || item === 0);
const dotted = (...items) => present(items).flatMap((item) => [" · ", span("fact", item)]).slice(1);
const clamp = (value, length) => Math.max(0, Math.min(Math.floor(value) || 0, length - 1));

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...present(children));
  return element;
}

const span = (className, ...children) => make("span", { className }, ...children);
const isolated = (...children) => make("bdi", {}, ...children);
const notice = (text) => make("li", { className: "empty" }, text);
const option = (value, text) => make("option", { value }, text);

function styled(element, properties) {
  for (const [name, value] of Object.entries(properties)) element.style.setProperty(name, value ?? "");
  return element;
}

// `parts` are pairs of a share and a colour.
const meter = (...parts) =>
  span("meter", ...parts.map(([share, colour]) => styled(span(""), { width: percent(share), "--colour": colour })));

function grouped(items, keys) {
  const groups = new Map();
  for (const item of items) {
    for (const key of keys(item)) (groups.get(key) ?? groups.set(key, []).get(key)).push(item);
  }
  return groups;
}

const pageOf = (items, size, page) => items.slice(page * size, (page + 1) * size);

function showPager(footer, pages, page, turnTo) {
  const step = (text, to) => make("button", { disabled: to < 0 || to >= pages, onclick: () => turnTo(to) }, text);
  const parts = [step("Previous", page - 1), `${number(page + 1)} of ${number(pages)}`, step("Next", page + 1)];
  footer.replaceChildren(...(pages > 1 ? parts : []));
}

// Gives a function that says whether its arguments differ from those of its last call.
function watcher() {
  let last;
  return (...values) => last !== (last = JSON.stringify(values));
}

// One item of a list is its stop for the Tab key. The arrows reach the others.
function markCurrent(items, current) {
  for (const item of items) Object.assign(item, { ariaCurrent: item === current, tabIndex: item === current ? 0 : -1 });
}
