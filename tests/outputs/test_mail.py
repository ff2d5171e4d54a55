"""The outcome's mail, through real SMTP servers."""

import contextlib
import email
import email.policy
import socket
import ssl
from urllib.parse import quote

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from mirrorbot.errors import MirrorError
from mirrorbot.job import Notify, Secret
from mirrorbot.outcome import Outcome, Status
from mirrorbot.outputs.mail import may_log_in, send_outcome
from tests.support import closed_port, crawl, scratch_folder

pytestmark = pytest.mark.filterwarnings("ignore:Requiring AUTH", "ignore:Session.login_data")

PASSWORD = "p@ss:w/rd 42"
DONE = Outcome(Status.DONE, "Copied 3 files.", "/data/my site", files=3, archive="/data/my site.tar.gz")


class Postbox(Controller):
    """An SMTP server on a port of the system's choosing."""

    def __init__(self, password=PASSWORD, **options):
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.password, self.messages, self.logins = password, [], []
        port = self.listener.getsockname()[1]
        super().__init__(self, "127.0.0.1", port, ready_timeout=30, authenticator=self.check, **options)

    def _create_server(self):
        return self.loop.create_server(self._factory_invoker, sock=self.listener, ssl=self.ssl_context)

    def check(self, server, session, envelope, mechanism, login):
        self.logins.append((login.login.decode(), server.transport.get_extra_info("ssl_object") is not None))
        refusal = f"535 {login.password.decode()} is wrong"
        is_right = login.password.decode() == self.password
        return AuthResult(success=is_right, handled=False, message=None if is_right else refusal)

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        if address.startswith("nobody@"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        self.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    def url(self, password=None):
        login = f"me%40example.org:{quote(password, safe='')}@" if password else ""
        return f"{'smtps' if self.ssl_context else 'smtp'}://{login}127.0.0.1:{self.port}"

    def notify(self, password=None, to=("you@example.org",)):
        return Notify(to, Secret(self.url(password)))


@contextlib.contextmanager
def postbox(**options):
    box = Postbox(**options)
    box.start()
    try:
        yield box
    finally:
        box.stop()


@pytest.fixture(scope="module")
def authority():
    return trustme.CA()


@pytest.fixture(scope="module")
def ca_file(authority):
    authority.cert_pem.write_to_path(path := scratch_folder() / "ca.pem")
    return path


def secured(authority, manner, name="127.0.0.1"):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(name).configure_cert(context)
    return {"tls_context": context} if manner == "starttls" else {"ssl_context": context, "auth_require_tls": False}


@pytest.mark.parametrize("manner", ["starttls", "tls"])
@pytest.mark.parametrize("password", [PASSWORD, "pässwörd"])
def test_the_login_travels_encrypted(authority, ca_file, manner, password):
    with postbox(password=password, **secured(authority, manner)) as box:
        send_outcome(box.notify(password), DONE, "https://archive.example.org/old/", ca_file)
    assert box.logins == [("me@example.org", True)]
    [message] = box.messages
    assert (message["From"], message["To"]) == ("me@example.org", "you@example.org")
    assert message["Subject"] == "mirrorbot: my site is done"
    for fact in ("Copied 3 files.", DONE.archive, "tar -xzf 'my site.tar.gz'", "https://archive.example.org/old/"):
        assert fact in message.get_content()


@pytest.mark.parametrize("manner", ["starttls", "tls"])
@pytest.mark.parametrize("fault", ["authority", "name"])
def test_an_untrusted_server_gets_nothing(authority, ca_file, manner, fault):
    options = secured(trustme.CA(), manner) if fault == "authority" else secured(authority, manner, "other.example")
    with postbox(**options) as box, pytest.raises(MirrorError, match="certificate is not trusted"):
        send_outcome(box.notify(PASSWORD), DONE, None, ca_file)
    assert (box.logins, box.messages) == ([], [])


@pytest.mark.parametrize(
    ("host", "is_own"),
    [("localhost", True), ("127.0.0.2", True), ("::1", True), ("10.0.0.1", False), ("localhost.example.org", False)],
)
def test_only_this_machine_gets_a_password_in_the_clear(host, is_own):
    assert may_log_in(host, is_encrypted=False) == is_own
    assert may_log_in(host, is_encrypted=True)


def test_a_refusal_does_not_repeat_the_password():
    with postbox(auth_require_tls=False) as box, pytest.raises(MirrorError) as refusal:
        send_outcome(box.notify("mistaken-one"), DONE, None)
    assert "refused the user or password (535 *** is wrong)" in str(refusal.value)


def test_a_refused_recipient_is_named_and_the_others_are_served():
    with postbox() as box, pytest.raises(MirrorError, match=r"refused nobody@example.org \(550 No such user\)"):
        send_outcome(box.notify(to=("you@example.org", "nobody@example.org")), DONE, None)
    assert len(box.messages) == 1


def test_foreign_text_stays_in_its_place():
    outcome = Outcome(Status.FAILED, "Chyba\n.\nQUIT \x1b[2J žádná", "/data/é\r\nBcc: thief@example.org")
    with postbox() as box:
        send_outcome(box.notify(), outcome, None)
    [message] = box.messages
    assert message["Bcc"] is None and message["Subject"].endswith("Bcc: thief@example.org failed")
    assert message.get_content().splitlines() == ["Chyba", ".", "QUIT \ufffd[2J žádná"]


def test_a_run_mails_where_its_archive_is(site, authority, ca_file):
    site.pages("/")
    with postbox(**secured(authority, "starttls")) as box:
        notify = {"email": "you@example.org", "smtp": box.url(PASSWORD)}
        job = {"start": site.url(), "steps": ["download", "localize", "archive"], "notify": notify}
        run = crawl(job | {"network": {"verify_tls": str(ca_file)}, "update": {"state": "memory"}})
    assert run.status == 0 and box.messages, run.text
    assert (run.folder / "out.tar.gz").is_file() and str(run.folder / "out.tar.gz") in box.messages[0].get_content()


def test_a_failed_run_is_mailed_too(site):
    with postbox() as box:
        run = crawl({"start": site.url(), "notify": {"email": "you@example.org", "smtp": box.url()}})
    [message] = box.messages
    assert run.status == 1 and message["Subject"] == "mirrorbot: out failed" and "404" in message.get_content()


def test_a_mail_failure_is_reported_and_loses_nothing(site):
    site.pages("/")
    notify = {"email": "you@example.org", "smtp": f"smtp://me:hunter2222@127.0.0.1:{closed_port()}"}
    run = crawl({"start": site.url(), "notify": notify})
    assert "(notify.smtp) was not sent" in run.text and "hunter2222" not in run.text
    assert run.names(site) == ["index.html"]


def test_the_sender_can_be_named():
    with postbox() as box:
        send_outcome(Notify(("you@example.org",), Secret(box.url()), "bot@example.org"), DONE, None)
    assert box.messages[0]["From"] == "bot@example.org"
