"""The frontier and the queue on random sites, with replies in random order."""

import random
from collections import deque

import pytest

from mirrorbot.crawl.budget import Budget
from mirrorbot.crawl.frontier import Frontier
from mirrorbot.crawl.queue import AHEAD, Queue
from mirrorbot.job import load_job
from mirrorbot.links import Kind
from mirrorbot.net.pacing import Pacing
from mirrorbot.policy.scope import Scope
from mirrorbot.store.catalog import Catalog, Redirect
from mirrorbot.store.database import open_for_writing
from mirrorbot.store.memory import Pass
from mirrorbot.store.records import LINK_BITS, Bar, State

START = "http://site.test/0"


class Walk:
    def __init__(self, size, **keys):
        job = load_job(None, {"start": START} | keys)
        self.catalog = Catalog(open_for_writing(None))
        self.ids = [self.catalog.intern(f"http://site.test/{number}") for number in range(size)]
        self.queue = Queue(self.catalog, Pacing(2, None))
        self.frontier = Frontier(self.catalog, Pass(), Scope(job), self.queue, Budget(job.limits, 0))
        self.frontier.start_at(self.ids[0])

    def answer(self, visit, links):
        self.catalog.put_links(visit.id, [id << LINK_BITS | code for id, code in links], "")
        self.frontier.settle(visit, State.NEW, walk=True)

    def take_all(self):
        return list(iter(self.queue.take, None))


def distances(start, links, redirects):
    found, unwalked = {start: 0}, deque([start])
    while unwalked:
        id = unwalked.popleft()
        for target, kind in [(redirects[id], Kind.FRAME)] if id in redirects else links[id]:
            depth = found[id] + (kind == Kind.PAGE)
            if depth < found.get(target, 1000):
                found[target] = depth
                unwalked.append(target)
    return found


@pytest.mark.parametrize("seed", range(40))
def test_depth_is_the_shortest_distance_in_any_order_of_replies(seed):
    chance = random.Random(seed)
    limit = chance.choice([2, 3, 4, 100])
    walk = Walk(60, **{"limits.depth": str(limit)})
    kinds = [Kind.PAGE] * 5 + [Kind.FRAME]
    links = {id: [(target, chance.choice(kinds)) for target in chance.sample(walk.ids, 3)] for id in walk.ids}
    redirects = {id: chance.choice(walk.ids[40:]) for id in chance.sample(walk.ids[1:40], 6)}
    in_flight, fetched = [], []
    while in_flight := in_flight + walk.take_all():
        visit = in_flight.pop(chance.randrange(len(in_flight)))
        fetched.append(visit.id)
        if visit.id in redirects:
            walk.catalog.put_redirect(visit.id, Redirect(redirects[visit.id], ""))
            walk.frontier.settle(visit, State.REDIRECTED, walk=True)
        else:
            walk.answer(visit, links[visit.id])
    expected = {id: depth for id, depth in distances(walk.ids[0], links, redirects).items() if depth <= limit}
    assert sorted(fetched) == sorted(expected)
    assert {id: walk.frontier.visit(id).depth for id in fetched} == expected
    assert walk.queue.length == 0


def test_only_a_few_urls_leave_the_catalog_at_once_and_requisites_go_first():
    walk = Walk(500)
    (start,) = walk.take_all()
    walk.answer(start, [(id, Kind.PAGE) for id in walk.ids[1:-1]])
    taken = walk.take_all()
    assert [visit.id for visit in taken] == walk.ids[1 : 3 + AHEAD]
    walk.answer(taken[0], [(walk.ids[-1], Kind.REQUISITE)])
    assert [visit.id for visit in walk.take_all()] == walk.ids[-1:]


def test_a_full_host_does_not_hold_up_another():
    walk = Walk(100, **{"scope.within": "anywhere"})
    other = walk.catalog.intern("http://other.test/")
    walk.answer(walk.queue.take(), [(id, Kind.PAGE) for id in [*walk.ids[1:], other]])
    assert other in [visit.id for visit in walk.take_all()]


@pytest.mark.parametrize("codes", [(Kind.PAGE, Bar.ACTION), (Bar.ACTION, Kind.PAGE)])
def test_one_link_that_shows_an_action_bars_the_others(codes):
    walk = Walk(2)
    walk.answer(walk.queue.take(), [(walk.ids[1], code) for code in codes])
    assert (walk.take_all(), walk.queue.length) == ([], 0)
    assert walk.frontier.visit(walk.ids[1]).key == "session.avoid_actions"


def test_a_url_barred_on_one_page_is_fetched_for_another():
    walk = Walk(2)
    walk.answer(walk.queue.take(), [(walk.ids[1], Bar.ENDLESS), (walk.ids[1], Kind.PAGE)])
    assert [visit.id for visit in walk.take_all()] == walk.ids[1:]


@pytest.mark.parametrize("kind", [Kind.PAGE, Kind.FRAME])
def test_a_page_that_came_for_an_image_is_fetched_again_when_it_is_shown(kind):
    walk = Walk(3)
    walk.answer(walk.queue.take(), [(walk.ids[1], Kind.REQUISITE), (walk.ids[2], Kind.PAGE)])
    image, page = walk.take_all()
    image.status = 200
    walk.frontier.settle(image, State.BROKEN)
    walk.answer(page, [(image.id, kind)])
    assert [visit.id for visit in walk.take_all()] == [image.id]


def test_a_url_that_is_put_back_comes_out_again():
    walk = Walk(1)
    (start,) = walk.take_all()
    walk.queue.put_back(start)
    assert [visit.id for visit in walk.take_all()] == [start.id]
