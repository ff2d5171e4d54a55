"""Spreading a batch over Scrapyd nodes."""
