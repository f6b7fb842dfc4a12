"""Experiments: run methods over a dataset, save every call, then score and compare the replies.

    experiment   the settings, from a YAML file or a preset
    plan         the settings with their files loaded: arms, rows and requests
    runner       makes the calls (`calls`, `journal`) and scores them (`scoring`, `metrics`)
    results      the finished run and its files
    summary      scores with intervals (`statistics`), the ranking and the gate
    report       the HTML page, its plots and the terminal output

`selection` is `sqa select`, and `drafts` is `sqa draft`. This file imports nothing, because
`sqa ask` needs the journal without the statistics and the plots.
"""
