"""Small job files of the older tools."""


def jobo(robot="", rest=""):
    return f"<JoBo>\n<Robot>{robot}</Robot>\n{rest}</JoBo>"


def sperowider(*targets):
    return f"""<?xml version="1.0"?>
<sperowider-configs default-target-name="main">{"".join(targets)}</sperowider-configs>"""


def sperowider_target(start, body="", *, name="main", actions='download="true" rectify="true"', command=""):
    return f"""
<sperowider-config target-name="{name}">
  <locations download-root="out/" starting-url="{start}"/>
  <command {command}><action {actions}/></command>
  {body}
</sperowider-config>"""


def sperowider_filter(kind, includes, excludes=()):
    def listed(name, patterns):
        return f"<{name}s>" + "".join(f'<{name} pattern="{pattern}"/>' for pattern in patterns) + f"</{name}s>"

    lists = listed("include", includes) + listed("exclude", excludes)
    return f'<url-filter class-name="org.erowid.sperowider.{kind}URLFilter">{lists}</url-filter>'


def itsucks(start, rest="", *, depth=-1, prefix="", hosts=(".*",), saved=(".*",)):
    return f"""<serializedJobs xmlns="http://itsucks.sourceforge.net/ItSucksJobSchema">
<version>1.0</version>
<serializedDownloadJob id="-1"><url>{start}</url><savePath>out</savePath></serializedDownloadJob>
<serializedDownloadJobFilter>
  {tags(maxRecursionDepth=depth, urlPrefix=prefix)}
  {"".join(tags(allowedHostName=host) for host in hosts)}{"".join(tags(saveToDisk=name) for name in saved)}
</serializedDownloadJobFilter>
{rest}</serializedJobs>"""


def tags(**contents):
    return "".join(f"<{name}>{content}</{name}>" for name, content in contents.items())
