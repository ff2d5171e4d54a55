"""What the nodes are sent. Scrapyd logs every argument, so ${NAME} travels as it is written."""

import re
from collections.abc import Mapping, Sequence
from pathlib import PurePath

from mirrorbot.errors import JobError
from mirrorbot.job import Job, secrets_of
from mirrorbot.job.assembly import argument_layer, assemble_job
from mirrorbot.job.batch import BatchSite
from mirrorbot.job.dump import escaped
from mirrorbot.job.loader import find_job_file, is_inline
from mirrorbot.job.nodes import Node, Origin
from mirrorbot.job.targets import with_target
from mirrorbot.job.text_files import MAX_JOB_BYTES, decode, read_bytes
from mirrorbot.job.yaml_nodes import parse_yaml

_VARIABLE = re.compile(r"(?<!\$)\$\{")
_READ_HERE = re.compile(r"(batch|notify|output|(network\.)?headers)\b")


class Plan:
    def __init__(self, arguments: Mapping[str, str]) -> None:
        """`arguments` are those of `scrapy crawl mirror`."""
        overrides = dict(arguments)
        text, origin, name = _job_text(overrides.pop("job", "{}"))
        target = overrides.pop("target", None)
        layers = with_target(parse_yaml(text, origin), target)
        layers += [argument_layer(key, value, Origin(f"-a {key}")) for key, value in overrides.items()]
        #: The job less the values that come from the nodes' environment.
        self.job: Job = assemble_job(list(map(_without_variables, layers)), name)
        if not self.job.batch:
            raise JobError("dispatch needs a job with batch, the list of its sites; for one site, use mirrorbot run")
        sent = {key: value for key, value in overrides.items() if not _READ_HERE.match(key)}
        if any(secret in value for secret in secrets_of(self.job) for value in (text, *sent.values())):
            raise JobError(
                'the job holds a password, which Scrapyd would log; write "${NAME}" in its place, '
                "and set NAME in each node's environment"
            )
        sent |= {"job": f"{text}\n", "output": escaped(str(self.job.output)), "batch": "null", "notify": "null"}
        self._arguments = sent | ({"target": target} if target else {})

    def arguments_for(self, sites: Sequence[BatchSite], jobs_at_once: int) -> dict[str, str]:
        arguments = self._arguments | {
            "start": escaped(sites[0].url),  # A job must have one.
            "_sites": "".join(f"{site.id}|{site.url}\n" for site in sites),
        }
        if bandwidth := self.job.network.bandwidth:
            arguments["network.bandwidth"] = str(max(1, bandwidth // jobs_at_once))
        return arguments


def _job_text(source: str) -> tuple[str, Origin, str | None]:
    if is_inline(source):
        return source, Origin("inline job"), None
    file, origin = find_job_file(source)
    text = decode(read_bytes(file, origin.name, MAX_JOB_BYTES), origin.name)
    if text.lstrip().startswith("<"):
        raise JobError(f"{origin.name}: dispatch takes a YAML job; make one with mirrorbot convert")
    return text, origin, PurePath(file.name).stem


def _without_variables(node: Node) -> Node:
    if isinstance(node.value, list):
        return node.holding([item for item in node.value if not _has_variable(item)])
    if isinstance(node.value, str):
        return node
    return node.holding(
        {
            key: child if _READ_HERE.match(key) else _without_variables(child)
            for key, child in node.value.items()
            if _READ_HERE.match(key) or not (isinstance(child.value, str) and _has_variable(child))
        }
    )


def _has_variable(node: Node) -> bool:
    if isinstance(node.value, str):
        return bool(_VARIABLE.search(node.value))
    return any(map(_has_variable, node.value.values() if isinstance(node.value, dict) else node.value))
