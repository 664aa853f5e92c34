"""What runs inside a keeper.

One keeper starts for every run, so these modules import next to nothing: `pathlib`, `json`, `enum`, `typing` and
`subprocess` would together more than double its start-up time. Nor do they import anything late, since the package
may be upgraded under a running keeper.
"""
