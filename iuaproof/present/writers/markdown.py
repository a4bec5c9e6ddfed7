"""GitHub's Markdown, with mathematics between dollar signs and pictures as SVG files."""

import re
from collections.abc import Iterable

from .. import document as doc
from ..canvas import drawn, rendered
from .tex import formula

# GitHub finds mathematics even after a backslash or in an entity, but not across an element.
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;", "$": "<span>\\$</span>"}


def _text(text: str) -> str:
    special = r"[\\`*_\[\]<>&$|#~@]|:(?=//)|(?<=www)\."
    return re.sub(special, lambda c: _ENTITIES.get(c[0], "\\" + c[0]), doc.visible(text))


def _inline(part: doc.Inline) -> str:
    match part:
        case doc.Math():
            return formula(part)
        case doc.Code():
            text = doc.visible(part.text).strip()
            if "|" in text or not text:  # a bar would end a table's cell
                return _text(text)
            fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
            return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"
        case doc.Link():
            return f"[{_text(part.text)}](#{part.anchor})"
        case doc.Badge():
            return f"**{_text(part.text)}**"
    return _text(part)


def _line(line: doc.Line) -> str:
    """With nothing at its start that would begin a list, a rule or a block of code."""
    return re.sub(r"^(\d*)([-+=]|(?<=\d)[.)](?= |$))", r"\1\\\2", "".join(map(_inline, line)).strip())


def _table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    names = list(header)
    return "\n".join(f"| {' | '.join(row)} |" for row in (names, ["---"] * len(names), *rows))


def write(document: doc.Document, folder: str) -> doc.Written:
    files: dict[str, bytes] = {}

    def shown(name: str, picture: doc.Picture) -> str:
        files[f"{name}.svg"] = rendered(picture, "svg")
        return f"![{_text(picture.alt)}]({folder}/{name}.svg)"

    def block(part: doc.Block) -> str:
        match part:
            case doc.Heading():
                target = f'<a id="{part.anchor}"></a>\n\n' if part.anchor else ""
                badge = f" ({_text(part.badge.text)})" if part.badge else ""
                return f"{target}{'#' * (part.level + 1)} {_text(part.text)}{badge}"
            case doc.Paragraph():
                return _line(part.line)
            case doc.Banner():
                return f"> {_line([part.badge, ': ', *part.line])}"
            case doc.Bullets():
                return "\n".join(f"- {_line(line)}" for line in part.lines)
            case doc.Facts():
                return "\n".join(
                    f"- **{_text(label)}:**" + "".join(("\n  - " if len(lines) > 1 else " ") + _line(x) for x in lines)
                    for label, lines in part.entries
                )
            case doc.Table():
                return _table(map(_text, part.header), (map(_inline, row) for row in part.rows))
            case doc.Figure():
                pictures = (shown(f"{part.name}-{i}", picture) for i, picture in enumerate(part.pictures, 1))
                return "\n".join([*pictures, "", _line([part.caption])])
            case doc.LemmaGraph():
                return f"{shown(part.name, drawn(part))}\n\n{_line([part.caption])}"
        return ""

    body = "\n\n".join(filter(None, [f"# {_text(document.title)}", *map(block, document.blocks)]))
    return f"{body}\n".encode(), files
