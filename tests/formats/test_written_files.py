import gzip
import itertools
import sys

import pytest
from support import ROOT

import iuaproof
from iuaproof.formats.files import write_bytes

CERTIFICATE = (ROOT / "certificates" / "sine-relu.json").read_bytes()
SCRIPT = b"import os\nprint(os.name)\n"
SAMPLES = [
    CERTIFICATE,
    SCRIPT,
    b'{"format": 1, "name": "settings"}',
    b"\x08\x07\x12\x00",
    b"%PDF-1.7\n",
    b"\x89PNG\r\n",
    b'<?xml version="1.0"?>\n<!DOCTYPE svg>\n<svg/>',
    b"<!DOCTYPE html>\n<html>",
    b"% mine\n\\documentclass{article}",
    b"activation,delta,verdict,failing\n",
    b"#!/bin/sh\n",
    b"PK\x03\x04",
]


@pytest.fixture(scope="module")
def made():
    return iuaproof.certify("x^2", "x=0:1", 0.5, activation="relu")


def test_only_a_file_of_the_same_kind_is_replaced(tmp_path):
    path = tmp_path / "file"
    for old, new in itertools.permutations(SAMPLES, 2):
        path.write_bytes(old)
        with pytest.raises(iuaproof.Invalid, match="it holds"):
            write_bytes(path, new)
        assert path.read_bytes() == old
        write_bytes(path, old + b"\n")
        assert path.read_bytes() == old + b"\n"


@pytest.mark.parametrize("name", ["script.py", "N.PT", "net.h", "w.npz", "n.onnx.gz", "a.tar.gz", "c.json.png"])
def test_a_certificate_never_gets_another_formats_name(made, tmp_path, name):
    with pytest.raises(iuaproof.Invalid, match="a certificate's name"):
        made.save(tmp_path / name)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("name", ["c.json", "C.JSON.GZ", "proof", "sine-0.1", "tmp.Xq3vTz81Ab"])
def test_a_certificate_replaces_only_a_certificate_or_an_empty_file(made, tmp_path, name):
    path = tmp_path / name
    for old in (b"", CERTIFICATE, gzip.compress(CERTIFICATE), b"\xef\xbb\xbf" + CERTIFICATE):
        path.write_bytes(old)
        made.save(path)
        assert iuaproof.check(path, function="x^2", confirm=False)
    for old in (*SAMPLES[1:], gzip.compress(SCRIPT), b"\x1f\x8b"):
        path.write_bytes(old)
        with pytest.raises(iuaproof.Invalid, match="not a certificate"):
            iuaproof.certify("this is not read", "x=0:1", out=path)
        assert path.read_bytes() == old


def sweep(_, out):
    return iuaproof.audit("x", "x=0:1", 0.5, sweep="tau=0.1,0.2", out=out)


def report(made, out):
    return iuaproof.report(made, out, pictures=False)


@pytest.mark.parametrize(
    ("write", "name", "other"),
    [(iuaproof.export, "n.onnx", SCRIPT), (report, "r.html", SCRIPT), (report, "r.tex", SCRIPT),
     (report, "r.md", CERTIFICATE), (sweep, "s.csv", b"x,y\n0,1\n"),
     (sweep, "s.svg", SCRIPT), (sweep, "s.png", SCRIPT)],
    ids=lambda value: value if isinstance(value, str) else "",
)  # fmt: skip
def test_each_writer_replaces_its_own_kind_and_no_other(made, tmp_path, write, name, other):
    path = tmp_path / name
    assert write(made, path).verdict == write(made, path).verdict
    path.write_bytes(other)
    with pytest.raises(iuaproof.Invalid, match="it holds"):
        write(made, path)
    assert path.read_bytes() == other


def test_a_figure_does_not_replace_another_kind(made, tmp_path):
    path = tmp_path / "r-figures" / "figures.pdf"
    path.parent.mkdir()
    path.write_bytes(SCRIPT)
    with pytest.raises(iuaproof.Invalid, match="not a PDF"):
        iuaproof.report(made, tmp_path / "r.tex")
    assert (path.read_bytes(), (tmp_path / "r.tex").exists()) == (SCRIPT, False)


@pytest.mark.skipif(sys.platform == "win32", reason="modes are POSIX's")
@pytest.mark.parametrize("mode", [0o600, 0o664, 0o755])
def test_a_replaced_file_keeps_its_mode_and_a_link_stays_a_link(made, tmp_path, mode):
    path, link = tmp_path / "c.json", tmp_path / "link.json"
    path.write_bytes(CERTIFICATE)
    path.chmod(mode)
    link.symlink_to(path)
    made.save(link)
    assert (path.stat().st_mode & 0o777, link.is_symlink(), b"x^2" in path.read_bytes()) == (mode, True, True)
