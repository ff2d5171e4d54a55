"""The crawl of one site: what to ask for next, and what becomes of each reply. site.py puts the parts together."""
