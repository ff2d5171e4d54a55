"""Downloader middlewares. wiring.py gives their order."""
