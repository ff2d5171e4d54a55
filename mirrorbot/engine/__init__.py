"""Fitting the crawl of a site into a Scrapy crawler."""
