"""The settings and components that the spider brings with it, merged with the user's."""

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from mirrorbot.job import Job

# Below a project's own settings, a spider's custom_settings and the command line.
PRIORITY = "addon"

DEFAULTS = {
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "LOG_VERSIONS": [],
    "WARN_ON_GENERATOR_RETURN_VALUE": False,
    "RESPONSE_MAX_ACTIVE_SIZE": 64 << 20,
    "DOWNLOADER_MIDDLEWARE_RESPONSE_EXCEPTIONS": True,
}
# The job's network section governs these. A new Scrapy project sets them to one request a second.
PACING = {"CONCURRENT_REQUESTS": 0, "CONCURRENT_REQUESTS_PER_DOMAIN": 10_000, "DOWNLOAD_DELAY": 0}

# Each has the number of the stock middleware that it replaces, so that a user's own keep their place.
DOWNLOADER_MIDDLEWARES = {
    "mirrorbot.middlewares.robots.RobotsMiddleware": 100,
    "mirrorbot.middlewares.validators.ValidatorsMiddleware": 250,
    "mirrorbot.middlewares.rules.RulesMiddleware": 350,
    "mirrorbot.middlewares.headers.HeadersMiddleware": 500,
    "mirrorbot.middlewares.retry.RetryMiddleware": 550,
    "mirrorbot.middlewares.redirects.RedirectMiddleware": 600,
    "mirrorbot.middlewares.cookies.CookiesMiddleware": 700,
    "mirrorbot.middlewares.proxy.ProxyMiddleware": 750,
    "mirrorbot.middlewares.warc.WarcMiddleware": 950,
}
HANDLER = "mirrorbot.net.handler.MirrorDownloadHandler"

# The stock components that stay, each with the setting that turns it on. Leaving the rest out saves importing them.
STOCK: dict[str, dict[str, str | None]] = {
    "DOWNLOADER_MIDDLEWARES_BASE": {"HttpCacheMiddleware": "HTTPCACHE_ENABLED", "DownloaderStats": "DOWNLOADER_STATS"},
    "SPIDER_MIDDLEWARES_BASE": {},
    "EXTENSIONS_BASE": {
        "CoreStats": None,
        "CloseSpider": None,
        "FeedExporter": "FEEDS",
        "TelnetConsole": "TELNETCONSOLE_ENABLED",
        "RemoteControl": "REMOTE_CONTROL_ENABLED",
        "MemoryUsage": "MEMUSAGE_LIMIT_MB",
        "AutoThrottle": "AUTOTHROTTLE_ENABLED",
    },
}


def wire_run(settings: BaseSettings, job: Job | None) -> None:
    """What every run needs, even one whose job was refused."""
    settings.setdict(DEFAULTS, PRIORITY)
    if job:
        settings.setdict(job.settings, "spider")
    _add(settings, "ITEM_PIPELINES", {"mirrorbot.pipelines.FinishingPipeline": 1000})
    for name, kept in STOCK.items():
        stock = settings[name]
        for path in list(stock):
            component = path.rpartition(".")[2]
            if component not in kept or (
                (switch := kept[component]) and settings[switch] in (None, False, {}, "0", "False")
            ):
                del stock[path]
    settings["DOWNLOAD_HANDLERS_BASE"].clear()


def wire_site(settings: BaseSettings, job: Job) -> None:
    """What the crawl of a site needs."""
    for name, value in PACING.items():
        if (settings.getpriority(name) or 0) < SETTINGS_PRIORITIES["spider"]:
            settings.set(name, value, "spider")
    is_given = job.network.user_agent != Job().network.user_agent
    settings.set("USER_AGENT", job.network.user_agent, "spider" if is_given else PRIORITY)
    settings.set("SCHEDULER", "mirrorbot.scheduler.MirrorScheduler", "cmdline")
    _add(settings, "DOWNLOADER_MIDDLEWARES", DOWNLOADER_MIDDLEWARES)
    _add(settings, "DOWNLOAD_HANDLERS", {"http": HANDLER, "https": HANDLER})


def _add(settings: BaseSettings, name: str, components: dict[str, int] | dict[str, str]) -> None:
    """Add to the stock components, over which Scrapy lays the user's."""
    settings[f"{name}_BASE"].update(components)
