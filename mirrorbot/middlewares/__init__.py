"""Downloader middlewares. addon.py gives their order."""
