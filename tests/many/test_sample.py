import random

from tests.support import Reply, crawl, links, page, redirect

SKIPPED = ("/ads/1", "/guestbook", "/cart", "/chat", "/login", "/intro.swf", "/picture-only")


def build(site, seed):
    """Twenty sections of six pages, with a menu on each page, and replies that come in any order."""
    chance = random.Random(seed)
    sections = ["/downloads", "/cartography", *(f"/s{number}" for number in range(18))]
    menu = links(*SKIPPED[:-1]) + '<a href="/picture-only"><img src="/logo.png"></a>' + links("/", *sections)
    site.page("/", menu)
    site.image("/logo.png")
    for section in sections:
        leaves = [f"{section}/{number}" for number in range(6)]
        site[section] = Reply(page(menu + links(*leaves)), delay=chance.random() / 20)
        for leaf in leaves:
            site.page(leaf, f'{menu}<img src="{leaf}.png">{links(f"{leaf}/deeper")}')
            site.image(f"{leaf}.png")
    return ["/", *sections[:15], *(f"{section}/{number}" for section in sections[:15] for number in range(3))]


def test_the_default_takes_the_same_61_pages_with_their_requisites_in_every_run(site):
    folder = None
    for seed in (1, 2):
        expected = build(site, seed)
        site.forget()
        run = crawl({"start": site.url("/"), "sample": True}, folder=folder)
        folder = run.folder
        assert run.status == 0, run.text
        assert len(expected) == 61
        assert sorted(site.targets) == sorted([*expected, "/logo.png", *(f"{leaf}.png" for leaf in expected[16:])])


def test_a_sample_that_is_cut_short_resumes_to_the_same_pages(site):
    expected = build(site, 3)
    job = {"start": site.url("/"), "sample": True}
    first = crawl(job | {"limits": {"files": 9}})
    second = crawl(job, folder=first.folder)
    assert second.status == 0, second.text
    assert {target for target in site.targets if not target.endswith(".png")} == set(expected)
    assert len(site.hits_for("/")) == 1


def test_six_levels_are_followed_through_redirects_and_frames(site):
    site.page("/", '<iframe src="/frame"></iframe>')
    site.page("/frame", links("/old"))
    site["/old"] = redirect("/1")
    for level in range(1, 8):
        site.page(f"/{level}", links(f"/{level + 1}", f"/{level}/other"))
    run = crawl({"start": site.url("/"), "sample": {"pages": [1] * 6}})
    assert run.status == 0, run.text
    assert site.targets == ["/", "/frame", "/old", "/1", "/2", "/3", "/4", "/5", "/6"]


def test_links_that_give_no_new_page_are_made_up_for_within_a_bound(site):
    site.page("/", links("/gone", "/barred", "/a.pdf", "/home", "/list", "/two", "/three", "/four"))
    site.robots("User-agent: *\nDisallow: /barred")
    site["/a.pdf"] = Reply(b"%PDF", "application/pdf")
    site["/home"] = redirect("/")
    site.page("/list", links(*(f"/dead/{number}" for number in range(50))))
    site.pages("/two", "/three", "/four")
    run = crawl({"start": site.url("/"), "sample": {"pages": [3, 1]}})
    assert run.status == 0, run.text
    assert {"/list", "/two", "/three"} <= set(site.targets) and "/four" not in site.targets
    assert [target for target in site.targets if "dead" in target] == ["/dead/0", "/dead/1", "/dead/2"]
