"""`selheal import`: from one watched run of a Python scraper to a selector file and its baseline."""
