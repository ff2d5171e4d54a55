"""The mail that tells how a run ended."""

import shlex
import smtplib
import socket
import ssl
from base64 import b64encode
from contextlib import closing, suppress
from email.message import EmailMessage
from email.utils import formatdate, make_msgid, parseaddr
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import SplitResult, unquote, urlsplit

from mirrorbot.errors import MirrorError
from mirrorbot.job import Job, Notify, secrets_of
from mirrorbot.job.secret import HIDDEN
from mirrorbot.outcome import Outcome, Status
from mirrorbot.wording import printable, size_text

TIMEOUT = 30
_LONGEST_LINE = 998  # that SMTP carries as it is
_VERDICTS = {
    Status.DONE: "is done",
    Status.SOME_FAILED: "is done, with some failures",
    Status.FAILED: "failed",
    Status.BAD_JOB: "failed: the job is wrong",
}


class _Unsafe(Exception):
    """The login would travel in the clear."""


def mail_outcome(job: Job, outcome: Outcome) -> None:
    """Send the job's mail. A failure only adds a line to the outcome."""
    assert job.notify
    ca_file = None if isinstance(job.network.verify_tls, bool) else job.network.verify_tls
    try:
        send_outcome(job.notify, outcome, job.files.base_url, ca_file)
    except MirrorError as error:
        outcome.lines.append(str(error))


def send_outcome(notify: Notify, outcome: Outcome, base_url: str | None, ca_file: Path | None = None) -> None:
    """Raises `MirrorError` unless the server takes the mail for all. `ca_file` adds to the trusted authorities."""
    server = urlsplit(notify.smtp.value)
    try:
        refused = _send(server, _message(notify, outcome, base_url, unquote(server.username or "")), ca_file)
        if refused:
            raise smtplib.SMTPRecipientsRefused(refused)
    except (OSError, ValueError, _Unsafe) as error:
        cause = _cause(error)
        for secret in sorted(secrets_of(Job(notify=notify)) | {_plain_login(server)}, key=len, reverse=True):
            cause = cause.replace(secret, HIDDEN)
        place = server.netloc.rpartition("@")[2]
        raise MirrorError(printable(f"The mail through {place} (notify.smtp) was not sent: {cause}.")) from None


def may_log_in(host: str, *, is_encrypted: bool) -> bool:
    """A password is sent in the clear only to this machine."""
    with suppress(ValueError):
        return is_encrypted or ip_address(host).is_loopback
    return is_encrypted or host == "localhost"


def _message(notify: Notify, outcome: Outcome, base_url: str | None, user: str) -> EmailMessage:
    name = " ".join(printable(Path(outcome.output).name).split()) or "the run"
    sender = notify.sender or (user if "@" in user else notify.email[0])
    message = EmailMessage()
    message["Subject"] = f"mirrorbot: {name} {_VERDICTS[outcome.status]}"
    message["From"] = sender
    message["To"] = ", ".join(notify.email)
    message["Date"] = formatdate(localtime=True)
    message["Message-ID"] = make_msgid(domain=parseaddr(sender)[1].rpartition("@")[2])
    message["Auto-Submitted"] = "auto-generated"
    text = printable("\n\n".join([outcome.text(), *_directions(outcome, base_url)])).encode(errors="replace").decode()
    is_plain = text.isascii() and all(len(line) <= _LONGEST_LINE for line in text.splitlines())
    message.set_content(text, cte="7bit" if is_plain else "quoted-printable")
    return message


def _directions(outcome: Outcome, base_url: str | None) -> list[str]:
    machine = socket.gethostname()
    if not outcome.archive:
        if not outcome.files:
            return []
        paragraphs = [f"The copy is on {machine}, in\n\n    {outcome.output}"]
    else:
        archive = Path(outcome.archive)
        size = f" ({size_text(archive.stat().st_size)})" if archive.is_file() else ""
        folder = archive.name.removesuffix(".tar.gz")
        paragraphs = [
            f"The archive{size} is on {machine}, at\n\n    {archive}",
            f"Copy it to where you want it, and unpack it:\n\n    tar -xzf {shlex.quote(archive.name)}",
            f"That makes the folder {folder}, whose README.txt says how to open the copy.",
        ]
    if base_url:
        paragraphs.append(f"To publish the copy, put that folder's contents on your web server at\n\n    {base_url}")
    return paragraphs


def _send(server: SplitResult, message: EmailMessage, ca_file: Path | None) -> dict[str, tuple[int, bytes]]:
    """Returns the recipients that the server refused, if it took others."""
    host, own_name = server.hostname or "", socket.gethostname()
    tls = ssl.create_default_context()
    if ca_file:
        tls.load_verify_locations(ca_file)
    client: smtplib.SMTP
    if is_encrypted := server.scheme == "smtps":
        client = smtplib.SMTP_SSL(host, server.port or 465, own_name, timeout=TIMEOUT, context=tls)
    else:
        client = smtplib.SMTP(host, server.port or (587 if server.username else 25), own_name, timeout=TIMEOUT)
    with closing(client):
        client.ehlo_or_helo_if_needed()
        if not is_encrypted and client.has_extn("starttls"):
            client.starttls(context=tls)
            client.ehlo()
            is_encrypted = True
        if server.username:
            if not may_log_in(host, is_encrypted=is_encrypted):
                raise _Unsafe
            _log_in(client, server)
        refused = client.send_message(message)
        with suppress(OSError):  # The mail has been taken, however the server parts.
            client.quit()
        return refused


def _log_in(client: smtplib.SMTP, server: SplitResult) -> None:
    user, password = unquote(server.username or ""), unquote(server.password or "")
    if (user + password).isascii():
        client.login(user, password)
    # smtplib sends ASCII alone, though the PLAIN mechanism allows UTF-8.
    elif (reply := client.docmd("AUTH", f"PLAIN {_plain_login(server)}"))[0] != 235:
        raise smtplib.SMTPAuthenticationError(*reply)


def _plain_login(server: SplitResult) -> str:
    return b64encode(unquote(f"\0{server.username}\0{server.password or ''}").encode()).decode()


def _cause(error: Exception) -> str:
    match error:
        case _Unsafe():
            return "the server offers no STARTTLS, and the password may not travel unencrypted; try smtps://"
        case ssl.SSLCertVerificationError():
            return f"the server's certificate is not trusted ({error.verify_message})"
        case ssl.SSLError():
            return f"the TLS handshake failed ({error.reason}); a port that uses STARTTLS needs smtp://"
        case smtplib.SMTPAuthenticationError():
            return f"the server refused the user or password ({_reply(error.smtp_code, error.smtp_error)})"
        case smtplib.SMTPRecipientsRefused():
            refusals = (f"{address} ({_reply(*reply)})" for address, reply in error.recipients.items())
            return f"the server refused {', '.join(refusals)}"
        case smtplib.SMTPResponseException():
            return f"the server answered {_reply(error.smtp_code, error.smtp_error)}"
        case smtplib.SMTPServerDisconnected():
            return "the server hung up or stayed silent; a port that starts with TLS needs smtps://"
    return (getattr(error, "strerror", None) or str(error)).rstrip(".")


def _reply(code: int, text: bytes | str) -> str:
    return " ".join([str(code), *(text.decode(errors="replace") if isinstance(text, bytes) else text).split()])
