"""Measure OCR: print pages of a text PDF, spoil them as a scanner would, and read them back.

A word is right if it comes back in its place, ignoring punctuation.

python benchmarks/scans.py FILE.pdf PAGE... [--misses]
"""

import argparse
import re
import tempfile
import time
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
import pypdfium2
from PIL import Image, ImageFilter

from rcd_io.errors import InputError
from sqa_prompts.documents.formats import read_content

# Dots per inch, degrees of skew, blur in pixels, and grain in shades of 255.
SCANNERS = {"good": (200, 0.5, 0.4, 4), "poor": (100, 3, 0.7, 12), "bad": (72, 3, 0.8, 16)}


def scan(page: pypdfium2.PdfPage, dpi: int, skew: float, blur: float, grain: float) -> Image.Image:
    picture = page.render(dpi / 72).to_pil().convert("L")
    picture = picture.rotate(skew, Image.Resampling.BICUBIC, fillcolor=255)
    noise = np.random.default_rng(0).normal(-15, grain, picture.size[::-1])
    pixels = np.asarray(picture.filter(ImageFilter.GaussianBlur(blur))) + noise
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def words_of(path: Path) -> tuple[list[str], bool]:
    """Return a file's words, and whether any page is named as not wholly read."""
    try:
        content = read_content(path)
    except InputError:
        return [], True
    return re.findall(r"\w+", " ".join(text for text, _ in content.lines)), bool(content.unread)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("pages", type=int, nargs="+")
    parser.add_argument("--misses", action="store_true", help="print the wrong words")
    arguments = parser.parse_args()
    source = pypdfium2.PdfDocument(arguments.file)

    print("| scan | words | wrong or lost | of those, silently | pages named | seconds a page |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        original, scanned = Path(folder, "a.pdf"), Path(folder, "a.jpg")
        for name, settings in SCANNERS.items():
            total = wrong = silent = named = 0
            started = time.process_time()
            for number in arguments.pages:
                alone = pypdfium2.PdfDocument.new()
                alone.import_pages(source, [number - 1])
                alone.save(original)
                scan(source[number - 1], *settings).save(scanned, quality=60)
                (wanted, _), (found, is_named) = words_of(original), words_of(scanned)
                changes = SequenceMatcher(None, wanted, found, autojunk=False).get_opcodes()
                misses = [(wanted[a:b], found[c:d]) for op, a, b, c, d in changes if op != "equal"]
                count = sum(len(lost) for lost, _ in misses)
                total, wrong, named = total + len(wanted), wrong + count, named + is_named
                silent += 0 if is_named else count
                if arguments.misses:
                    print(number, misses)
            seconds = (time.process_time() - started) / len(arguments.pages)
            pages = f"{named} of {len(arguments.pages)}"
            print(f"| {name} | {total} | {wrong} | {silent} | {pages} | {seconds:.1f} |")


if __name__ == "__main__":
    main()
