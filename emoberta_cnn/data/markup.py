"""The words of an HTML body. Text that only mentions a tag, or shows code, is no HTML."""

import re
from collections.abc import Mapping

from emoberta_cnn.data import limits
from emoberta_cnn.errors import InputError

BLOCKS = {"blockquote", "br", "div", "hr", "li", "ol", "p", "pre", "table", "tr", "ul", *(f"h{n}" for n in range(1, 7))}
UNSEEN = {"head", "script", "style", "title", "xml"}
INLINE = {"a", "b", "body", "center", "code", "em", "font", "i", "img", "meta", "span", "strong", "td", "th", "u"}
KNOWN = BLOCKS | INLINE | UNSEEN | {"html", "o", "tbody", "thead", "wbr"}
TAG = re.compile(r"</?([a-zA-Z][\w@.-]*)")
BREAK = re.compile(r"<(?:br|div|p)(?: ?/?>| [\w-]+=)", re.IGNORECASE)
BREAKS = re.compile(r"<br ?/?>\s?<br", re.IGNORECASE)
DOCUMENT = re.compile(r"<(?:!doctype html|html[\s>])", re.IGNORECASE)
QUOTE_NAMES = re.compile(r"gmail_quote|gmail_signature|yahoo_quoted|moz-cite-prefix|moz-signature|protonmail_quote")
QUOTE_LINE = ">"  # stands for a quotation, so that the line that introduces it is known for what it is


def is_html(text: str) -> bool:
    text = text.strip()
    if not (first := TAG.search(text)):
        return False
    tags = [name.lower() for name in TAG.findall(text)]
    if DOCUMENT.match(text):
        return len(tags) > 1 and (text.endswith(">") or "</html>" not in text.lower())
    if text.startswith("<") and text.endswith(">"):
        return tags[0] in KNOWN - {"script", "code", "xml", "title"} and ("</" in text or "br" in tags)
    if "`" in text or not KNOWN.issuperset(tags):
        return False
    if first.start() == 0:  # "<p>Hi</p><br>Ana", but not "<div>Hi</div> is not centred"
        return len(tags) > 1 and "br" in tags
    # Prose has a space before a tag that it mentions.
    before = text[first.start() - 1]
    is_glued = before.isalnum() or before in ".,!?"
    return bool((is_glued and BREAK.match(text, first.start())) or BREAKS.search(text))


def html_text(html: str, quotes: bool) -> str:
    from lxml import etree

    parser = etree.HTMLParser(target=_Words(quotes), huge_tree=True, encoding="utf-8")
    lines = etree.fromstring(html.replace("\0", "").encode(), parser).split("\n")
    return "\n".join(filter(None, (" ".join(line.split()) for line in lines)))


class _Words:
    """Takes the parser's events, so that no tree is built."""

    def __init__(self, quotes: bool) -> None:
        self.quotes = quotes
        self.pieces: list[str] = []
        self.depth = 0
        self.hidden = self.preformatted = 0  # how deep inside such an element

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self.depth += 1
        if self.depth > limits.HTML_NESTING:
            raise InputError(f"the HTML is nested over {limits.HTML_NESTING:,} deep; --keep-markup scores it as it is")
        is_quote = not self.quotes and (tag == "blockquote" or QUOTE_NAMES.search(attributes.get("class", "")))
        if self.hidden or is_quote or tag in UNSEEN or "display:none" in attributes.get("style", "").replace(" ", ""):
            self.pieces += [f"\n{QUOTE_LINE}\n"] if is_quote and not self.hidden else []
            self.hidden += 1
        else:
            self._edge(tag, 1)

    def end(self, tag: str) -> None:
        self.depth -= 1
        if self.hidden:
            self.hidden -= 1
        else:
            self._edge(tag, -1)

    def data(self, text: str) -> None:
        if not self.hidden:
            self.pieces.append(text if self.preformatted else text.replace("\n", " "))

    def close(self) -> str:
        return "".join(self.pieces)

    def _edge(self, tag: str, step: int) -> None:
        self.preformatted += step if tag == "pre" else 0
        self.pieces.append("\n" if tag in BLOCKS else " " if tag in ("td", "th") else "")
