"""The report of a run.

`analysis` makes the paper's comparisons, and `plots` draws them. `page` writes the HTML page and
the CSV tables. `text` words the finding, and prints the commands' output in the terminal.
"""
