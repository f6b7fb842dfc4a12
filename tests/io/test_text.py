import pytest
import yaml

from rcd_io import limits
from rcd_io.errors import InputError
from rcd_io.text import read_packaged, read_text, read_yaml
from tests.conftest import ROOT

GERMAN = "Die Tür muss bei 5 °C geschlossen sein – immer.\nGröße: 3\n"


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_give_one_text(save, encoding, line_end):
    assert read_text(save("a.txt", GERMAN.replace("\n", line_end).encode(encoding))) == GERMAN


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "It’s 5 € – “ok”"),
        ("cp1252", "plain\n" * 300_000 + "Blåbær skal lagres kjølig."),
        ("cp1250", "Zawór należy zamknąć przed rozpoczęciem pracy, a ciśnienie sprawdzić."),
        ("cp1251", "Когда нужно закрыть клапан? Клапан должен быть закрыт до начала работ."),
        ("cp932", "作業の前にバルブを閉めなければなりませんか。はい、必ず閉めてください。"),
        ("cp932", "a" + "作業の前にバルブを閉めなければなりませんか。\n" * 30_000),
        ("cp1250", "Před zahájením práce musí být ventil uzavřen."),
    ],
    ids=["symbols", "late accent", "Polish", "Russian", "Japanese", "cut sample", "Czech"],
)
def test_a_guessed_code_page_is_announced(save, caplog, encoding, text):
    assert read_text(save("a.txt", text.encode(encoding))) == text
    assert f"reading it as {encoding}" in caplog.text


@pytest.mark.parametrize("text", ["a\x1b[2J\x07b", "~{ab~} +AGE-", '<meta charset="cp1252">blå'])
def test_valid_utf8_is_never_taken_for_anything_else(save, text):
    assert read_text(save("a.txt", text)) == text


def test_a_stray_byte_does_not_garble_the_rest(save):
    with pytest.raises(InputError, match=r"a\.txt, line 3: .*mixed encodings"):
        read_text(save("a.txt", GERMAN.encode() + b"caf\xe9 open"))


def test_what_is_not_text_is_refused(save, tmp_path):
    for path, cause in [
        (save("a.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256))), "save it as UTF-8"),
        (tmp_path / "absent", "absent: No such file"),
        (tmp_path, "folder"),
    ]:
        with pytest.raises(InputError, match=cause):
            read_text(path)


def test_an_enormous_file_is_refused(save):
    path = save("a.txt", "")
    with path.open("wb") as file:
        file.truncate(limits.TEXT_BYTES + 1)
    with pytest.raises(InputError, match="more than the limit"):
        read_text(path)


def test_yaml_has_its_usual_types_aliases_and_merges(save):
    text = "a: &a {x: 1, y: no}\nb: {<<: *a, x: 2.5}\n---\n"
    assert read_yaml(save("a.yaml", text.encode("utf-16"))) == {
        "a": {"x": 1, "y": False},
        "b": {"x": 2.5, "y": False},
    }
    assert read_yaml(save("b.yaml", "# nothing\n")) is None


def test_yaml_settings_keep_what_was_meant_as_text(save):
    text = "off: [no, On, true]\nseed: 010\nat: 1:30\nstore: 2030-02-01\nrate: 0.50\nnil: 0"
    assert read_yaml(save("a.yaml", text)) == {
        "off": ["no", "On", True],
        "seed": "010",
        "at": "1:30",
        "store": "2030-02-01",
        "rate": 0.5,
        "nil": 0,
    }


def test_a_number_sign_that_cuts_a_setting_short_is_refused(save):
    comments = "ø: 'valve #1' #2\nb: x y # 3\n#4 is a comment\nc: 5 #old\n"
    assert read_yaml(save("a.yaml", comments)) == {"ø": "valve #1", "b": "x y", "c": 5}
    with pytest.raises(InputError, match="line 5: the # is ambiguous"):
        read_yaml(save("a.yaml", comments + "d: Is valve #4 shut?"))


def alias_chain(links, width):
    lines = [f"k{n}: &k{n} [{', '.join([f'*k{n - 1}'] * width)}]" for n in range(1, links)]
    return "\n".join(["k0: &k0 [x]", *lines])


BAD_YAML = {
    "line 3: duplicate key 'a'": "x:\n  a: 1\n  a: 2\n",
    "line 2: .*tab": "a:\n\tb: 1\n",
    "line 1: .*no-break space": "a:\xa01\nb: 2\n",
    "from line 1": 'a: "open\nb: 2\n',
    "line 2: .*maybe": "a: 1\nb: !!bool maybe\n",
    "line 3: a second": "a: 1\n---\nb: 2\n",
    "line 2: .*characters": "a: 1\nb: \x07\n",
    "constructor": "a: !!python/name:os.getcwd\n",
    "refers to nothing": "a: &a [*a]\n",
    "aliases written out": alias_chain(12, 9),
    "line 64: nested": alias_chain(100, 1),
    "line 1: .*nest": "[" * 100_000,
}


@pytest.mark.parametrize("cause", BAD_YAML)
def test_bad_yaml_is_refused_with_its_cause(save, cause):
    with pytest.raises(InputError, match=rf"a\.yaml.*{cause}"):
        read_yaml(save("a.yaml", BAD_YAML[cause]))


def test_the_shipped_lists_are_read_without_libyaml():
    """PyYAML falls back on its own parser, which wants quotes around a ? between brackets."""
    for path in (ROOT / "sqa_prompts").rglob("*.yaml"):
        with path.open(encoding="utf-8") as file:
            assert yaml.compose(file, yaml.SafeLoader)


def test_a_shipped_list_reads_like_a_users_file(save):
    path = save("words.yaml", "no: [no, on, 007]\nflag: no\n")
    expected = {"no": ["no", "on", "007"], "flag": False}
    assert read_packaged(str(path), path.name) == read_yaml(path) == expected
