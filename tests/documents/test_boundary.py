"""The format readers and the later stages share only `document` and `cues`."""

from tests.test_imports import imports

PACKAGE = "sqa_prompts.documents."


def test_the_readers_and_the_stages_do_not_import_each_other():
    crossings = set()
    for path, name in imports("sqa_prompts/documents"):
        module = name.removeprefix(PACKAGE).partition(".")[0]
        crosses = name.startswith(PACKAGE) and ("formats" in path.parts) != (module == "formats")
        if crosses and module not in ("document", "cues"):
            crossings.add((path.name, name))
    entries = ("formats.read_content", "formats.html.saved_sheets")
    assert crossings == {("reading.py", PACKAGE + name) for name in entries}
