"""Text as HTML, for the cards. A tag in it always stays text.

Entries are Markdown. The browser has no parser for that, so this knows only what a short entry
uses: paragraphs, lists, code, emphasis and web links.
"""

import re
from html import escape
from itertools import groupby

from lpaikit._text import printable

_SPAN = re.compile(
    r"`(?P<code>[^`]+)`"
    r"|\\(?P<escaped>[][<>*`])"
    r"|\*\*(?P<strong>\S.*?)\*\*"
    r"|(?<![\w*])\*(?P<em>\w[^*]*)(?<! )\*(?!\w)"
    r"|\[(?P<label>[^][]+)\]\((?P<address>https?://[^\s()]+)\)"
)
_FENCED = re.compile(r"^```.*\n((?s:.*?))\n```$", re.MULTILINE)
_ITEM = re.compile(r" *(?:[-*]|\d+\.) +")


def plain(text: str) -> str:
    return escape(printable(text))


def inline(markdown: str) -> str:
    html, end = "", 0
    for span in _SPAN.finditer(markdown):
        html += plain(markdown[end : span.start()]) + _span(span)
        end = span.end()
    return html + plain(markdown[end:])


def blocks(markdown: str, label: str = "") -> str:
    """Paragraphs, lists and fenced code. ``label`` leads the first paragraph, in bold."""
    html = ""
    for place, part in enumerate(_FENCED.split(markdown)):
        if place % 2:
            html += f"<pre>{plain(part)}</pre>"
        else:
            html += "".join(map(_paragraph, re.split(r"\n\s*\n", part.strip())))
    if not label:
        return html
    opened = html.removeprefix("<p>") if html.startswith("<p>") else f"</p>{html}"
    return f"<p><strong>{plain(label)}</strong> {opened}"


def _paragraph(markdown: str) -> str:
    entries = re.split(rf"\n(?={_ITEM.pattern})", markdown)
    html = ""
    for tag, group in groupby(filter(None, entries), _tag):
        texts = [" ".join(entry.split()) for entry in group]
        if tag == "p":
            html += f"<p>{inline(texts[0])}</p>"
        else:
            items = "".join(f"<li>{inline(_ITEM.sub('', text, 1))}</li>" for text in texts)
            html += f"<{tag}>{items}</{tag}>"
    return html


def _tag(entry: str) -> str:
    if not _ITEM.match(entry):
        return "p"
    return "ol" if entry.lstrip()[0].isdigit() else "ul"


def _span(span: re.Match[str]) -> str:
    if span["code"]:
        return f"<code>{plain(span['code'])}</code>"
    if span["escaped"]:
        return plain(span["escaped"])
    if span["address"]:
        return f'<a href="{plain(span["address"])}" target="_blank">{inline(span["label"])}</a>'
    tag = "strong" if span["strong"] else "em"
    return f"<{tag}>{inline(span[tag])}</{tag}>"
