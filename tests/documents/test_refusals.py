import io
import os
import zipfile

import pytest

from rcd_io.errors import InputError
from sqa_prompts.documents import Document, Unread, find_documents, read_documents
from sqa_prompts.documents.document import DEPTH, TEXT_BYTES


def packed(name, content):
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return saved.getvalue()


LAUGHS = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 10))
REFUSED = {
    "empty": ("txt", b"", "empty"),
    "blank": ("md", " \n\n", "holds no text"),
    "only a script": ("html", "<script>draw()</script>", "holds no text"),
    "binary": ("txt", bytes(range(256)) * 8, "NUL|not a text"),
    "another kind": ("odg", b"PK", r"\.odg files are not read"),
    "no zip": ("docx", b"Gates shall be shut.", "not a Word document"),
    "another zip": ("docx", packed("a.txt", "a"), "not a Word document"),
    "password": ("docx", b"\xd0\xcf\x11\xe0" + bytes(600), "encrypted"),
    "zip bomb": ("docx", packed("word/document.xml", " " * 5_000_000), "limit of 200 times"),
    "unclosed": ("xml", "<a><b></a>", "broken XML.*line 1"),
    "laughs": ("xml", f'<!DOCTYPE a [<!ENTITY e0 "ha">{LAUGHS}]><a>&e9;</a>', "entities"),
    "deep xml": ("xml", "<a>" * 5000 + "x" + "</a>" * 5000, "nesting"),
    "deep html": ("html", "<div>" * 50_000 + "x", "nesting"),
    "deep lists": ("html", "<ul><li>" * 500 + "x", "nesting"),
    "deep markdown": ("md", ">" * 5000 + " x", "nesting"),
}


@pytest.mark.parametrize("kind", REFUSED)
def test_a_refusal_names_the_file_and_the_cause(read, kind):
    suffix, content, reason = REFUSED[kind]
    with pytest.raises(InputError, match=f"^rules.{suffix}: .*({reason})"):
        read(suffix, content)


def test_an_entity_cannot_read_another_file(read, tmp_path):
    (other := tmp_path / "other.txt").write_text("Gates shall be open.")
    with pytest.raises(InputError, match="entities"):
        read("xml", f'<!DOCTYPE a [<!ENTITY e SYSTEM "{other.as_uri()}">]><a>&e;</a>')


def test_nesting_up_to_the_limit_is_read(read):
    depth = DEPTH - 5
    assert read("html", "<div>" * depth + "Gates shall be shut.").passages
    assert read("html", "<table><tr><td>" * (depth // 3) + "Gates shall be shut.").passages
    assert read("xml", "<note>" * depth + "Gates shall be shut." + "</note>" * depth).passages


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(TEXT_BYTES + 1)
    assert list(read_documents(tmp_path)) == [
        Unread("huge.txt", None, "more than the limit of 32,000,000 bytes")
    ]


def test_a_folder_names_all_that_it_skips(tmp_path):
    for name in ("a/rules.md", "b/rules.md", "b/GATES.TXT", "plan.dwg", ".git/HEAD", "~$lock.docx"):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_text("Gates shall be shut.")
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    (tmp_path / "lost.pdf").symlink_to(tmp_path / "nowhere")
    os.mkfifo(tmp_path / "pipe.txt")
    found = list(read_documents([tmp_path, tmp_path / "b" / "GATES.TXT"]))
    assert [d.name for d in found if isinstance(d, Document)] == [
        "a/rules.md",
        "GATES.TXT",
        "b/rules.md",
    ]
    assert [d.document for d in found if isinstance(d, Unread)] == [
        "lost.pdf",
        "pipe.txt",
        "plan.dwg",
    ]


def test_two_editions_keep_their_folders_names(tmp_path):
    for year in ("2019", "2024"):
        (tmp_path / year).mkdir()
        (tmp_path / year / "rules.md").touch()
    assert list(find_documents(sorted(tmp_path.iterdir()))) == ["2019/rules.md", "2024/rules.md"]


def test_nothing_to_read(tmp_path):
    with pytest.raises(InputError, match="holds no documents"):
        find_documents([tmp_path])
    with pytest.raises(InputError, match="no such file"):
        find_documents([tmp_path / "rules.pdf"])
