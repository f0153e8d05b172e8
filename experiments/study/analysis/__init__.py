"""From a finished study's rows to its report.

Start with `comparison`, the paired statistics. `duplicates` finds runs that are one sample, and `versions`
says which code played each seed. `report` and `figures` write report.html.
"""
