"""The report of a run. `run_summary.py` reduces the tables in one pass, and `run_page.py` lays out the page."""
