"""HTML and MHTML: what a browser shows is what is read."""

import base64
import quopri
import random
import shutil

import pytest

from rcd_io.errors import InputError
from sqa_prompts.documents import find_documents, read_document
from sqa_prompts.documents.formats.html import html_blocks
from tests.documents.places import assert_sections, passage_of, text_of

RULE = "Leave shall be asked for ten days ahead."
STRIKE = "text-decoration: line-through"


def amended(words):
    return f'<div id="rules"><p>Leave shall be asked for {words} ten days ahead.</p></div>'


def shown(source):
    return [block.text for block in html_blocks(source.encode()).blocks]


def reasons(document):
    return [each.reason for each in document.unread]


@pytest.mark.parametrize(
    ("sheet", "words"),
    [
        ("", "<strike>old</strike> <s>old</s> <del>old</del>"),
        ("", '<span style="TEXT-DECORATION:underline Line-Through red 2px">old</span>'),
        ("", '<span style="text-decoration-line:/* ; */line-through!important">old</span>'),
        ("", "<span style='text-line-through:double'>old</span>"),
        ("", '<span class="line-through">old</span>'),
        ("", '<s><b><i style="text-decoration: none">old</i></b></s>'),
        (f"<!-- span.was {{{STRIKE}}} -->", '<span class="a was">old</span>'),
        (f"#rules > p i:first-child {{{STRIKE}}}", "<i>old</i>"),
        (f"[data-state^=del] {{{STRIKE}}}", '<i data-state="deleted">old</i>'),
        (f"i:not(.live), i::unknown {{{STRIKE}}}", "<i>old</i>"),
        (f".sm\\:was {{{STRIKE}}}", '<i class="sm:was">old</i>'),
        (f"@media screen and (min-width: 40em) {{i {{{STRIKE}}}}}", "<i>old</i>"),
        (f"@layer edits {{@supports (color: red) {{i {{{STRIKE}}}}}}}", "<i>old</i>"),
        (f"p {{color: red; i {{{STRIKE}}}}}", "<i>old</i>"),
        (":root {--was: line-through} i {text-decoration: var(--was)}", "<i>old</i>"),
        (f"i {{{STRIKE} !important}}", '<i style="text-decoration: none">old</i>'),
        (f"#rules i {{{STRIKE}}} p i.a {{text-decoration: none}}", '<i class="a">old</i>'),
        ("p > i {display: none}", "<i>old</i>"),
        ("i {font: 0/0 a}", "<i><b>old</b></i>"),
        ("i {position: absolute; left: -999em}", "<i>old</i>"),
        ("i {position: absolute; clip: rect(0, 0, 0, 0)}", "<i>old</i>"),
        ("i {display: inline-block; height: 0; overflow: hidden}", "<i>old</i>"),
        ("", "<span style='mso-hide:all'>old</span>"),
    ],
)
def test_struck_and_hidden_words_are_left_out(sheet, words):
    assert shown(f"<style>{sheet}</style>{amended(words)}") == [RULE]


@pytest.mark.parametrize(
    "sheet",
    [
        f"@media print {{p {{{STRIKE}}}}} @media (max-width: 600px) {{p {{display: none}}}}",
        f"p:hover, p::selection, div > div p, p + p {{{STRIKE}}}",
        f"p {{{STRIKE}}} #rules p {{text-decoration: none}}",
        "p {display: none} p {display: block}",
        "div {font-size: 0} p {font-size: 14px}",
        "div {visibility: hidden} p {visibility: visible}",
        "body {display: none}",
        "div {background: #036} p {color: white}",
        "div {background: url(sea.png)} p {color: white}",
        'p {content: "display: none"; text-decoration: underline}',
    ],
)
def test_text_that_is_shown_is_kept(sheet):
    assert shown(f"<style>{sheet}</style>{amended('')}") == [RULE]


def test_text_in_the_colour_of_its_background_is_left_out_and_named(read):
    document = read("html", amended('<font color="#FFFFFF">or not</font>'))
    assert (text_of(document), reasons(document)) == (
        RULE,
        ["text in the colour of its background"],
    )


def test_what_a_click_opens_is_read():
    source = """<style>.panel, .collapse:not(.show) {display: none}</style>
        <h2><button aria-controls="a">Pets</button></h2>
        <div id="a" class="panel">Cats may stay.</div>
        <div class="collapse">Dogs may not.</div><details><summary>Fish</summary>Ask.</details>"""
    assert shown(source) == ["Pets", "Cats may stay.", "Dogs may not.", "Fish", "Ask."]


def test_the_site_around_a_page_is_read_only_if_it_states_a_rule():
    source = f"""<div>Home</div><div>Lifts must not be used today.</div><main><p>{RULE * 6}
        <div id="search">Bags shall be searched.</div><div class="search">Find</div>
        <p class="d-none d-lg-block">Wide.<p class="d-none">Never.</main><footer>© Acme</footer>"""
    assert shown(source) == [
        "Lifts must not be used today.",
        RULE * 6,
        "Bags shall be searched.",
        "Wide.",
    ]


def test_a_struck_item_or_cell_keeps_its_place(read):
    document = read(
        "html",
        f"""<h2>Rule 1 Leave</h2><ol><li style="{STRIKE}">Old.<li><s>Old.</s><li>{RULE}
        <li><del>Old.</del></ol><p>Limits:</p><table><tr><th>Grade<th>Was<th>Is
        <tr><td>A<td style="{STRIKE}">20<td>25<tr style="{STRIKE}"><td>B<td>1<td>2</table>""",
    )
    assert text_of(document) == f"3. {RULE}\n\nLimits:\nGrade | Was | Is\nA | | 25"


@pytest.mark.parametrize("tag", ["font size=2", "b", "div", "p", "span", "blockquote", "center"])
def test_thousands_of_tags_that_are_never_closed(tag):
    source = f"<{tag}>x<br>" * 3000 + amended("<s>old</s>") + "<ol><li>One<li>Two</ol>"
    assert shown(source)[-3:] == [RULE, "1. One", "2. Two"]


def test_misnested_tags_and_content_after_the_end():
    source = "<p>Dogs <b><s>may</b> not</s> must<p>be led.</b></p></body></html><p>Cats <i>may."
    assert shown(f'<script src="a.js"/>{source}') == ["Dogs must", "be led.", "Cats may."]


def test_a_heading_that_is_never_closed(read):
    document = read("html", f"<h2>4 Leave{''.join(f'<p>4.{n} {RULE}' for n in range(1, 6))}")
    assert [each.section for each in document.passages] == [f"4.{n}" for n in range(1, 6)]


def test_tags_that_would_be_repeated_without_end_are_refused():
    with pytest.raises(InputError, match="left open"):
        shown("".join(f"<p><font id={n}>x" for n in range(5000)))


@pytest.mark.parametrize(
    ("source", "labels"),
    [
        ('<ol start=" 9" type="I"><li>x<li value="20">x<li type="a">x</ol>', "IX. XX. u."),
        ("<ol reversed><li>x<li hidden>x<li>x</ol>", "3. 2."),
        ("<style>.a {list-style: inside upper-alpha}</style><ul class=a><li>x<li>x</ul>", "A. B."),
        ("<ol style='list-style: none'><li>x</ol>", "-"),
        ("<ol><li>x</li><ol><li>x<li>x</ol><li>x</ol>", "1. 1. 2. 2."),
        (
            "<style>li::marker {content: '(' counter(list-item, lower-roman) ') '}</style>"
            "<ol start=3><li>x<li>x</ol>",
            "(iii) (iv)",
        ),
        (
            "<style>ol {counter-reset: n; list-style: none} li {counter-increment: n}"
            "li:before {content: counters(n, '.') '. '}</style>"
            "<ol><li>x<li>x<ol><li>x<li>x</ol><li>x<ol><li>x</ol></ol>",
            "1. 2. 2.1. 2.2. 3. 3.1.",
        ),
        (
            "<style>body {counter-reset: a 3} h2 {counter-increment: a; counter-reset: b}"
            "p::before {counter-increment: b; content: counter(a) '.' counter(b)}</style>"
            "<h2></h2><p>x<p>x<h2></h2><p>x",
            "4.1 4.2 5.1",
        ),
    ],
)
def test_numbers_that_the_browser_writes(source, labels):
    assert shown(source) == [f"{label} x" for label in labels.split()]


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ('<input type="number" value="32">', "32"),
        ('<input placeholder="99"><input type="hidden" value="7">', "____"),
        ("<select><option>30<option selected>60<option>90</select>", "60"),
        ("<select><option>30<option>60</select>", "30"),
        ("<textarea>two\nhours</textarea>", "two hours"),
        ('<input type="checkbox">day <input type="radio" checked>night', "☐ day ☒ night"),
        ('10<span style="position: relative; top: -4pt">3</span>', "10³"),
        ("1<sup>1</sup>/<sub>2</sub> or 10<sub>2</sub> CO<sub>2</sub>", "1 1/2 or 10₂ CO2"),
        ("10<sup>6</sup>/100 ml at 3 <sup>o</sup>C", "10⁶/100 ml at 3 °C"),
        ("<sup>2</sup>50 m<sup>3</sup>", "²50 m³"),
        ('50 <font face="Symbol">m</font>g', "50 µg"),
        ("<span style='font: 9pt Symbol, serif'><b>£</b></span> 5", "≤ 5"),
        ("<span style='font-family: Arial, Symbol'>5 mg</span>", "5 mg"),
        ('<img src="le.gif" alt="≤"> 5', "≤ 5"),
        ("<math><mfrac><mi>L</mi><mrow><mn>3</mn><mi>k</mi></mrow></mfrac></math>", "L/(3k)"),
        ("<math><msup><mn>10</mn><mn>5</mn></msup><annotation>x</annotation></math>", "10⁵"),
        ('<b style="display: inline-block">5</b><b style="display: inline-block">0</b>', "5 0"),
    ],
)
def test_values_inside_a_rule(source, text):
    assert shown(f"<p>It shall be {source} at most.") == [f"It shall be {text} at most."]


def test_cells_that_span_keep_values_in_their_columns(read):
    source = """<table><tr><th>Zone<th>Shift<th>Summer<th>Winter
        <tr><td rowspan=2>Quay<td>Day<td>5<td>6<tr><td>Night<td colspan=2>7</table>"""
    assert text_of(read("html", source)).split("\n")[1:] == [
        "Quay | Day | 5 | 6",
        "Quay | Night | 7 | 7",
    ]


def test_frames_and_pictures_are_read_or_named(read):
    document = read(
        "html",
        f"""<img src="logo.png"><img src="dot.gif" width=1 height=1>
        <iframe srcdoc="<p>{RULE}"></iframe>
        <iframe src="https://example.test/annex.html?a=1"></iframe>
        <img src="a/limits.png" width=600>
        <p>The gap shall be <img src="image7.gif" width=40 height=16> at most.""",
    )
    assert text_of(document) == f"{RULE}\n\nThe gap shall be […] at most."
    assert reasons(document) == [
        "a frame (annex.html) that the file does not hold",
        "2 pictures (limits.png, image7.gif) that may hold text",
    ]
    with pytest.raises(InputError, match=r"only 2 frames \(menu.htm, rules.htm\)"):
        read("html", "<frameset><frame src=menu.htm><frame src=rules.htm></frameset>")


def test_a_page_that_word_saved(read):
    def item(level, mark, text, font="Arial"):
        return (
            f"<p class=MsoListParagraph style='text-indent:-.25in;mso-list:l0 level{level} lfo1'>"
            f"<![if !supportLists]><span style='font-family:{font}'><span style='mso-list:Ignore'>"
            f"{mark}<span style='font:7.0pt \"Times New Roman\"'>&nbsp;&nbsp; </span></span></span>"
            f"<![endif]>{text}<o:p></o:p></p>"
        )

    source = f"""<html xmlns:o="urn:schemas-microsoft-com:office:office"><head>
        <meta http-equiv=Content-Type content="text/html; charset=windows-1252">
        <!--[if gte mso 9]><xml><o:Author>HIDDEN</o:Author></xml><![endif]-->
        <style><!-- span.msoDel {{mso-style-name:""; {STRIKE}; color:red;}} --></style></head>
        <body><p class=MsoToc1>HIDDEN 2</p>
        {item(1, "4.1", "Fitters shall<span class=msoDel> not</span>:")}
        {item(2, "§", "wear goggles;", "Wingdings")}
        {item(2, "·", "sign the café’s book.", "Symbol")}
        <![if !vml]><img width=300 height=90 src="a.png" alt="Text Box: Dogs may wait."><![endif]>
        <div style='mso-element:comment-list'><p>HIDDEN</p></div></body></html>"""
    assert text_of(read("htm", source.encode("cp1252"))) == (
        "4.1 Fitters shall:\n- wear goggles;\n- sign the café’s book.\n\nDogs may wait."
    )


# What was saved with the page.


def test_style_sheets_beside_the_page(tmp_path):
    (parts := tmp_path / "site" / "Leave rules_files").mkdir(parents=True)
    (parts / "site.css").write_text('@import url("edits.css") screen;')
    (parts / "edits.css").write_text(f".was {{{STRIKE}}}")
    (parts / "logo.png").write_bytes(b"\x89PNG")
    (tmp_path / "outside.css").write_text("p {display: none}")
    (parts / "linked.css").symlink_to(tmp_path / "outside.css")
    names = [
        "./Leave%20rules_files/site.css?v=2",
        "../outside.css",
        "%00.css",
        "Leave rules_files/linked.css",
    ]
    links = "".join(f'<link href="{name}" rel="stylesheet">' for name in names)
    (page := parts.with_name("Leave rules.html")).write_text(
        links + amended("<i class=was>old</i>")
    )
    assert text_of(read_document(page)) == RULE
    assert list(find_documents(page.parent)) == [page.name]


def test_a_style_sheet_that_was_not_saved_is_named_if_it_may_matter(read):
    link = '<link rel="stylesheet" href="https://example.test/site.css">'
    assert reasons(read("html", link + amended(""))) == []
    assert reasons(read("html", link + amended('<span class="v1">nine</span>'))) == [
        "a style sheet (site.css) that may strike out or hide text"
    ]


def saved(*parts, encoding="quoted-printable", charset="utf-8"):
    encode = quopri.encodestring if encoding == "quoted-printable" else base64.encodebytes
    text = b'MIME-Version: 1.0\nContent-Type: multipart/related;\n\tboundary="----=_Part"\n\n'
    for kind, place, body in parts:
        head = f'Content-Type: text/{kind}; charset="{charset}"\n{place}'
        text += f"------=_Part\n{head}\nContent-Transfer-Encoding: {encoding}\n\n".encode()
        text += encode(body.encode("utf-16" if charset == "unicode" else charset)) + b"\n"
    return (text + b"------=_Part--\n").replace(b"\n", b"\r\n")


@pytest.mark.parametrize(
    ("suffix", "encoding", "charset"),
    [
        ("mhtml", "quoted-printable", "utf-8"),
        ("mht", "quoted-printable", "windows-1252"),
        ("mht", "base64", "unicode"),
        ("doc", "base64", "utf-8"),
    ],
)
def test_a_page_saved_as_one_file(read, suffix, encoding, charset):
    page = f"""<link rel=stylesheet href="cid:css-1@mhtml.blink">
        <link rel=stylesheet href="a/b.css">
        {amended("<i>old</i> <u>old</u>")}<iframe src="cid:frame-2@mhtml.blink"></iframe>"""
    data = saved(
        ("html", "Content-Location: file:///C:/1F/rules.htm", page),
        ("css", "Content-Location: cid:css-1@mhtml.blink", f"i {{{STRIKE}}}"),
        ("css", "Content-Location: file:///C:/1F/a/b.css", "u {display: none}"),
        ("html", "Content-ID: <frame-2@mhtml.blink>", "<p>Keep it at 8 °C – or less."),
        encoding=encoding,
        charset=charset,
    )
    document = read(suffix, data)
    assert (text_of(document), reasons(document)) == (f"{RULE}\n\nKeep it at 8 °C – or less.", [])


@pytest.mark.parametrize("end", [b"\n", b"\r", b" \r\n"])
def test_the_line_ends_of_a_saved_page(read, end):
    data = saved(("html", "Content-Location: a.htm", f"<p>{RULE * 3}")).replace(b"\r\n", end)
    assert text_of(read("mhtml", data)) == RULE * 3


def test_a_saved_page_that_is_cut_short_says_so(read):
    data = saved(("html", "Content-Location: a.htm", amended("") * 3))
    assert reasons(read("mhtml", data[:-60])) == ["its end is missing; save or download it again"]
    with pytest.raises(InputError, match="holds no web page"):
        read("mhtml", "Subject: rules\n\nGates shall be shut.")


# Against a real browser.

_SEEN = """() => {
    const words = [], walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
        const own = walker.currentNode.parentElement;
        let live = own.checkVisibility({visibilityProperty: true, opacityProperty: true});
        live &&= parseFloat(getComputedStyle(own).fontSize) > 0;
        for (let e = own; e; e = e.parentElement)
            live &&= !getComputedStyle(e).textDecorationLine.includes("line-through");
        if (live) words.push(...walker.currentNode.data.match(/w\\d+/g) ?? []);
    }
    return words;
}"""


def random_page(chance):
    """Return misnested tags under style rules that compete."""
    tags = ["div", "p", "span", "b", "i", "font", "s", "li", "section"]
    simple = [*tags, ".a", ".b", "#c", "[lang]", "span.a", ":not(.b, html, body)", "b:first-child"]
    styles = [STRIKE, "text-decoration: none", "display: none", "display: block", "font-size: 0"]
    styles += ["font-size: 9pt", "visibility: hidden", "visibility: visible", "opacity: 0"]
    sheet = "".join(
        chance.choice([" ", " > ", " + ", ", "]).join(chance.sample(simple, 2))
        + f"{{{chance.choice(styles)}{chance.choice(['', '', '!important'])}}}"
        for _ in range(5)
    )
    marks = [
        "",
        "",
        "class=a",
        "class='a b'",
        "id=c",
        "lang=en",
        f"style='{chance.choice(styles)}'",
    ]
    body = "".join(
        f"<{chance.choice(['', '/'])}{chance.choice(tags)} {chance.choice(marks)}> w{n} "
        for n in range(40)
    )
    return f"<!DOCTYPE html><style>{sheet}</style><body>Start {body}"


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_words_are_those_that_chromium_shows(read):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page()
        for seed in range(25):
            page.set_content(source := random_page(random.Random(seed)))
            words = [word for word in " ".join(shown(source)).split() if word[0] == "w"]
            assert words == page.evaluate(_SEEN), seed
        frame = '<iframe srcdoc="<p>2.1 Pay shall be 5 € – net."></iframe>'
        page.set_content(f"<style>i {{{STRIKE}}}</style>{amended('<i>old</i>')}{frame}")
        snapshot = page.context.new_cdp_session(page).send("Page.captureSnapshot")["data"]
    document = read("mhtml", snapshot.encode())
    assert passage_of(document, "Leave").text == RULE
    assert_sections(document, {"5 € – net": "2.1"})


# Markdown and XML.


@pytest.mark.parametrize(
    "words",
    ["~~old~~", "~~**old** `old`\nold~~", "{--old--}", f'<span style="{STRIKE}">old</span>'],
)
def test_struck_words_in_markdown(read, words):
    assert text_of(read("md", f"Leave shall be asked for {words} ten days ahead.")) == RULE


@pytest.mark.parametrize(
    "words", ['<phrase revisionflag="deleted">old</phrase>', "<line-through>old</line-through>"]
)
def test_struck_words_in_xml(read, words):
    assert text_of(read("xml", amended(words))) == RULE


@pytest.mark.parametrize("suffix", ["txt", "html", "md"])
@pytest.mark.parametrize("start", ["", '<?xml version="1.0"?>\n', "<!-- export -->"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_xml_under_another_name_keeps_its_structure(read, suffix, start, encoding):
    source = f"{start}<act><article><num>7</num><title>Leave</title><p>{RULE}</p></article></act>"
    passage = passage_of(read(suffix, source.encode(encoding)), RULE)
    assert (passage.text, passage.section) == (RULE, "Article 7")


def test_a_fragment_of_html_that_is_also_xml_keeps_its_styles(read):
    source = f"<div><style>x-was {{{STRIKE}}}</style>{amended('<x-was>old</x-was>')}</div>"
    assert [text_of(read(suffix, source)) for suffix in ("html", "txt")] == [RULE] * 2


@pytest.mark.parametrize(
    ("sheet", "is_struck"),
    [
        ("b::after { top: 50%; left: 0; right: 0; border-top: 1px solid }", True),
        ("b::after { top: calc(50% - 1px); width: 100%; height: 2px; background: red }", True),
        ("b { background: linear-gradient(transparent 45%, red 45% 55%, transparent 55%) }", True),
        ("b::after { bottom: 0; width: 100%; height: 2px; background: red }", False),
        ("b::after { top: 50%; width: 6px; height: 2px; background: red }", False),
        ("b { background: linear-gradient(transparent 60%, yellow 60%) }", False),
    ],
)
def test_a_strike_that_a_style_draws(sheet, is_struck):
    usual = "b { position: relative } b::after { content: ''; position: absolute }"
    [text] = shown(f"<style>{usual} {sheet}</style>{amended('<b>old</b>')}")
    assert ("old" not in text) == is_struck
