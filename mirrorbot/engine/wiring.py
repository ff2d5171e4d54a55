"""The settings and components that the spider brings with it, merged with the user's."""

from collections.abc import Iterable

from scrapy import Spider
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from mirrorbot.console.logs import is_debugging
from mirrorbot.engine.job_settings import is_set_by_user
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
# The job's network section governs these, unless the user has chosen a value.
PACING = {"CONCURRENT_REQUESTS_PER_DOMAIN": 10_000, "DOWNLOAD_DELAY": 0}
NEW_PROJECTS_PACING = 1  # what `scrapy startproject` writes for both, which is nobody's choice

# Each has the number of the stock middleware that it replaces, so that a user's own keep their place.
DOWNLOADER_MIDDLEWARES = {
    "mirrorbot.middlewares.robots.RobotsMiddleware": 100,
    "mirrorbot.middlewares.render.RenderMiddleware": 150,
    "mirrorbot.middlewares.session.SessionMiddleware": 200,
    "mirrorbot.middlewares.validators.ValidatorsMiddleware": 250,
    "mirrorbot.middlewares.rules.RulesMiddleware": 350,
    "mirrorbot.middlewares.headers.HeadersMiddleware": 500,
    "mirrorbot.middlewares.retry.RetryMiddleware": 550,
    "mirrorbot.middlewares.redirects.RedirectMiddleware": 600,
    "mirrorbot.middlewares.auth.AuthMiddleware": 650,
    "mirrorbot.middlewares.cookies.CookiesMiddleware": 700,
    "mirrorbot.middlewares.proxy.ProxyMiddleware": 750,
    "mirrorbot.middlewares.http_cache.CacheGuardMiddleware": 901,
    "mirrorbot.middlewares.warc.WarcMiddleware": 950,
}
# Those that work with no site behind them.
TRANSPORT = ("headers", "retry", "redirects", "auth", "cookies", "proxy")
# A project that turns off one of these stock middlewares means ours too.
STANDS_IN_FOR = {
    "robots": "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware",
    "retry": "scrapy.downloadermiddlewares.retry.RetryMiddleware",
    "cookies": "scrapy.downloadermiddlewares.cookies.CookiesMiddleware",
}
HANDLER = "mirrorbot.net.handler.MirrorDownloadHandler"

# The stock components that ours do not replace, each with the start of its settings' names. The plain spider leaves
# out those whose settings nobody has touched, which saves importing and calling them. The debug log has them all.
STOCK = {
    "DOWNLOADER_MIDDLEWARES_BASE": {
        "HttpAuthMiddleware": "HTTPAUTH_",
        "JsonValidationMiddleware": "JSONVALIDATION_",
        "DownloaderStats": "DOWNLOADER_STATS",
        "HttpCacheMiddleware": "HTTPCACHE_",
    },
    "EXTENSIONS_BASE": {
        "CoreStats": "",
        "LogCount": "LOG_COUNT",
        "TelnetConsole": "TELNETCONSOLE_",
        "MemoryUsage": "MEMUSAGE_",
        "MemoryDebugger": "MEMDEBUG_",
        "CloseSpider": "CLOSESPIDER_",
        "FeedExporter": "FEED",
        "LogStats": "LOGSTATS_",
        "SpiderState": "JOBDIR",
        "AutoThrottle": "AUTOTHROTTLE_",
        "RemoteControl": "REMOTE_CONTROL_",
        "EventLoopLagMonitor": "EVENT_LOOP_LAG_",
    },
}


def wire_run(settings: BaseSettings, spider: Spider) -> None:
    """What every run needs, even one whose job was refused."""
    settings.setdict(DEFAULTS, PRIORITY)
    if all(str(feed).startswith("file:") or "://" not in str(feed) for feed in settings.getdict("FEEDS")):
        settings.set("FEED_MODE", "append", PRIORITY)  # as Scrapy does for files, but with a warning
    settings["ITEM_PIPELINES_BASE"]["mirrorbot.pipelines.FinishingPipeline"] = 1000
    if _is_extended(settings, spider):
        settings["SPIDER_MIDDLEWARES_BASE"]["mirrorbot.spiders.middleware.SubclassMiddleware"] = 990
    else:
        settings["SPIDER_MIDDLEWARES_BASE"].clear()
    for name in STOCK:
        wanted = set(_wanted_stock(name, settings, spider))
        for path in list(settings[name]):
            if path.startswith("scrapy.") and path.rpartition(".")[2] not in wanted:
                del settings[name][path]
    handlers = settings["DOWNLOAD_HANDLERS_BASE"]
    for scheme in [scheme for scheme, path in handlers.items() if path != HANDLER]:
        del handlers[scheme]


def wire_site(settings: BaseSettings, job: Job) -> None:
    """What the crawl of a site needs."""
    wire_transport(settings, job)
    settings.set("SCHEDULER", "mirrorbot.scheduler.MirrorScheduler", "cmdline")
    _add_middlewares(settings, DOWNLOADER_MIDDLEWARES)


def wire_transport(settings: BaseSettings, job: Job) -> None:
    """What it takes to send a request as the job asks."""
    for name, value in PACING.items():
        is_from_template = settings.getpriority(name) == SETTINGS_PRIORITIES["project"]
        is_from_template &= settings[name] == NEW_PROJECTS_PACING
        settings.set(name, value, "project" if is_from_template else PRIORITY)
    # A run that stops must wait for all that Scrapy's own delay holds back, so that is kept to about two seconds.
    delay = settings.getfloat("DOWNLOAD_DELAY") or settings.getbool("AUTOTHROTTLE_ENABLED") / 2
    settings.set("CONCURRENT_REQUESTS", max(2, int(2 / delay)) if delay else 0, PRIORITY)
    is_given = job.network.user_agent != Job().network.user_agent
    settings.set("USER_AGENT", job.network.user_agent, "spider" if is_given else PRIORITY)
    _add_middlewares(settings, [path for path in DOWNLOADER_MIDDLEWARES if _module_of(path) in TRANSPORT])
    settings["DOWNLOAD_HANDLERS_BASE"].update({"http": HANDLER, "https": HANDLER})


def _add_middlewares(settings: BaseSettings, paths: Iterable[str]) -> None:
    """Add to the stock middlewares, over which Scrapy lays the user's."""
    turned_off = {path for path, order in settings.getdict("DOWNLOADER_MIDDLEWARES").items() if order is None}
    for path in paths:
        if STANDS_IN_FOR.get(_module_of(path)) not in turned_off:
            settings["DOWNLOADER_MIDDLEWARES_BASE"][path] = DOWNLOADER_MIDDLEWARES[path]


def _module_of(path: str) -> str:
    return path.split(".")[-2]


def _is_extended(settings: BaseSettings, spider: Spider) -> bool:
    """Whether code of the user's may yield requests, or change the settings after this."""
    is_subclass = Spider not in type(spider).__bases__
    return is_subclass or bool(settings["ADDONS"] or settings["SPIDER_MIDDLEWARES"])


def _wanted_stock(name: str, settings: BaseSettings, spider: Spider) -> Iterable[str]:
    if getattr(spider, "allowed_domains", None):
        yield "OffsiteMiddleware"
    if _is_extended(settings, spider) or is_debugging(settings):
        yield from STOCK[name]
    else:
        chosen = [setting for setting in settings if is_set_by_user(settings, setting)]
        for component, prefix in STOCK[name].items():
            if not prefix or any(setting.startswith(prefix) for setting in chosen):
                yield component
