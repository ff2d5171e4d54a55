"""Which jobs a mirror takes."""

import pytest

from mirrorbot.crawl.passes import take_over
from mirrorbot.errors import MirrorError
from mirrorbot.job import load_job
from mirrorbot.store.mirror import Mirror


def test_localizing_alone_does_not_undo_a_transform(tmp_path):
    whole, localize = (
        load_job(None, {"start": "site.test", "steps": steps}) for steps in ("download,localize", "localize")
    )
    with Mirror.writing(tmp_path) as mirror:
        take_over(mirror, whole, transforms=True)
        with pytest.raises(MirrorError, match="transform"):
            take_over(mirror, localize, transforms=False)
        assert take_over(mirror, localize, transforms=True).is_transformed
        assert not take_over(mirror, whole, transforms=False).is_transformed
