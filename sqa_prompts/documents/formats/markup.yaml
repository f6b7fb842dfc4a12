# The role of each HTML and XML element, by its name in lower case. tree.py handles the roles.

html:
  skip: [head, script, style, template, noscript, noframes, noembed, nav, canvas, button, rt, rp, datalist, xml,
         annotation, annotation-xml, mphantom, audio]
  inline: [a, abbr, acronym, b, bdi, bdo, big, cite, code, col, colgroup, del, dfn, em, font, i, ins, kbd, label, mark,
           picture, q, ruby, s, samp, small, source, span, strike, strong, sub, sup, tbody, tfoot, thead, time, tt, u,
           var, wbr]
  break: [br]
  heading: [h1, h2, h3, h4, h5, h6]
  term: [dt]
  note: [aside]
  code: [pre, xmp, listing, plaintext]
  list: [ul, ol, menu, dir]
  item: [li]
  table: [table]
  row: [tr]
  cell: [td, th]
  picture: [img, svg]
  frame: [iframe, frame, object, embed]
  field: [input, select, textarea]
  block: [html, body, main, article, section, header, footer, div, p, blockquote, dl, dd, figure, figcaption, caption,
          details, summary, address, center, fieldset, legend, hr, form, dialog, hgroup]
# Roles by ARIA role, and by the CSS property `display`.
html_aria:
  heading: [heading]
  table: [table, grid]
  row: [row]
  cell: [cell, gridcell, columnheader, rowheader]
css_displays:
  block: [block, flex, grid, list-item, flow-root]
  inline: [inline, inline-block, inline-flex]
  table: [table]
  row: [table-row]
  cell: [table-cell]
# Elements that need no end tag, and attributes that need no value.
html_unclosed: [br, hr, img, wbr, col, p, li, dt, dd, tr, td, th, thead, tbody, tfoot, input, option, optgroup, meta,
                link, base, area, source, track, embed, param, frame, colgroup, rt, rp]
html_flags: [hidden, open, reversed, nowrap, markdown, compact, border, checked, selected, disabled]
# The parser opens these again in each paragraph until they are closed.
html_formatting: [b, big, code, em, font, i, s, small, strike, strong, tt, u]
# A footer inside one of these is content.
html_sections: [article, section, main, aside, blockquote, figure, fieldset, td]
html_unread_inputs: [hidden, password, submit, button, reset, image, file, search, color]
# A browser's own style for an element, and the attributes that set a style.
html_styles:
  b: {font-weight: bold}
  strong: {font-weight: bold}
  s: {text-decoration-line: line-through}
  strike: {text-decoration-line: line-through}
  u: {text-decoration-line: underline}
  sup: {vertical-align: super}
  sub: {vertical-align: sub}
  ol: {list-style-type: decimal}
  ul: {list-style-type: disc}
  menu: {list-style-type: disc}
  dir: {list-style-type: disc}
  mark: {background: yellow}
html_style_attributes: {face: font-family, color: color, text: color, bgcolor: background,
                        background: background-image}
# Classes, ids and ARIA roles.
html_marks:
  skip: [toc, table-of-contents, tableofcontents, rfc.toc, breadcrumb, breadcrumbs, doc-toc, headerlink, pilcrow,
         mw-editsection, katex-html,
         msotoc1, msotoc2, msotoc3, msotoc4, msotocheading, msocommentreference, msocomtxt, msoheader, msofooter]
  # Parts of the site around the document. They are read only if they state a rule.
  site: [navigation, contentinfo, search]
  note: [note, example, informative, non-normative, nonnormative, footnote, footnotes, doc-footnote, guidance,
         commentary]
  # These mean the same in every site's style sheet, so they count even if it was not saved.
  hidden: [sr-only, visually-hidden, d-none]
  struck: [strike, strikethrough, strike-through, strikeout, line-through, text-decoration-line-through,
           diff-html-removed, msodel]
  # Hidden only until they are clicked, or hidden in favour of a drawing of the same.
  folded: [tabpanel, collapse, tab-pane, tabcontent, accordion-content, accordion-body, accordion-collapse,
           accordion-panel, expand-content, katex-mathml]
# Words in the name or description of a picture that has no rules in it.
html_ornaments: [logo, icon, icons, badge, shields, avatar, banner, spacer, emoji, emoticon, bullet, divider]

# The CSS properties that decide what text is shown.
css_properties: {display, visibility, opacity, content-visibility, text-decoration-line, text-line-through, font,
                 font-size, font-family, font-weight, font-variant-position, vertical-align, position, left, top,
                 right, bottom, margin-left, text-indent, width, height, max-width, max-height, padding-bottom, overflow,
                 clip, transform, animation, float, color, background, background-image, box-shadow, text-shadow,
                 white-space, list-style, list-style-type, content, counter-reset, counter-increment, counter-set,
                 mso-hide, mso-list, mso-element}
# The first number of each list style. Bullets have none, and any other style is read as decimal.
css_list_styles: {decimal: "1", decimal-leading-zero: "01", lower-alpha: a, lower-latin: a, upper-alpha: A,
                  upper-latin: A, lower-roman: i, upper-roman: I, none: "", disc: "", circle: "", square: "",
                  initial: "", disclosure-open: "", disclosure-closed: ""}

# Canadian statutes, Akoma Ntoso, USLM, eCFR, gesetze-im-internet, CLML, Formex, xml2rfc, DocBook,
# NISO STS and DITA. Any other element is a block, or inline if it is inside a line of text.
xml:
  skip: [identification, meta, metadata, footnoteref, historicalnote, recentamendments, noteref, sourcecredit, toc,
         tableofcontents, contents, cita, auth, source, secauth, ednote, prtpage, cfrtoc, jurabk, amtabk,
         ausfertigung-datum, fundstelle, standangabe, gliederungskennzahl, kurzue, fussnoten, fnr, commentaries,
         commentaryref, bib.instance, references, reference, author, seriesinfo, keyword, iref, cref, indexterm,
         remark, bibliography, ref-list, iso-meta, std-meta, script, style, del, strike, line-through,
         strikethrough, deleted, deletion, repeal, authorialnote, svg, link-meta,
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
  lowered: [sub, subscript, inferior]
  break: [br, vspace, eol]
  # Their children are inline, even with no text between them.
  paragraph: [p, t, text, para, simpara, fp, la, txt, alinea, td, th, entry, ent]
  block: [dl, dd, blocklist, blockquote, figure]
# Values of `xml_status_attributes` that mark an element as struck out.
xml_status_attributes: [revisionflag, status, role, class, type, style, changed, change, outputclass]
xml_struck: [deleted, delete, removed, strike, strikethrough, strikeout, line-through]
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
