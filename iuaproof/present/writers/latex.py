"""A document for pdfLaTeX, with its pictures as the pages of one PDF file."""

from .. import document as doc
from ..canvas import booklet, drawn
from .tex import formula, text

_PREAMBLE = r"""\documentclass[10pt,a4paper]{article}
\usepackage[T1]{fontenc}
\usepackage{lmodern,amsmath,amssymb,array,booktabs,longtable,graphicx,xcolor}
\usepackage[margin=22mm]{geometry}
\usepackage[colorlinks,allcolors=blue!60!black,bookmarks=false]{hyperref}
\providecommand{\lt}{<}
\providecommand{\gt}{>}
\setlength{\parindent}{0pt}
\setlength{\parskip}{5pt}
\setcounter{secnumdepth}{0}
\newenvironment{facts}{\begin{list}{}{\leftmargin=32mm \itemindent=-4mm \labelwidth=26mm \labelsep=2mm
  \itemsep=1pt \parsep=1pt \topsep=0pt \renewcommand{\makelabel}[1]{\textit{##1}\hfil}}\raggedright}{\end{list}}
\newcommand{\room}{\par\vskip 0pt plus 35mm\penalty-200\vskip 0pt plus -35mm\relax} % before a heading
\newcolumntype{P}[1]{>{\raggedright\arraybackslash}p{\dimexpr#1\linewidth-2\tabcolsep}}
"""


def _inline(part: doc.Inline) -> str:
    match part:
        case doc.Math():
            return formula(part)
        case doc.Code():
            return rf"\texttt{{{text(part.text)}}}".replace("'", r"\textquotesingle")
        case doc.Link():
            return rf"\hyperlink{{{part.anchor}}}{{{text(part.text)}}}"
        case doc.Badge():
            return rf"\textcolor{{{part.status}}}{{\textbf{{{text(part.text)}}}}}"
    return text(part)


def _line(line: doc.Line) -> str:
    return "".join(map(_inline, line))


def _table(table: doc.Table) -> str:
    columns = "".join(f"P{{{share - 0.001:.3f}}}" for share in table.shares)
    head = " & ".join(rf"\textbf{{{text(cell)}}}" for cell in table.header)
    rows = "".join(" & ".join(map(_inline, row)) + " \\\\\n" for row in table.rows)
    body = f"\\toprule {head} \\\\ \\midrule\\endhead\n{rows}\\bottomrule"
    return f"{{\\small\\begin{{longtable}}{{{columns}}}\n{body}\n\\end{{longtable}}}}"


def write(document: doc.Document, folder: str) -> doc.Written:
    pages: list[doc.Picture] = []

    def included(picture: doc.Picture, size: str) -> str:
        pages.append(picture)
        return rf"\includegraphics[page={len(pages)},{size}]{{{folder}/figures.pdf}}"

    def captioned(pictures: list[str], caption: str) -> str:
        rows = "\\\\\n".join("\\hfil".join(pictures[i : i + 2]) for i in range(0, len(pictures), 2))
        return (
            f"\\begin{{center}}\n{rows}\\\\*\n\\parbox{{0.94\\linewidth}}{{\\small {text(caption)}}}\n\\end{{center}}"
        )

    def block(part: doc.Block) -> str:
        match part:
            case doc.Heading():
                target = rf"\hypertarget{{{part.anchor}}}{{}}" if part.anchor else ""
                badge = rf"\quad{{\small{_inline(part.badge)}}}" if part.badge else ""
                return rf"\room\{'sub' * (part.level - 1)}section*{{{target}{text(part.text)}{badge}}}"
            case doc.Paragraph():
                return _line(part.line)
            case doc.Banner():
                status, inside = part.badge.status, rf"{{\large{_inline(part.badge)}}}\quad {_line(part.line)}"
                box = rf"\parbox{{\dimexpr\linewidth-18pt}}{{\raggedright{inside}}}"
                return rf"{{\fboxsep=8pt\fcolorbox{{{status}}}{{{status}-paper}}{{{box}}}}}"
            case doc.Bullets():
                items = "".join(f"\\item {_line(line)}\n" for line in part.lines)
                return f"\\begin{{itemize}}\\itemsep=0pt\\parskip=1pt\n{items}\\end{{itemize}}"
            case doc.Facts() if part.entries:
                items = "".join(f"\\item[{{{text(label)}}}] {_line(line)}\n" for label, line in part.lines)
                return f"\\begin{{facts}}\n{items}\\end{{facts}}"
            case doc.Table():
                return _table(part)
            case doc.Figure():
                return captioned([included(x, r"width=0.48\linewidth") for x in part.pictures], part.caption)
            case doc.LemmaGraph():
                picture = drawn(part)
                width = min(1.0, picture.canvas.get_figwidth() / 7)
                size = rf"width={width:.2f}\linewidth,height=0.7\textheight,keepaspectratio"
                return captioned([included(picture, size)], part.caption)
        return ""

    colours = "".join(
        f"\\definecolor{{{name}}}{{HTML}}{{{colour[1:].upper()}}}\n"
        for status, look in doc.LOOKS.items()
        for name, colour in ((status, look.ink), (f"{status}-paper", look.paper))
    )
    title = rf"{{\raggedright\LARGE\bfseries {text(document.title)}\par}}\medskip"
    body = "\n\n".join(filter(None, [title, *map(block, document.blocks)]))
    files = {"figures.pdf": booklet(pages)} if pages else {}
    return f"{_PREAMBLE}{colours}\\begin{{document}}\n{body}\n\\end{{document}}\n".encode(), files
