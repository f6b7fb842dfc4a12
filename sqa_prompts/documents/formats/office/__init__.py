"""The readers of office files: `docx`, `pptx`, `odf` (ODT and ODS) and `xlsx` (also CSV).

General libraries read struck and hidden text as live, so these read the XML themselves; workbooks
go through openpyxl. They share `archive` (the ZIP file), `prose` (paragraphs and notes), `grids`
(merged cells and registers), `equations`, `drawings` (shapes and SmartArt) and `omissions` (what
could not be read).
"""
