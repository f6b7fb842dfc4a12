"""XML from strangers, parsed safely."""

from html.entities import html5

from lxml import etree

from rcd_io.errors import InputError
from sqa_prompts.documents import limits
from sqa_prompts.documents.formats.tree import Element, refuse_deep


def parse(raw: bytes) -> Element:
    """The root, with nothing fetched and no entity expanded but for single characters."""
    limits.refuse_above(raw.count(b"<"), limits.TAGS, "tags")
    parser = etree.XMLParser(
        resolve_entities=False,
        no_network=True,
        load_dtd=False,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        root = etree.fromstring(raw.lstrip(b" \t\r\n"), parser)
    except etree.XMLSyntaxError as error:
        if "depth" in error.msg.lower() and "entity" not in error.msg.lower():
            limits.refuse_above(limits.DEPTH + 1, limits.DEPTH, "levels of nesting")
        if b"<!ENTITY" in raw and "entit" in error.msg.lower():
            raise InputError("declares XML entities, which are not expanded") from None
        raise InputError(f"broken XML: {error.msg}") from None
    dtd = root.getroottree().docinfo.internalDTD
    declared = (
        {entity.name: entity.content for entity in dtd.iterentities()} if dtd is not None else {}
    )
    if any(value is None or len(value) > 1 for value in declared.values()):
        raise InputError("declares XML entities, which are not expanded")
    for entity in list(root.iter(etree.Entity)):
        entity.tail = (declared.get(entity.name) or html5.get(f"{entity.name};", " ")) + (
            entity.tail or ""
        )
    etree.strip_elements(root, etree.Entity, with_tail=False)
    refuse_deep(root)
    return root
