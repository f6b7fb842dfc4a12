"""Limits on input, well above real use; docs/files.md lists them."""

_MILLION = 1_000_000

TEXT_BYTES = 64 * _MILLION  # a file that is read whole
PIPE_BYTES = 1_000 * _MILLION  # a pipe, which is copied to disk first
ROW_CHARACTERS = 16 * _MILLION
ROW_LINES = 100_000  # in CSV, where an unclosed quote swallows the rest of the file
ROW_VALUES = _MILLION
COLUMNS = 16_384  # as in a spreadsheet
DEPTH = 64
YAML_VALUES = _MILLION  # with aliases written out
WORKBOOK_BYTES = 256 * _MILLION  # unpacked
PACKING_RATIO = 200  # for a workbook that unpacks to more than one row may hold
SHEET_ROWS = 1_048_576  # as in a spreadsheet
SHEET_CELLS = 20 * _MILLION  # empty and merged ones too
NAME_CHARACTERS = 200  # a longer cell is not a column's name
HEADER_ROWS = 50  # how far down the header may stand
