"""Django's admin: a real application with CSRF tokens, sessions in a database, and links that delete."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.session.leaks import DEBUG, assert_nowhere
from tests.support import crawl, scratch_folder

PASSWORD = "tr0ub4dor&3 staple"
SERVER = """
import sys
import django
from django.conf import settings

apps = [f"django.contrib.{app}" for app in ("admin", "auth", "contenttypes", "sessions", "messages", "staticfiles")]
contexts = ["django.template.context_processors.request", "django.contrib.auth.context_processors.auth",
            "django.contrib.messages.context_processors.messages"]
settings.configure(
    SECRET_KEY="test", ALLOWED_HOSTS=["127.0.0.1"], ROOT_URLCONF="__main__", INSTALLED_APPS=apps, STATIC_URL="/static/",
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "site.db"}},
    PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
    TEMPLATES=[{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True,
                "OPTIONS": {"context_processors": contexts}}],
    MIDDLEWARE=["django.contrib.sessions.middleware.SessionMiddleware", "django.middleware.csrf.CsrfViewMiddleware",
                "django.contrib.auth.middleware.AuthenticationMiddleware",
                "django.contrib.messages.middleware.MessageMiddleware"],
)
django.setup()
from django.contrib import admin
from django.contrib.auth.models import Group, User
from django.contrib.staticfiles.handlers import StaticFilesHandler
from django.core.management import call_command
from django.core.servers.basehttp import run
from django.core.wsgi import get_wsgi_application
from django.urls import path

urlpatterns = [path("admin/", admin.site.urls)]
call_command("migrate", verbosity=0)
User.objects.create_superuser("ann", password=sys.argv[1])
Group.objects.create(name="Lighthouse keepers")
application = StaticFilesHandler(get_wsgi_application())
run("127.0.0.1", 0, application, threading=True, on_bind=lambda port: print(port, flush=True))
"""


@pytest.fixture
def admin():
    folder = scratch_folder()
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(
            [sys.executable, "-c", SERVER, PASSWORD], cwd=folder, stdout=subprocess.PIPE, stderr=log
        ) as server,
    ):
        try:
            yield f"http://127.0.0.1:{int(server.stdout.readline())}/admin/", folder
        finally:
            server.kill()


def rows(folder, query):
    with closing(sqlite3.connect(folder / "site.db")) as db:
        return db.execute(query).fetchall()


def data(folder):
    tables = ("auth_group", "auth_user_groups", "django_admin_log")
    users = rows(folder, "SELECT id, username, password, is_active FROM auth_user")
    return users, [rows(folder, f"SELECT * FROM {table}") for table in tables]


def test_the_admin_is_copied_and_left_as_it_was(admin):
    url, folder = admin
    before = data(folder)
    form = {"action": "/admin/login/", "fields": {"username": "ann", "password": "${PASSWORD}"}, "expect": "Log out"}
    job = {"start": url, "session": {"forms": [form]}, "rules": {"follow": [{"deny": "re:[?]"}]}}
    run = crawl(job, *DEBUG, env={"PASSWORD": PASSWORD})
    assert run.status == 0, run.text[-3000:]
    assert "Site administration" in run.file(url).read_text()
    assert "Lighthouse keepers" in run.file(f"{url}auth/group/1/change/").read_text()
    assert run.file(f"{url}auth/user/1/history/").is_file()
    assert not [name for name in run.saved if "login" in name.rpartition("admin/")[2].split("/")]
    asked = (folder / "log").read_text()
    assert asked.count('"POST ') == 1 and "/delete/" not in asked and "/logout/" not in asked
    ((session,),) = rows(folder, "SELECT session_key FROM django_session WHERE expire_date > datetime('now')")
    assert data(folder) == before
    assert_nowhere(run, PASSWORD, session)
