"""Running pages in Chromium, which has no network but mirrorbot's downloader, and saving what they build."""
