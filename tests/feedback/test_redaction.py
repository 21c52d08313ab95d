from pathlib import Path

import pytest

import reviewtool
from reviewtool.feedback.redaction import Redactor
from tests.support.growth import in_linear_time

SECRET = "w0rd" + "-made-up"


def redacted(text, how="content"):
    return getattr(Redactor([], [text]), how)(text)


@pytest.mark.parametrize(
    "label",
    [
        "password={}",
        'apiKey: "{}"',
        "export STRIPE_KEY='{}'",
        "SECRET_KEY_BASE = {}",
        'token: str = "{}"',
        '{{"client_secret": "{}"}}',
        r"{{\"token\":\"{}\"}}",
        "tool --db-password {} go",
        "my password is {}.",
        "/?token={}&x=1",
        "redis://:{}@cache",
        "authorization: Basic {}",
        'SECRET_KEY = b"{}"',
        'config["password"] = "{}"',
        'os.getenv("API_KEY", "{}")',
        'if password == "{}":',
        'password: SecretStr | None = "{}"',
        "Server=db;Pwd={};",
        "<password>{}</password>",
        "curl -s -u al:{} host",
    ],
)
def test_a_secret_found_once_goes_everywhere(label):
    text = f"({SECRET}) and {label.format(SECRET)}"
    assert redacted(text) == text.replace(SECRET, "[redacted]")


@pytest.mark.parametrize(
    ("label", "secret"),
    [
        ("POSTGRES_PASSWORD={}", "mysecretpassword"),
        ("run with password={}", "topsecret"),
        ("password: {}", "MySecretPassword"),
        ('password = "{}"', "my_secret"),
        ("postgres://al:{}@db", "supersecret"),
        ("postgres://al:{}@db", "p@ss-made-up"),
        ('password = "{}"', "it's-made-up"),
        ("SECRET_KEY = '{}'", r'ma\de"up'),
        ("export DB_PASSWORD={}", "a&b(9,made-up"),
    ],
)
def test_a_secret_goes_whole_whatever_it_holds(label, secret):
    text = f"{label.format(secret)}\nand {secret} again"
    assert redacted(text) == text.replace(secret, "[redacted]")


def test_a_common_word_goes_only_where_it_is_the_secret():
    assert redacted('password = "password"') == 'password = "[redacted]"'


@pytest.mark.parametrize(
    "text",
    [
        "login(password=password, token=self.token)",
        "token = make_one(user)",
        "secret: None",
        "connect(password=dbPassword, token=tokens_left)",
        "if token == expected:",
        'fields = ["password", "username"]',
        "input_tokens: 123456",
        "the password is wrong",
        "task-list-item-checkbox-for-step-1",
        "Mail me@example.com about https://example.com/a and /etc/hosts",
    ],
)
def test_ordinary_content_is_left_alone(text):
    assert redacted(text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("in /home/al.", "in ~."),
        ("'/home/al/a.py', file:///home/al/b", "'~/a.py', file://~/b"),
        ("/home/alice /home/al.old /home/al-2 /mnt/home/al", None),
    ],
)
def test_home_is_replaced_only_at_path_boundaries(monkeypatch, text, expected):
    monkeypatch.setenv("HOME", "/home/al")
    assert redacted(text) == (expected or text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Could not read /srv/Acme Corp/shop/a.py: gone", "Could not read [path]: gone"),
        ('File "/opt/my app.py", line 3', 'File "[path]", line 3'),
        (r"in C:\Users\al\shop now", "in [path] now"),
        ("Ask al@example.com at https://llm.example.com/v1?a=b.", "Ask [email] at [url]."),
        (f'File "{Path(reviewtool.__file__)}"', 'File "reviewtool/__init__.py"'),
        ("POST /ui/answer failed for src/a.py and/or 1/2", None),
    ],
)
def test_diagnostics_also_lose_paths_addresses_and_urls(text, expected):
    assert redacted(text, "diagnostic") == (expected or text)


def test_diagnostics_name_neither_the_repository_nor_a_folder_under_home(monkeypatch):
    monkeypatch.setenv("HOME", "/home/al")
    redactor = Redactor([], [], Path("/srv/Acme Corp"))
    text = "git failed in /srv/Acme Corp: see /srv/Acme Corp/a.py, /home/al/b/c, '/home/al/d e'"
    assert redactor.diagnostic(text) == (
        "git failed in [repository]: see [repository]/a.py, ~/[path], '~/[path]'"
    )


@pytest.mark.parametrize(
    "unit", ["a", "a.", "/a ", "sk-", "token", "token= ", '"/', "--", "://", "curl ", "://:a@"]
)
@pytest.mark.slow
def test_repetitive_text_takes_no_undue_time(unit):
    in_linear_time(lambda count: redacted(unit * count, "diagnostic"), 50_000 // len(unit))
