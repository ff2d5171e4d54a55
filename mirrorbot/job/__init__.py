"""The job: what to copy and how."""

from mirrorbot.job.dump import dump_job, secrets_of
from mirrorbot.job.loader import load_job
from mirrorbot.job.schema import (
    Auth,
    Files,
    Form,
    Job,
    Limits,
    Network,
    Notify,
    Rule,
    Rules,
    Sample,
    Scope,
    Session,
    Update,
)
from mirrorbot.job.secret import Secret

__all__ = [
    "Auth",
    "Files",
    "Form",
    "Job",
    "Limits",
    "Network",
    "Notify",
    "Rule",
    "Rules",
    "Sample",
    "Scope",
    "Secret",
    "Session",
    "Update",
    "dump_job",
    "load_job",
    "secrets_of",
]
