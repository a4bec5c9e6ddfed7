"""PDF by way of Typst, which needs no TeX. Text reaches it only inside string literals."""

import re
import tempfile
from pathlib import Path

import typst

from ..canvas import drawn, image
from ..model import (
    LOOKS,
    Badge,
    Banner,
    Block,
    Bullets,
    Code,
    Document,
    Facts,
    Figure,
    Graph,
    Heading,
    Inline,
    Line,
    Link,
    Math,
    Paragraph,
    Picture,
    Table,
    Token,
    visible,
)
from . import Written

_PREAMBLE = """#set page(paper: "a4", margin: 22mm, numbering: "1")
#set text(size: 10pt, font: ("Libertinus Serif", "New Computer Modern Math", "DejaVu Sans Mono"))
#show link: set text(fill: rgb("#0b5cad"))
#show heading: set block(above: 1.5em, below: 0.8em)
#show table: set text(size: 9pt)
#set table(stroke: (x, y) => (bottom: if y == 0 { 0.7pt } else { 0.3pt + luma(190) }), inset: 4pt)
"""


def _string(text: str) -> str:
    """A word that is too long for a narrow column may break anywhere."""
    broken = re.sub(r"\S{25,}", lambda word: "\u200b".join(word[0]), visible(text))
    return '"' + broken.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _word(word: str) -> str:
    return word if len(word) == 1 and word.isalpha() else "prime" if word == "′" else _string(word)


def _token(token: Token, previous: Token) -> str:
    if token.kind in ("name", "number"):
        found = _word(token.text)
        found = f"op({found})" if len(token.text) > 1 and token.kind == "name" else found
        scripts = (f", {key}: {_word(word)}" for key, word in (("br", token.below), ("tr", token.above)) if word)
        return f"attach({found}{''.join(scripts)})" if token.below or token.above else found
    kinds = {"open": "opening", "close": "closing", "comma": "punctuation", "sign": "normal"}
    binary = token.text in "·×" and previous.kind != "open"
    return f'class("{"binary" if binary else kinds.get(token.kind, token.kind)}", \\u{{{ord(token.text):x}}})'


def _inline(part: Inline) -> str:
    """An expression of Typst's code mode."""
    match part:
        case Math():
            return f"${' '.join(map(_token, part.tokens, (part.tokens[0], *part.tokens)))}$"
        case Code():
            return f"raw({_string(part.text)})"
        case Link():
            return f"link(<{part.anchor}>, {_string(part.text)})"
        case Badge():
            return f'text(fill: rgb("{LOOKS[part.status].ink}"), weight: "bold", {_string(part.text)})'
    return _string(part)


def _line(line: Line) -> str:
    return "[" + "".join(f"#{{{_inline(part)}}}" for part in line) + "]"


def write(document: Document, folder: str) -> Written:
    files: dict[str, bytes] = {}

    def shown(picture: Picture, width: float) -> str:
        files[name := f"{len(files)}.svg"] = image(picture, "svg")
        return f'image("{name}", width: {width:.0f}%, alt: {_string(picture.alt)})'

    def captioned(rows: list[str], caption: str) -> str:
        kept = "".join(f"#block(sticky: true, width: 100%, align(center, {row}))\n" for row in rows)
        return f"{kept}#pad(x: 3%, bottom: 6pt, text(size: 9pt, {_string(caption)}))"

    def block(part: Block) -> str:
        match part:
            case Heading():
                badge = f" + h(1em) + text(size: 9pt, {_inline(part.badge)})" if part.badge else ""
                label = f" <{part.anchor}>" if part.anchor else ""
                return f"#heading(level: {part.level}, {_line([part.text])}{badge}){label}"
            case Paragraph():
                return f"#{_line(part.line)}"
            case Banner():
                _, ink, paper = LOOKS[part.badge.status]
                inside = f"text(size: 12pt, {_inline(part.badge)}) + h(1em) + {_line(part.line)}"
                return f'#block(fill: rgb("{paper}"), stroke: rgb("{ink}"), inset: 9pt, width: 100%, {inside})'
            case Bullets():
                return f"#list({', '.join(map(_line, part.lines))})"
            case Facts():
                lines = ((label * (i == 0), line) for label, found in part.entries for i, line in enumerate(found))
                cells = ", ".join(f"emph({_string(a)}), par(hanging-indent: 1em, {_line(b)})" for a, b in lines)
                return f"#grid(columns: (26mm, 1fr), column-gutter: 2mm, row-gutter: 0.75em, {cells})"
            case Table():
                columns = "".join(f"{share:.3f}fr, " for share in part.shares)
                head = ", ".join(f"strong({_string(cell)})" for cell in part.header)
                cells = ", ".join(_inline(cell) for row in part.rows for cell in row)
                return f"#table(columns: ({columns}), table.header({head}), {cells})"
            case Figure():
                boxes = [f"box({shown(picture, 48)})" for picture in part.pictures]
                return captioned([" + h(2%) + ".join(boxes[i : i + 2]) for i in range(0, len(boxes), 2)], part.caption)
            case Graph():
                picture = drawn(part)
                width, height = picture.canvas.get_size_inches()
                return captioned([shown(picture, 100 * min(1, width / 7, 1.05 * width / height))], part.caption)
        return ""

    title = _string(document.title)
    head = f'#set document(title: {title}, date: none)\n#text(size: 18pt, weight: "bold", {title})'
    files["main.typ"] = "\n\n".join([_PREAMBLE, head, *map(block, document.blocks)]).encode()
    with tempfile.TemporaryDirectory() as scratch:
        for name, data in files.items():
            Path(scratch, name).write_bytes(data)
        return typst.compile(str(Path(scratch, "main.typ")), root=scratch), {}
