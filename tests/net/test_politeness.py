"""robots.txt, pacing and retries. Times are only checked from below, which a busy machine cannot upset."""

from itertools import pairwise

import pytest

from tests.support import Reply, Site, closed_port, crawl, in_turn, links, page, png, redirect, wait_until

EARLY = 0.7  # One request may be held up on its way, which shortens the gap to the next.


def hub(site, count):
    paths = [f"/{number}.html" for number in range(count)]
    site.page("/", links(*paths))
    site.pages(*paths)
    return paths


def mean_gap(hits):
    times = sorted(hit.time for hit in hits)
    return (times[-1] - times[0]) / (len(times) - 1)


def test_robots_txt(site):
    site["/robots.txt"] = redirect("/rules")
    rules = "User-agent: *\nDisallow: /\n\nUser-agent: MirrorBot\nDisallow: /a\nAllow: /a/open\nDisallow: /*.zip$\n"
    site["/rules"] = Reply("\ufeff" + rules.replace("\n", "\r\n") + "Crawl-delay: 0.2", "text/plain")
    with Site("127.0.0.2") as down, Site("127.0.0.3") as shut:
        down["/robots.txt"], shut["/robots.txt"] = Reply(status=500), Reply(status=403)
        shut.image("/a.png")
        pictures = f"<img src={down.url('/a.png')}><img src={shut.url('/a.png')}>"
        site.page("/", links("/a/b", "/a/open", "/b.zip", "/b.zip.html") + pictures)
        site.pages("/a/open", "/b.zip.html")
        run = crawl({"start": site.url(), "network": {"retries": 0}})
    assert sorted(site.targets) == ["/", "/a/open", "/b.zip.html", "/rules"]
    assert (down.targets, shut.targets) == ([], ["/a.png"])
    assert mean_gap(site.hits[1:]) > 0.2 * EARLY
    assert "2  disallowed by robots.txt" in run.text and "its robots.txt answers 500" in run.text


@pytest.mark.parametrize(
    ("network", "setting"), [({"robots": False}, "ROBOTSTXT_OBEY=True"), ({}, "ROBOTSTXT_OBEY=False")]
)
def test_the_job_or_scrapys_setting_turns_robots_txt_off(site, network, setting):
    site.robots("User-agent: *\nDisallow: /")
    site.page("/")
    assert crawl({"start": site.url(), "network": network}, "-s", setting).status == 0
    assert [hit.target for hit in site.hits] == ["/"]


def test_the_delay_holds_across_hosts(site):
    with Site("127.0.0.2") as other:
        site.page("/", "".join(f"<img src={one.url(f'/{n}.png')}>" for n in range(3) for one in (site, other)))
        assert crawl({"start": site.url(), "network": {"delay": "150ms"}}).status == 0
    assert len(site.hits + other.hits) == 9 and mean_gap(site.hits + other.hits) > 0.15 * EARLY


def test_bandwidth_is_shared_by_all_downloads(site):
    site["/a.bin"] = site["/b.bin"] = Reply(bytes(300_000), "application/octet-stream")
    site["/"] = page(links("/a.bin", "/b.bin", "/last"))
    site.pages("/last")
    assert crawl({"start": site.url(), "network": {"bandwidth": "500kB", "connections": 1}}).status == 0
    assert site.hits_for("/last")[0].time - site.hits_for("/a.bin")[0].time > 1.0


def test_a_slow_host_holds_up_no_other(site):
    def held(hit):
        wait_until(lambda: len(site.targets) > len(paths))
        return Reply(png(), "image/png")

    with Site("127.0.0.2") as slow:
        paths = hub(site, 40)
        site.page("/", "".join(f"<img src={slow.url(f'/{n}.png')}>" for n in range(60)) + links(*paths))
        slow.robots("")
        slow.fallback, site.delay = held, 0.02
        run = crawl({"start": site.url(), "network": {"connections": 3}})
    assert run.status == 0 and len(run.saved) == 101, run.text
    assert slow.peak == 3 and site.peak <= 3


def test_retries(site):
    fine = page("Fine")
    site.page("/", links("/asks", "/drops", "/silent", "/broken", "/missing"))
    site["/asks"] = in_turn(Reply(status=429, headers={"Retry-After": "1"}), fine)
    site["/drops"] = in_turn(Reply(fine, cut_at=10), fine)
    site["/silent"] = in_turn(Reply(delay=5), fine)
    site["/broken"] = Reply(status=500)
    run = crawl({"start": site.url(), "network": {"retries": 2, "timeout": "1.5s"}})
    assert run.status == 1 and len(run.saved) == 4 and "1 URL failed" in run.text, run.text
    assert (len(site.hits_for("/broken")), len(site.hits_for("/missing"))) == (3, 1)
    assert all(later.time - earlier.time >= 1 for earlier, later in pairwise(site.hits_for("/asks")))


def test_a_server_that_is_down_is_called_so():
    run = crawl({"start": f"http://127.0.0.1:{closed_port()}/", "network": {"retries": 0}})
    assert run.status == 1 and "could not connect to the server (connection refused)" in run.text


def test_a_host_that_dies_does_not_cost_each_url_its_retries(site):
    def die(hit):
        site.routes, site.fallback = {}, Reply(hang_up=True)
        return page(links(*(f"/{number}" for number in range(1000))))

    site["/"] = die
    run = crawl({"start": site.url(), "network": {"retries": 2}})
    assert run.status == 1 and "1,000 URLs failed" in run.text, run.text
    assert len(site.hits) < 100


def test_urls_that_break_a_healthy_host_do_not_condemn_the_rest(site):
    paths = hub(site, 40)
    site.routes |= dict.fromkeys(paths[:30], Reply(hang_up=True))
    run = crawl({"start": site.url(), "network": {"retries": 0}})
    assert len(run.saved) == 11 and "30 URLs failed" in run.text, run.text


def test_replies_that_depend_on_how_they_are_asked_for(site):
    picture = Reply(png(), "image/png")
    with Site("127.0.0.2") as host:
        host["/a.png"] = lambda hit: Reply(status=403) if hit.headers["Referer"] else picture
        site["/b.png"] = lambda hit: page("A viewer") if "html" in hit.headers["Accept"] else picture
        site["/moving"] = Reply(page("Moving"), headers={"Refresh": "0; URL='/moved'"})
        site.page(
            "/", f"<img src={host.url('/a.png')} referrerpolicy=no-referrer><img src=b.png>{links('/moving', '/shy')}"
        )
        greeting = Reply("<meta http-equiv=refresh content=0>", headers={"Set-Cookie": "seen=1; Path=/shy"})
        site["/shy"] = lambda hit: page("Content") if hit.headers["Cookie"] else greeting
        site.pages("/moved")
        run = crawl({"start": site.url()})
    assert run.file(host.url("/a.png")).read_bytes() == run.file(site.url("/b.png")).read_bytes() == png()
    assert run.follow(site.url(), "/moving").name == "moved.html"
    assert "Content" in run.follow(site.url(), "/shy").read_text()
