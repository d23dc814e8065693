"""Writing out what a results file holds, as reports, feedback pages and suites of positions."""
