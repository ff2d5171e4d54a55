"""The pure decisions of a crawl: what to fetch, what to keep, and why not."""
