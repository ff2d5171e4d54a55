"""Downloader middlewares. engine/wiring.py gives their order."""
