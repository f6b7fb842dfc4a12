import pytest

from tests.documents.places import assert_sections, passage_of, span_of, text_of


def test_what_a_browser_hides_is_dropped(read):
    document = read(
        "html",
        """<title>Quay rules</title>
        <style>/* .a{display:none} */ .gone, #away {display: none}
        @media print {.a {display:none}}</style>
        <nav>HIDDEN</nav><div class="toc"><p>HIDDEN</p></div><script>HIDDEN</script><!-- HIDDEN -->
        <p class="a">Ropes <span style="DISPLAY : none">HIDDEN</span>shall <del>HIDDEN</del>be
        <b class="gone">HIDDEN</b><i id="away">HIDDEN</i>co<em>il</em>ed.<a href="#x">¶</a></p>
        <p hidden>HIDDEN</p><p style="font-size:0">HIDDEN</p><template>HIDDEN</template>
        <footer>HIDDEN</footer>""",
    )
    assert (document.title, text_of(document)) == ("Quay rules", "Ropes shall be coiled.")


def test_lists_asides_and_terms(read):
    document = read(
        "html",
        """<h2>Rule 9 Ropes</h2><p>The crew shall:</p>
        <ol type="a" start="2"><li><p>coil ropes; and</p><aside>Coils may be loose.</aside>
        <li>check<ol style="list-style-type: lower-roman"><li>eyes<li>splices</ol></ol>
        <h2>Rule 10 Terms</h2><dl><dt>Eye<dd>A loop at the end of a rope.</dl>""",
    )
    assert_sections(document, {"coil ropes": "Rule 9(b)", "splices": "Rule 9(c)(ii)"})
    assert passage_of(document, "splices").text.startswith("The crew shall:\nb. coil ropes")
    assert passage_of(document, "loose").informative
    assert passage_of(document, "A loop").text.startswith("Eye")


def test_tables_of_requirements_of_values_and_for_layout(read):
    rows = "".join(f"<tr><td>Rope {n}<td>{n} kN<td>{n} m" for n in range(90))
    document = read(
        "html",
        f"""<h2>Article 2 Loads</h2>
        <table><tr><th>ID<th>Requirement<th>Check
        <tr><td>MR-7<td>Bollards shall bear their load.<td>Test</table>
        <p>Loads shall not exceed these:</p>
        <table><thead><tr><th>Rope<th>Load<th>Length<tbody>{rows}</table>
        <h2>Article 3 Lights</h2><p>The quay shall have:</p>
        <table><tr><td>(a)<td>a lamp;</table><table><tr><td>(b)<td>a horn.</table>""",
    )
    assert_sections(document, {"Bollards": "MR-7", "Test": "MR-7", "a horn": "Article 3(b)"})
    last = passage_of(document, "Rope 89 | 89 kN | 89 m")
    assert last.text.startswith("Loads shall not exceed these:\nRope | Load | Length\n")


def test_prose_in_pre_is_read_as_plain_text(read):
    source = "<pre>3.1.  Ropes\n\n   Ropes shall be coiled after\n   each use by the crew.\n</pre>"
    assert span_of(read("html", source), "coiled after each use").section == "3.1"


def test_markdown_keeps_typed_numbers_and_indented_clauses(read):
    document = read(
        "md",
        """\
        ---
        title: "Quay rules"
        ---
        ## Rule 1 Ropes

        3. Ropes shall be dry. <!-- HIDDEN -->
        5. Ropes shall be [coiled](#coils) ~~HIDDEN~~.

        ##\xa0Rule 2 Lamps

            (a) Lamps shall be lit.
        """,
    )
    assert_sections(document, {"be coiled": "Rule 1(5)", "lit": "Rule 2(a)"})
    assert document.title == "Quay rules"
    assert "HIDDEN" not in text_of(document)


def test_pages_of_plain_text(read):
    bodies = [
        "1.1  Ropes\n\n   A rope that has been used for towing a ship of any size MUST be in-",
        "   spected before it is stowed.\n\n   DISCUSSION:\n        Towing strains it.\n\n"
        "        So does frost.\n\n   Ropes MAY be washed.",
        "1.2  Lamps\n\n   o    Lamps MUST be lit.",
    ]
    pages = (
        f"QR-1      {chapter}      June 2020\n\n{body}\n\nHarbour Office      [Page {number}]\n"
        for number, chapter, body in zip("123", ("ROPES", "ROPES", "LAMPS"), bodies, strict=True)
    )
    document = read("txt", "\f".join(pages))
    assert "MUST be inspected before it is stowed." in text_of(document)
    assert [span_of(document, words).page for words in ("A rope", "stowed", "lit")] == [1, 2, 3]
    assert [span_of(document, words).informative for words in ("frost", "washed")] == [True, False]
    assert not any(word in text_of(document) for word in ("QR-1", "Harbour", "LAMPS"))


@pytest.mark.parametrize(
    ("wrapped", "whole"),
    [
        ("inspec-\ntion", "inspection"),
        ("inspec\xad\ntion", "inspection"),
        ("safety-\ncritical and safety-critical", "safety-critical and"),
        ("Öl-\nund Gas", "Öl- und Gas"),
        ("ISO-\n9001", "ISO-9001"),
        ("ba\u030aten \x1b[32mred", "båten red"),
        ("ﬁre\u200b", "fire"),
    ],
)
def test_line_end_hyphens(read, wrapped, whole):
    start = "Every part that is named in the list below shall be fit for the"
    assert f"{start} {whole}" in text_of(read("txt", f"{start} {wrapped} work."))


@pytest.mark.parametrize("suffix", ["txt", "md", "html"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(read, suffix, encoding):
    text = "Fører skal påse at båten er fortøyd – også når det blåser."
    source = f"<p>{text}</p>" if suffix == "html" else text
    assert text_of(read(suffix, f"{source}\r\n".encode(encoding))) == text


@pytest.mark.parametrize(
    ("declared", "actual", "text"),
    [
        ("iso-8859-2", "iso-8859-2", "Łódź shall be moored."),
        ("iso-8859-1", "cp1252", "Båten – “Ægir” – skal fortøyes."),
        ("iso-8859-1", "utf-8", "Båten skal fortøyes."),
        ("base64", "cp1252", "Fører skal påse at båten er fortøyd."),
    ],
)
def test_html_that_declares_its_encoding(read, declared, actual, text):
    source = f'<meta charset="{declared}"><p>{text}</p>'
    assert text_of(read("html", source.encode(actual))) == text
