"use strict";
const PAUSE_MS = 200;
const [chat, key, fault, turns] = ["chat", "key", "fault", "turns"].map((id) => document.getElementById(id));
const colours = JSON.parse(document.querySelector("table").dataset.colours);
let timer;
let latest = 0;

function message(line) {
  const named = /^([^:]{1,40}):\s+(.*)$/.exec(line);
  return named ? { speaker: named[1].trim(), text: named[2] } : { text: line };
}

function percent(share) {
  return share === null ? "" : `${Math.round(100 * share)}%`;
}

function row(turn) {
  const element = document.createElement("tr");
  const cell = (text, className = "") => Object.assign(element.insertCell(), { textContent: text, className });
  cell(turn.speaker);
  cell(turn.text, "said");
  cell(turn.emotions ? turn.emotions.join(", ") : turn.emotion, "emotion").style.color = colours[turn.emotion];
  cell(percent(turn.confidence), "number");
  cell(percent(turn.trouble), "number");
  cell(turn.upset ? "yes" : "");
  return element;
}

async function label() {
  const own = ++latest;
  const messages = chat.value.split("\n").filter((line) => line.trim()).map(message);
  const headers = { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key.value}` }) };
  const answer = await fetch("conversations", { method: "POST", headers, body: JSON.stringify({ messages }) })
    .then((response) => (response.status === 401 ? { error: "Enter the server's API key." } : response.json()))
    .catch(() => ({ error: "The server did not answer." }));
  if (own !== latest) return; // a later request is under way
  fault.textContent = answer.error ?? "";
  turns.replaceChildren(...(answer.turns ?? []).map(row));
}

document.addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(label, PAUSE_MS);
});
label();
