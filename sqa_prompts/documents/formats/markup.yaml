# The role of each HTML and XML element, by its name in lower case. tree.py handles the roles.

html:
  skip: [head, script, style, template, noscript, nav, footer, iframe, object, svg, canvas, button, select,
         textarea, del, strike, s, dialog, rt]
  bold: [b, strong]
  raised: [sup]
  inline: [a, abbr, acronym, bdi, bdo, big, cite, code, col, colgroup, dfn, em, font, i, img, ins, kbd, mark, picture,
           q, ruby, samp, small, source, span, sub, tbody, tfoot, thead, time, tt, u, var, wbr]
  break: [br]
  heading: [h1, h2, h3, h4, h5, h6]
  term: [dt]
  note: [aside]
  code: [pre]
  list: [ul, menu]
  ordered: [ol]
  item: [li]
  table: [table]
  row: [tr]
  block: [html, body, main, article, section, header, div, p, blockquote, dl, dd, figure, figcaption, caption,
          details, summary, address, center, fieldset, hr, td, th, form]
# Elements that need no end tag, and attributes that need no value.
html_unclosed: [br, hr, img, wbr, col, p, li, dt, dd, tr, td, th, thead, tbody, tfoot]
html_flags: [hidden, open, reversed, nowrap, markdown, compact, border]
# Classes, ids and ARIA roles.
html_marks:
  skip: [toc, table-of-contents, tableofcontents, rfc.toc, navigation, breadcrumb, breadcrumbs, contentinfo,
         search, doc-toc, headerlink, pilcrow, sr-only, visually-hidden, d-none, mw-editsection]
  note: [note, example, informative, non-normative, nonnormative, footnote, footnotes, doc-footnote, guidance,
         commentary]

# Canadian statutes, Akoma Ntoso, USLM, eCFR, gesetze-im-internet, CLML, Formex, xml2rfc, DocBook,
# NISO STS and DITA. Any other element is a block, or inline if it is inside a line of text.
xml:
  skip: [identification, meta, metadata, footnoteref, historicalnote, recentamendments, noteref, sourcecredit, toc,
         tableofcontents, contents, cita, auth, source, secauth, ednote, prtpage, cfrtoc, jurabk, amtabk,
         ausfertigung-datum, fundstelle, standangabe, gliederungskennzahl, kurzue, fussnoten, fnr, commentaries,
         commentaryref, bib.instance, references, reference, author, seriesinfo, keyword, iref, cref, indexterm,
         remark, bibliography, ref-list, iso-meta, std-meta, script, style, del, repeal, authorialnote, svg, link-meta,
         workgroup, area]
  label: [label, num, pnumber, number, enbez, gliederungsbez, sectno, no.parag, no.p, enum, ti.art, nr, nummer]
  heading: [titletext, marginalnote, heading, title, head, hd, hed, subject, titel, langue, gliederungstitel,
            sti.art, header, name, longtitle, doctitle, crossheading, overskrift, tittel]
  term: [dt, term-entry, glossterm]
  note: [note, footnote, aside, example, informalexample, tip, sidebar, non-normative-note,
         non-normative-example, explanatorynotes, ftnt, fn, guidance, rationale]
  code: [sourcecode, artwork, programlisting, screen, literallayout, codeblock, pre]
  list: [ul, itemizedlist, list, unorderedlist]
  ordered: [ol, orderedlist]
  item: [li, listitem, list-item, item]
  table: [table, informaltable, gpotable]
  row: [tr, row, boxhd]
  raised: [sup, superscript, superior, su]
  break: [br, vspace, eol]
  # Their children are inline, even with no text between them.
  paragraph: [p, t, text, para, simpara, fp, la, txt, alinea, td, th, entry, ent]
  block: [dl, dd, blocklist, blockquote, figure]
# Elements whose text is the document's title, in order of preference.
xml_titles: [shorttitle, longtitle, doctitle, langue, title]
# A heading inside one of these also applies to the text after the element.
xml_front: [metadaten, front, info]
# Attributes that may have a clause number, if the document has no label elements.
xml_number_attributes: [number, num, nr, label, id]
# In documents with these roots, `xml_sections` have no numbers in the file, and are counted.
xml_numbered_roots: [rfc, book, article, chapter]
xml_sections: [chapter, section, sect1, sect2, sect3, sect4, sect5, appendix]
xml_list_styles: {numbers: "1", letters: a, arabic: "1", loweralpha: a, upperalpha: A, lowerroman: i, upperroman: I,
                  order: "1", alpha-lower: a, alpha-upper: A, roman-lower: i}
