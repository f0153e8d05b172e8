"""From a finished study's rows to its report.

Start with `comparison`, the paired statistics. `duplicates` finds runs that are one sample, and `versions`
says which code played each seed. `answer` puts the result in a sentence. `report` writes report.html, with
`figures` and `report_tables`; `tables` writes a table as CSV, Markdown and LaTeX.
"""
