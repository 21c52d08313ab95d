import logging
import stat
import sys

from reviewtool.server.log_file import LOG_BYTES, log_handler
from reviewtool.server.token import ensure_token


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


def write(handler, *entries):
    for entry in entries:
        handler.handle(logging.makeLogRecord(entry))
    handler.close()


def test_the_token_is_kept_and_made_private_again(tmp_path):
    token = ensure_token(tmp_path)
    assert mode_of(tmp_path / "token") == 0o600
    (tmp_path / "token").chmod(0o644)
    assert ensure_token(tmp_path) == token
    assert mode_of(tmp_path / "token") == 0o600


def test_an_emptied_token_is_replaced_and_does_not_let_everyone_in(tmp_path):
    (tmp_path / "token").write_text("")
    assert len(ensure_token(tmp_path)) == 40


def test_the_log_holds_no_token_and_no_control_character(tmp_path):
    handler = log_handler(tmp_path)
    token = ensure_token(tmp_path)
    try:
        raise ValueError(f"Bearer {token}")
    except ValueError:
        write(handler, {"msg": "GET /?token=another\x1b[2J \x1b", "exc_info": sys.exc_info()})
    text = (tmp_path / "server.log").read_text()
    assert "ValueError: Bearer [hidden]" in text
    assert not any(part in text for part in (token, "another", "\x1b"))


def test_the_token_stays_hidden_once_the_folder_has_moved(tmp_path):
    (folder := tmp_path / "review").mkdir()
    handler, token = log_handler(folder), ensure_token(folder)
    handler.handle(logging.makeLogRecord({"msg": "Serving"}))
    moved = folder.rename(tmp_path / "moved")
    write(handler, {"msg": f"Bearer {token}"})
    assert (moved / "server.log").read_text().endswith("Bearer [hidden]\n")


def test_the_log_is_bounded_and_private(tmp_path):
    write(log_handler(tmp_path), *({"msg": f"entry {n} " + "x" * 30_000} for n in range(80)))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["server.log", "server.log.1"]
    for path in tmp_path.iterdir():
        assert path.stat().st_size <= LOG_BYTES
        assert mode_of(path) == 0o600
    assert "entry 79 " in (tmp_path / "server.log").read_text()
