"""Named variants of a job."""

from mirrorbot.errors import JobError
from mirrorbot.job.assembly import TARGET_KEYS, check_key_names
from mirrorbot.job.nodes import Node, Origin
from mirrorbot.job.readers import pairs_of
from mirrorbot.job.values import as_key, did_you_mean


def with_target(root: Node, wanted: str | None) -> list[Node]:
    """The job's own keys, then those of the chosen target."""
    pairs = pairs_of(root, "")
    special = {as_key(name): node for name, node in pairs.items() if as_key(name) in TARGET_KEYS}
    base = root.holding({name: node for name, node in pairs.items() if as_key(name) not in TARGET_KEYS})
    targets = pairs_of(special["targets"], "targets") if "targets" in special else {}
    asker = Node("", Origin("-a target"))
    if not wanted and "default_target" in special and not special["default_target"].is_null:
        asker = special["default_target"]
        wanted = asker.text("default_target")
    names = ", ".join(targets)
    if not wanted:
        if targets:
            raise JobError(f"{root.origin.name}: choose a target with -a target=NAME, or set default_target: {names}")
        return [base]
    if wanted not in targets:
        hint = did_you_mean(wanted, list(targets)) or (f"; there are {names}" if targets else "; the job has none")
        raise asker.error("", f"unknown target {wanted}{hint}")
    for layer in targets.values():
        check_key_names(layer)
    return [base, targets[wanted]]
