"""Links that a logged-in crawl must not follow, because following one ends the session or changes something."""

import re
from functools import lru_cache
from urllib.parse import unquote, unquote_plus

from mirrorbot.policy.identity import TOKEN_PARAMETERS
from mirrorbot.policy.refusal import Refusal
from mirrorbot.policy.urls import path_and_query

LOGS_OUT = Refusal("session.avoid_actions", "a link that logs out")
CHANGES_STATE = Refusal("session.avoid_actions", "a link that deletes or changes something")

# A space stands for any separator or none: "log out" is also logout, log_out and logOut.
LOG_OUT = (
    "log out", "log off", "sign out", "sign off", "end session", "abmelden", "ausloggen", "déconnexion", "deconnexion",
    "se déconnecter", "cerrar sesión", "cerrar sesion", "desconectar", "terminar sessão", "disconnetti", "uitloggen",
    "afmelden", "logga ut", "logg ut", "log ud", "kirjaudu ulos", "wyloguj", "wyloguj się", "odhlásit", "çıkış yap",
    "выйти", "выход", "вийти", "ログアウト", "退出登录", "登出", "注销", "로그아웃", "salir", "sair", "esci",
)  # fmt: skip
DESTRUCTIVE = (
    "delete", "destroy", "remove", "trash", "erase", "purge", "revoke", "deactivate", "unsubscribe", "unpublish",
    "password change", "change password", "mark read", "mark as read", "mark all read", "mark all as read",
    "add to cart", "empty cart", "löschen", "loeschen", "supprimer", "eliminar", "verwijderen",
    "удалить", "削除", "删除",
)  # fmt: skip
# Ordinary words too, so these count only where the URL names something to act on.
CHANGING = (
    "del", "like", "unlike", "vote", "upvote", "downvote", "follow", "unfollow", "subscribe", "unwatch", "flag",
    "unflag", "approve", "unapprove", "reject", "publish", "activate", "enable", "disable", "ban", "unban", "lock",
    "unlock", "cancel", "restore", "untrash", "revert", "rollback", "reset", "toggle",
)  # fmt: skip
COMMANDS = ("watch", "spam", "block", "mark patrolled")
COMMAND_PARAMETERS = ("action", "act", "do", "mode", "op", "cmd", "task", "func", "method", "route", "r")
READING_FOLDERS = (
    "doc", "docs", "documentation", "manual", "reference", "guide", "guides", "tutorial", "tutorials", "help", "faq",
    "kb", "wiki", "blog", "tag", "tags",
)  # fmt: skip


def _any_of(*phrases: str) -> str:
    return "(?:" + "|".join(phrase.replace(" ", " ?") for phrase in phrases) + ")"


_VERB = _any_of(*DESTRUCTIVE, *CHANGING)
_LOG_OUT_NAME = re.compile(rf"(?:(?:special )?user ?|(?:do|wp|account|customer|member|auth|sso) ?)?{_any_of(*LOG_OUT)}"
                           r"(?: ?(?:user|now|all|here|everywhere|action|servlet))?")  # fmt: skip
_OBJECT = (
    r"(?: (?:this|my|all|selected))?"
    r"(?: (?:account|post|page|item|comment|file|user|topic|thread|message|entry|record|permanently))?"
)
_DESTRUCTIVE_NAME = re.compile(rf"(?:move to )?{_any_of(*DESTRUCTIVE)}{_OBJECT}")
_CHANGING_NAME = re.compile(_any_of(*CHANGING) + _OBJECT)
_COMPOUND_NAME = re.compile(rf"{_any_of(*DESTRUCTIVE)} \w+|\w+ {_any_of(*DESTRUCTIVE)}")
_COMMAND = re.compile(rf"(?:^| )(?:{_VERB}|{_any_of(*COMMANDS)})(?:comment|post|user|item)?(?: |$)")
_WORD = re.compile(r"[^\W_]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_ID = re.compile(r"\d+|[0-9a-f-]{16,}")
_SCRIPT_ENDING = re.compile(r"\.(?:php\d?|aspx?|ashx|jspa?|do|action|cgi|pl|cfm|x?html?)$", re.IGNORECASE)
_LONGEST_NAME = 60


@lru_cache(maxsize=8192)
def action_of(url: str, label: str) -> Refusal | None:
    """Judge a link by its URL and its text. A label starts with "[delete] " or the like if the link has that method."""
    path, query = path_and_query(url)
    segments = [unquote(segment.partition(";")[0]) for segment in path.split("/") if segment]
    names = [_words(_SCRIPT_ENDING.sub("", segment)) for segment in segments]
    # A user's name or a count may follow in brackets: "Logout [ alice ]", "Like (3)".
    text = _words(label.partition("(")[0].partition(" [")[0])
    has_target = bool(query) or any(map(_ID.fullmatch, segments))
    is_static = not query and path.endswith((".html", ".htm"))
    is_reading = "admin" not in names and any(name in READING_FOLDERS for name in names[:-1])

    if not (is_reading and is_static) and any(map(_LOG_OUT_NAME.fullmatch, (text, *names[-2:]))):
        return LOGS_OUT
    if query and (refusal := _action_in_query(query)):
        return refusal
    if label.startswith(("[delete]", "[post]", "[put]", "[patch]")):
        return CHANGES_STATE
    if is_static or (is_reading and not has_target):
        return None
    for name in (text, *_acting_names(segments, names)):
        if _DESTRUCTIVE_NAME.fullmatch(name) or (has_target and _CHANGING_NAME.fullmatch(name)):
            return CHANGES_STATE
    # delete_photo.php?id=3, but not an article such as /remove-duplicates?page=2.
    if names and "id=" in query.lower() and _COMPOUND_NAME.fullmatch(names[-1]):
        return CHANGES_STATE
    return None


def _words(text: str) -> str:
    if len(text) > _LONGEST_NAME:
        return ""
    return " ".join(_WORD.findall(_CAMEL_HUMP.sub(" ", text).lower()))


def _acting_names(segments: list[str], names: list[str]) -> list[str]:
    """The places of a path where a verb acts: at the end, and just before an id as in /delete/7."""
    before_ids = [name for name, following in zip(names, segments[1:], strict=False) if _ID.fullmatch(following)]
    return before_ids + names[-1:]


def _action_in_query(query: str) -> Refusal | None:
    found = None
    for pair in query.replace(";", "&").split("&"):
        name, _, value = map(unquote_plus, pair.partition("="))
        name = name.lower()
        is_command = name in COMMAND_PARAMETERS
        is_set = value.lower() not in ("0", "false", "no")
        # Routes such as ?q=user/logout and ?title=Special:UserLogout, but not a search for "logout".
        is_route = is_command or name in ("page", "view") or "/" in value or ":" in value
        if (is_set and _LOG_OUT_NAME.fullmatch(_words(name))) or (is_route and _ends_in_log_out(value)):
            return LOGS_OUT
        if (
            name in TOKEN_PARAMETERS
            or (is_set and (name == "del" or _DESTRUCTIVE_NAME.fullmatch(_words(name))))
            or (is_command and _COMMAND.search(_words(value)))
            or (name == "mark" and value in ("forums", "topics", "all"))
        ):
            found = CHANGES_STATE
    return found


def _ends_in_log_out(route: str) -> bool:
    return bool(_LOG_OUT_NAME.fullmatch(_words(route.rstrip("/").replace(".", "/").rpartition("/")[2])))
