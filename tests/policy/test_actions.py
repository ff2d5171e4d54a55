import pytest

from mirrorbot.policy.actions import CHANGES_STATE, LOGS_OUT, action_of

SITE = "https://example.org"


def cases(table):
    """A path a line, with any link text after a space."""
    return [line.strip().partition(" ")[::2] for line in table.strip().splitlines()]


LOG_OUTS = """
    /admin/logout/
    /logout.html
    /blog/logout
    /users/sign_out
    /Account/LogOff
    /user/logout?token=abc
    /logout.do;jsessionid=1
    /logout/5f3a
    /wp-login.php?action=logout&_wpnonce=1
    /w/index.php?title=Special:UserLogout&returnto=A
    /wiki/Special:UserLogout
    /ucp.php?mode=logout
    /login/logout.php?sesskey=x
    /?q=user/logout
    /index.php?option=com_users&task=user.logout
    /index.php?logout
    /konto/abmelden
    /d%C3%A9connexion
    /bye Log out
    /bye.html Sign Out »
    /bye Logout [ alice ]
    /bye Log out (alice)
    /bye Se déconnecter
    /bye Выйти
    /bye ログアウト
"""
CHANGES = """
    /admin/auth/user/1/delete/
    /admin/blog/post/first/delete/
    /admin/password_change/
    /wp-admin/post.php?post=1&action=trash
    /wp-admin/plugins.php?plugin=a&_wpnonce=1
    /w/index.php?title=A&action=watch
    /w/index.php?title=A&action=rollback
    /posting.php?mode=delete&p=1
    /index.php?hash=1&mark=forums
    /course/mod.php?sesskey=x&hide=1
    /node/7/delete
    /delete/7
    /blog/7/delete
    /posts/7/like
    /vote?id=7&how=up
    /delete_photo.php?id=3
    /deleteUser.do?userId=3
    /list.php?delete=3
    /shop/?add-to-cart=3
    /posts/7 [delete] Bin
    /posts/7/star [post] Star
    /x?id=7 Delete
    /x/7 Like (3)
    /x Delete my account
    /x?id=7 Löschen
"""
ORDINARY = """
    /blog/how-to-delete-a-branch How to delete a branch
    /blog/how-to-log-out-of-anything Log out of anything in three steps
    /blog/remove-duplicates?page=2 Remove duplicates
    /docs/api/delete.html DELETE
    /docs/auth/logout.html logout()
    /docs/commands/delete/ delete
    /sql-delete.html DELETE
    /wiki/Trash Trash
    /help/delete-account Delete account
    /questions/12/delete-branch
    /search?q=logout
    /search?q=delete
    /watch?v=1
    /like Like
    /subscribe Subscribe
    /list?deleted=1&logout=0
    /admin/auth/user/1/change/ alice
    /admin/auth/user/1/history/ History
    /w/index.php?title=A&action=history
    /catalogo/outlet Logo outlet
    /download?token=abc
    /
"""


@pytest.mark.parametrize(("path", "label"), cases(LOG_OUTS))
def test_log_out(path, label):
    assert action_of(SITE + path, label) == LOGS_OUT


@pytest.mark.parametrize(("path", "label"), cases(CHANGES))
def test_change(path, label):
    assert action_of(SITE + path, label) == CHANGES_STATE


@pytest.mark.parametrize(("path", "label"), cases(ORDINARY))
def test_ordinary_link(path, label):
    assert action_of(SITE + path, label) is None
