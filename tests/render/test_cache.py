import asyncio

from scrapy.http import Headers

from mirrorbot.render.cache import ReplyCache
from mirrorbot.render.messages import Reply


def reply(size=1, status=200):
    return Reply(status, Headers({"Set-Cookie": "a=1"}), bytes(size))


def test_those_who_ask_at_once_share_one_reply_without_its_cookies():
    cache, fetches = ReplyCache(60, lambda: 0), iter([reply(status=503), reply()])

    async def ask():
        if shared := await cache.get_or_claim("key"):
            return shared
        await asyncio.sleep(0)
        cache.share("key", fetched := next(fetches))
        cache.release("key")
        return fetched

    async def together():
        return await asyncio.gather(*(ask() for _ in range(4)))

    got = [(each.status, "Set-Cookie" in each.headers) for each in asyncio.run(together())]
    assert got == [(503, True), (200, True), (200, False), (200, False)]


def test_what_was_used_longest_ago_makes_room():
    async def kept():
        cache = ReplyCache(60, lambda: 0, capacity=100_000)
        for key in "abc":
            cache.share(key, reply(30_000))
        await cache.get_or_claim("a")
        cache.share("d", reply(30_000))
        cache.share("e", reply(60_000))
        return [key for key in "abcde" if await cache.get_or_claim(key)]

    assert asyncio.run(kept()) == ["a", "c", "d"]


def test_a_forgotten_claim_holds_nobody_for_ever():
    async def second_asker():
        cache = ReplyCache(0.01, lambda: 0)
        await cache.get_or_claim("key")
        return await cache.get_or_claim("key")

    assert asyncio.run(second_asker()) is None


def test_a_login_outdates_what_was_fetched_or_begun_before_it():
    async def kept():
        logins = []
        cache = ReplyCache(60, lambda: len(logins))
        cache.share("fetched", reply())
        await cache.get_or_claim("begun")
        logins.append("late")
        await cache.get_or_claim("new")
        for key in ("begun", "new"):
            cache.share(key, reply())
            cache.release(key)
        return [key for key in ("fetched", "begun", "new") if await cache.get_or_claim(key)]

    assert asyncio.run(kept()) == ["new"]
