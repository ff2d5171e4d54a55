import pytest

from mirrorbot.job import Sample
from mirrorbot.policy.sampling import SKIP_WORDS, Sampler

START = "https://example.org/"


@pytest.mark.parametrize(
    ("url", "text", "category"),
    [
        ("https://ads.example.org/", "More", "ads"),
        (START + "guest_book.php", "More", "guestbooks"),
        (START + "viewCart.do", "More", "shopping"),
        (START + "a?page=chat", "More", "chat"),
        (START + "a", "Sign in", "login"),
        (START + "intro.SWF", "More", "flash"),
    ],
)
def test_skipped(url, text, category):
    assert Sampler(Sample(), [START]).skips(url, text) == ("sample.skip", f"a sample skips links to {category}")
    others = tuple(set(SKIP_WORDS) - {category})
    assert Sampler(Sample(skip=others), [START]).skips(url, text) is None


@pytest.mark.parametrize("word", ["downloads", "cartography", "chateau", "workshop", "history", "ad-hoc", "blog/in"])
def test_only_whole_words_count(word):
    assert Sampler(Sample(), [START]).skips(START + word, word) is None


def test_what_the_start_shares_does_not_count():
    sampler = Sampler(Sample(), [START, "https://shop.example.org/chat/index.php?area=ads"])
    assert sampler.skips("https://shop.example.org/chat/about?area=ads", "About") is None
    assert sampler.skips("https://shop.example.org/chat/shop", "More").key == "sample.skip"


def test_text_links_only():
    assert Sampler(Sample(), [START]).skips(START + "a", " ").key == "sample.text_links_only"
    assert Sampler(Sample(text_links_only=False), [START]).skips(START + "a", "") is None


def test_quota():
    assert [Sampler(Sample(), [START]).quota(level) for level in range(4)] == [15, 3, 0, 0]


def test_every_category_of_the_job_has_words():
    assert tuple(SKIP_WORDS) == Sample().skip
