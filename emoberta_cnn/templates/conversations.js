"use strict";
// Users' text reaches the page only as text nodes.
const byId = (id) => document.getElementById(id);
const { labels, colours, conversations } = JSON.parse(byId("data").textContent);
const [LIST_PAGE, TURN_PAGE, TIMELINES, STRIP] = [50, 200, 12, 1000];
let current, shifts;

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

function tag(label) {
  const element = make("span", "tag", labels[label] ?? "");
  element.style.color = colours[label] ?? "";
  return element;
}

function showPage(items, size, page, body, footer, draw) {
  body.replaceChildren(...items.slice(page * size, (page + 1) * size).map(draw));
  const pages = Math.ceil(items.length / size);
  const step = (text, to) => {
    const button = make("button", "", text);
    button.disabled = to < 0 || to >= pages;
    button.onclick = () => {
      showPage(items, size, to, body, footer, draw);
      body.firstChild.scrollIntoView({ block: "nearest" });
    };
    return button;
  };
  footer.replaceChildren(...(pages > 1 ? [step("Previous", page - 1), ` ${page + 1} of ${pages} `, step("Next", page + 1)] : []));
}

function listItem(conversation) {
  const bar = make("span", "shares", ...conversation.shares.map((share, label) => {
    const part = make("span", "");
    Object.assign(part.style, { flex: share ?? 0, background: colours[label] });
    return part;
  }));
  const button = make("button", "", make("span", "name", conversation.name),
    make("span", "number", conversation.trouble?.toFixed(2) ?? ""), bar);
  button.ariaCurrent = conversation === current;
  button.onclick = () => {
    for (const other of byId("list").children) other.ariaCurrent = other === button;
    open(conversation);
  };
  return button;
}

function showList() {
  const query = byId("search").value.trim().toLowerCase();
  const searchable = (each) => each.words ??=
    [each.name, ...each.turns.map((turn) => `${turn[0] ?? ""} ${turn[4].join("")}`)].join("\n").toLowerCase();
  const found = query ? conversations.filter((each) => searchable(each).includes(query)) : conversations;
  byId("count").textContent = `${found.length.toLocaleString()} conversation${found.length === 1 ? "" : "s"}`;
  showPage(found, LIST_PAGE, 0, byId("list"), byId("list-pages"), listItem);
}

function turnRow(index, chosen) {
  const [speaker, label, percent, cut, pieces, upset] = current.turns[index];
  const said = make("td", "said", ...pieces.map((piece, place) => {
    if (place % 2 === 0) return piece;
    const mark = make("mark", "", piece);
    mark.style.background = `${colours[label]}40`;
    return mark;
  }));
  if (cut) said.append(make("span", "dim", " (too long: only its start was read)"));
  const shift = shifts.has(index) ? [make("span", "dim", `${labels[shifts.get(index)]} → `)] : [];
  return make("tr", `${shifts.has(index) ? "shift" : ""} ${index === chosen ? "chosen" : ""}`,
    make("td", "number dim", index + 1), make("td", "speaker", speaker ?? ""), said,
    make("td", "", ...shift, tag(label)), make("td", "number dim", label < 0 ? "" : `${percent}%`),
    make("td", "", upset ? make("span", "upset", "upset") : ""));
}

function showTurns(chosen) {
  const indices = byId("shifts").checked ? [...shifts.keys()] : [...current.turns.keys()];
  showPage(indices, TURN_PAGE, Math.floor((chosen ?? 0) / TURN_PAGE), byId("turns"), byId("turn-pages"),
    (index) => turnRow(index, chosen));
  byId("turns").querySelector(".chosen")?.scrollIntoView({ block: "center" });
}

// A speaker's emotions from left to right. Where turns share a cell, each label gets its share of the height.
function strip(indices) {
  const canvas = make("canvas", "");
  Object.assign(canvas, { width: STRIP, height: 36, title: "Click to go to this turn" });
  const total = current.turns.length, cells = Math.min(total, STRIP / 5), width = STRIP / cells;
  const pen = canvas.getContext("2d"), byCell = new Map();
  for (const index of indices) {
    const cell = Math.floor(index * cells / total);
    (byCell.get(cell) ?? byCell.set(cell, []).get(cell)).push(current.turns[index][1]);
  }
  for (const [cell, own] of byCell) {
    own.sort((a, b) => a - b).forEach((label, place) => {
      pen.fillStyle = colours[label];
      pen.fillRect(cell * width, Math.floor(place * 36 / own.length), width - 1, Math.ceil(36 / own.length));
    });
  }
  canvas.onclick = (event) => {
    byId("shifts").checked = false;
    showTurns(Math.min(total - 1, Math.floor(event.offsetX / canvas.clientWidth * total)));
  };
  return canvas;
}

function open(conversation) {
  current = conversation;
  shifts = new Map();
  const spoke = new Map();
  current.turns.forEach(([speaker, label], index) => {
    if (label < 0) return;
    const own = spoke.get(speaker) ?? spoke.set(speaker, []).get(speaker);
    const before = own.length ? current.turns[own.at(-1)][1] : label;
    if (before !== label) shifts.set(index, before);
    own.push(index);
  });
  let rows = [...spoke];
  if (rows.length > TIMELINES) {
    rows.sort((a, b) => b[1].length - a[1].length);
    rows = [...rows.slice(0, TIMELINES), ["everyone else", rows.slice(TIMELINES).flatMap((row) => row[1])]];
  }
  byId("title").textContent = `${current.name}: ${current.turns.length.toLocaleString()} turn${current.turns.length === 1 ? "" : "s"}`;
  byId("timeline").replaceChildren(...rows.flatMap(([name, own]) => [make("span", "name", name ?? ""), strip(own)]));
  byId("shift-count").textContent = `Only the turns where a speaker's emotion shifted (${shifts.size.toLocaleString()})`;
  showTurns();
}

byId("legend").append(...labels.map((_, label) => tag(label)));
byId("search").oninput = showList;
byId("shifts").onchange = () => showTurns();
open(conversations[0]);
showList();
