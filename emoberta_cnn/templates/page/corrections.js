// The reader's labels: kept in the browser, and downloaded as training data.
// Each turn has a storage entry of its own, so that two tabs cannot overwrite each other's work.
const STORAGE_PREFIX = `emoberta-cnn:${data.fingerprint}:`;
const DOWNLOAD = `${data.name.replace(/\.\w+$/, "").replace(/[^\p{L}\p{N}_]+/gu, "-")}-labels.jsonl`;
const corrections = new Map();  // from a turn to its list of labels
let isAtRisk = false;  // whether some are neither stored nor downloaded

const normalLabel = (name) => name.trim().replace(/\s+/g, " ").toLowerCase();
const correctedTurns = (conversation) => conversation.turns.filter((turn) => corrections.has(turn));

function withStorage(use) {
  try {
    use(localStorage);
    return true;
  } catch {
    byId("unsaved").hidden = false;
    return false;
  }
}

function loadCorrection(key, value) {
  const turn = key?.startsWith(STORAGE_PREFIX) && turnsByRow[key.slice(STORAGE_PREFIX.length)];
  if (turn && value) corrections.set(turn, JSON.parse(value));
  else if (turn) corrections.delete(turn);
}

// With no `names`, the reader's label comes off.
function correct(turn, names) {
  const key = STORAGE_PREFIX + turn.row, value = JSON.stringify(names);
  loadCorrection(key, value);
  if (!withStorage((storage) => (names ? storage.setItem(key, value) : storage.removeItem(key)))) isAtRisk = true;
}

// The model's labels, and then those that the reader has added.
function offeredLabels() {
  const known = new Set(labels.map(normalLabel));
  const added = new Set([...corrections.values()].flat().filter((name) => !known.has(normalLabel(name))));
  return [...labels, ...added];
}

// Whole conversations, so that each label has its context. Rows with `role` and `content` are read back as they stand,
// with no markup stripped.
function download() {
  const touched = new Set([...corrections.keys()].sort((a, b) => a.row - b.row).map((turn) => turn.conversation));
  const turns = [...touched].flatMap((each) => each.turns).filter((turn) => !turn.person.silent && turn.text.trim());
  const lines = turns.map((turn) => {
    const names = corrections.get(turn), { name: speaker, role } = turn.person;
    const label = (data.multiLabel || names?.length !== 1 ? names : names[0]) ?? null;
    return `${JSON.stringify({ conversation: turn.conversation.name, speaker, role, content: turn.text, label })}\n`;
  });
  const href = URL.createObjectURL(new Blob(lines, { type: "application/jsonl" }));
  make("a", { href, download: DOWNLOAD }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  isAtRisk = false;
}

withStorage((storage) => Object.keys(storage).forEach((key) => loadCorrection(key, storage.getItem(key))));
addEventListener("storage", (event) => {
  loadCorrection(event.key, event.newValue);
  show();
});
addEventListener("beforeunload", (event) => {
  if (isAtRisk) event.preventDefault();
});
byId("download").onclick = download;
