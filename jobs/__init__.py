"""The job files, installed as `mirrorbot_jobs` so that a wheel or a Scrapyd egg can run them by name."""
