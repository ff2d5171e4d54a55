"""The job's mail, at the end of a run or of a dispatch."""

from mirrorbot.errors import MirrorError
from mirrorbot.job import Job
from mirrorbot.outcome import Outcome
from mirrorbot.outputs.mail import send_outcome


def notify(job: Job, outcome: Outcome) -> None:
    """A failure only adds a line to the outcome."""
    assert job.notify
    ca_file = None if isinstance(job.network.verify_tls, bool) else job.network.verify_tls
    try:
        send_outcome(job.notify, outcome, job.files.base_url, ca_file)
    except MirrorError as error:
        outcome.lines.append(str(error))
