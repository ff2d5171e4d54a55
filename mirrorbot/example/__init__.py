"""A small site that ships with mirrorbot, so that the template job works with no network."""

EXAMPLE_URL = "http://mirrorbot.localhost/"
