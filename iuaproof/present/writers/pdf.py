"""PDF by way of Typst, which needs no TeX. Text reaches it only inside string literals."""

import re
import tempfile
from pathlib import Path

import typst

from .. import document as doc
from ..canvas import drawn, rendered

_PREAMBLE = """#set page(paper: "a4", margin: 22mm, numbering: "1")
#set text(size: 10pt, font: ("Libertinus Serif", "New Computer Modern doc.Math", "DejaVu Sans Mono"))
#show link: set text(fill: rgb("#0b5cad"))
#show heading: set block(above: 1.5em, below: 0.8em)
#show table: set text(size: 9pt)
#set table(stroke: (x, y) => (bottom: if y == 0 { 0.7pt } else { 0.3pt + luma(190) }), inset: 4pt)
"""


def _string(text: str) -> str:
    """A word that is too long for a narrow column may break anywhere."""
    broken = re.sub(r"\S{25,}", lambda word: "\u200b".join(word[0]), doc.visible(text))
    return '"' + broken.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _word(word: str) -> str:
    return word if len(word) == 1 and word.isalpha() else "prime" if word == "′" else _string(word)


def _token(token: doc.Symbol, previous: doc.Symbol) -> str:
    if token.kind in ("name", "number"):
        found = _word(token.text)
        found = f"op({found})" if len(token.text) > 1 and token.kind == "name" else found
        scripts = (f", {key}: {_word(word)}" for key, word in (("br", token.below), ("tr", token.above)) if word)
        return f"attach({found}{''.join(scripts)})" if token.below or token.above else found
    kinds = {"open": "opening", "close": "closing", "comma": "punctuation", "sign": "normal"}
    binary = token.text in "·×" and previous.kind != "open"
    return f'class("{"binary" if binary else kinds.get(token.kind, token.kind)}", \\u{{{ord(token.text):x}}})'


def _inline(part: doc.Inline) -> str:
    """An expression of Typst's code mode."""
    match part:
        case doc.Math():
            return f"${' '.join(map(_token, part.tokens, (part.tokens[0], *part.tokens)))}$"
        case doc.Code():
            return f"raw({_string(part.text)})"
        case doc.Link():
            return f"link(<{part.anchor}>, {_string(part.text)})"
        case doc.Badge():
            return f'text(fill: rgb("{doc.LOOKS[part.status].ink}"), weight: "bold", {_string(part.text)})'
    return _string(part)


def _line(line: doc.Line) -> str:
    return "[" + "".join(f"#{{{_inline(part)}}}" for part in line) + "]"


def write(document: doc.Document, folder: str) -> doc.Written:
    files: dict[str, bytes] = {}

    def shown(picture: doc.Picture, width: float) -> str:
        files[name := f"{len(files)}.svg"] = rendered(picture, "svg")
        return f'image("{name}", width: {width:.0f}%, alt: {_string(picture.alt)})'

    def captioned(rows: list[str], caption: str) -> str:
        kept = "".join(f"#block(sticky: true, width: 100%, align(center, {row}))\n" for row in rows)
        return f"{kept}#pad(x: 3%, bottom: 6pt, text(size: 9pt, {_string(caption)}))"

    def block(part: doc.Block) -> str:
        match part:
            case doc.Heading():
                badge = f" + h(1em) + text(size: 9pt, {_inline(part.badge)})" if part.badge else ""
                label = f" <{part.anchor}>" if part.anchor else ""
                return f"#heading(level: {part.level}, {_line([part.text])}{badge}){label}"
            case doc.Paragraph():
                return f"#{_line(part.line)}"
            case doc.Banner():
                *_, ink, paper = doc.LOOKS[part.badge.status]
                inside = f"text(size: 12pt, {_inline(part.badge)}) + h(1em) + {_line(part.line)}"
                return f'#block(fill: rgb("{paper}"), stroke: rgb("{ink}"), inset: 9pt, width: 100%, {inside})'
            case doc.Bullets():
                return f"#list({', '.join(map(_line, part.lines))})"
            case doc.Facts():
                cells = ", ".join(f"emph({_string(a)}), par(hanging-indent: 1em, {_line(b)})" for a, b in part.lines)
                return f"#grid(columns: (26mm, 1fr), column-gutter: 2mm, row-gutter: 0.75em, {cells})"
            case doc.Table():
                columns = "".join(f"{share:.3f}fr, " for share in part.shares)
                head = ", ".join(f"strong({_string(cell)})" for cell in part.header)
                cells = ", ".join(_inline(cell) for row in part.rows for cell in row)
                return f"#table(columns: ({columns}), table.header({head}), {cells})"
            case doc.Figure():
                boxes = [f"box({shown(picture, 48)})" for picture in part.pictures]
                return captioned([" + h(2%) + ".join(boxes[i : i + 2]) for i in range(0, len(boxes), 2)], part.caption)
            case doc.LemmaGraph():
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
