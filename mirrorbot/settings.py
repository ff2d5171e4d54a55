"""The Scrapy project's settings. The spider brings its own components: see engine/wiring.py."""

BOT_NAME = "mirrorbot"
SPIDER_MODULES = ["mirrorbot.spiders"]
NEWSPIDER_MODULE = "mirrorbot.spiders"
LOG_LEVEL = "INFO"
