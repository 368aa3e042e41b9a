// Finding and marking what the reader typed, in any letter case and with any kind of apostrophe or quotation mark.
function searchPattern() {
  const query = state.search?.trim();
  if (!query) return null;
  const source = query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
    .replace(/['‘’ʼ`´]/g, "['‘’ʼ`´]").replace(/["“”„]/g, '["“”„]').replace(/\s+/g, "\\s+");
  return new RegExp(source, "giu");
}

const holds = (text, pattern) => Boolean(text) && text.search(pattern) >= 0;
const turnMatches = (turn, pattern) => holds(turn.text, pattern) || holds(turn.person.name, pattern);

// The nodes of a text that comes in `pieces`, of which every second one is underlined. A match may span several.
function marked(pieces, pattern) {
  const matches = pattern ? [...pieces.join("").matchAll(pattern)] : [];
  let start = 0;
  return pieces.map((piece, place) => {
    const element = span(place % 2 ? "pull" : "");
    let done = 0;
    for (const match of matches) {
      const from = Math.max(match.index - start, 0), to = Math.min(match.index + match[0].length - start, piece.length);
      if (from >= to) continue;
      element.append(piece.slice(done, from), make("mark", {}, piece.slice(from, to)));
      done = to;
    }
    element.append(piece.slice(done));
    start += piece.length;
    return element;
  });
}
