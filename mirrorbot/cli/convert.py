"""Print a job of JoBo, Sperowider or ItSucks as a YAML job.

Whatever has no equivalent is named in a comment and a warning. Passwords become ${NAME}, to be set in the environment.

example:
  mirrorbot convert jobo.xml > site.yaml
"""

from argparse import ArgumentParser, Namespace

from mirrorbot.cli._job_options import in_own_words, warn


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="JoBo's jobo.xml, Sperowider's XML or ItSucks's .suck file")


def run(options: Namespace) -> int:
    from mirrorbot.job.importers import convert

    text, notes = convert(options.file, in_own_words)
    print(text, end="")
    for note in notes:
        warn(note)
    return 0
