"""The job's `session.forms`: finding each one's form on a page, and judging what came of sending it."""

from mirrorbot.errors import MirrorError
from mirrorbot.job import Form, Job
from mirrorbot.job.patterns import UrlPatterns
from mirrorbot.job.secret import names_a_secret
from mirrorbot.policy.identity import Identity
from mirrorbot.policy.urls import authority_of
from mirrorbot.session.forms import HtmlForm
from mirrorbot.session.pages import Page
from mirrorbot.session.submission import Field, Submission
from mirrorbot.session.trust import form_hosts

MOST_FORMS_SHOWN = 5


class Entry:
    def __init__(self, job: Job, form: Form, number: int) -> None:
        self.form = form
        self.number = number  # from 1
        self.seems_a_login = any(map(names_a_secret, form.fields))  # until its form is seen
        self._action = UrlPatterns([form.action])
        self._identity = Identity(job.scope.ignore_params)
        self._hosts = form_hosts(job, form)
        self._given = {name: secret.value for name, secret in form.fields.items()}

    def __str__(self) -> str:
        return f"entry {self.number} of session.forms"

    def form_on(self, page: Page) -> HtmlForm | None:
        """Of several forms with the action, such as one to log in and one to register, the one that the fields fit."""
        fitting = [form for form in page.forms if self._fits(form)]
        return min(fitting, key=lambda form: (len(self._unknown_to(form)), form.passwords > 1), default=None)

    def fill(self, form: HtmlForm) -> Submission:
        submission = form.filled(self._given)
        assert submission
        if submission.action.startswith("http:") and form.page_url.startswith("https:") and self.secrets(submission):
            raise MirrorError(f"The form of {self} was not sent: it would take its secrets from https to plain http.")
        return submission

    def secrets(self, submission: Submission) -> list[Field]:
        from_env = {name for name, secret in self.form.fields.items() if secret.from_env}
        return [field for field in submission.fields if field.value and (field.is_secret or field.name in from_env)]

    def fault_in(self, result: Page, form: HtmlForm, *, is_logged_in: bool) -> str | None:
        """Why `result` shows that sending `form` did not work. `is_logged_in` says that it has a sign of success."""
        expect = self.form.expect
        if expect and not result.says(expect):
            return f'the reply does not contain "{expect}". {self.advice(form)}'
        if is_logged_in or not form.passwords:
            return None
        if (again := self.form_on(result)) and again.passwords:
            return f"the form came back. {self.advice(form)} If the site shows it even after a login, set expect."
        return f"the site refused it. {self.advice(form)}" if result.refuses_login else None

    def advice(self, form: HtmlForm) -> str:
        if unknown := self._unknown_to(form):
            return f"The form has no field named {unknown[0]}: its fields are {', '.join(form.names)}."
        return f"Check the fields of {self}."

    def why_not_on(self, page: Page) -> str:
        forms = [
            f"{self._identity.of(submission.action)} (fields: {', '.join(form.names) or 'none'})"
            for form in page.forms[:MOST_FORMS_SHOWN]
            if (submission := form.filled({}))
        ]
        if not forms:
            return "it has no form. If a script builds one, use session.cookie_file."
        return f"no form there has the action, host and fields of {self}. Its forms go to {' and '.join(forms)}."

    def _fits(self, form: HtmlForm) -> bool:
        # A site may send its search box to the same script as its login, and the password is not for that.
        if self._given and len(self._unknown_to(form)) == len(self._given):
            return False
        submission = form.filled(self._given)
        if submission is None or authority_of(submission.action) not in self._hosts:
            return False
        return self._action.matches(submission.action) or self._action.matches(self._identity.of(submission.action))

    def _unknown_to(self, form: HtmlForm) -> list[str]:
        names = form.names
        return [name for name in self._given if name not in names]
