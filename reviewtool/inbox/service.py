"""Stores the Apprise URL of the user's notification service, and sends notifications to it.

The URL is a secret, so no part of it may appear in an error, log or page.
"""

import logging
import re
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from reviewtool.base.errors import BadInput
from reviewtool.base.user_folder import data_folder
from reviewtool.inbox import json_files
from reviewtool.store.data_folder import make
from reviewtool.store.durable import explained

if TYPE_CHECKING:
    from apprise import Apprise

_URL_CHARS = 4_000


class Service(Struct, frozen=True):
    url: str
    name: str  # the service's name in Apprise, such as "ntfy"
    failure: str | None = None  # why the latest notification failed, or None if it was delivered

    def __repr__(self) -> str:
        return f"Service({self.name})"


class Notification(Struct, frozen=True):
    title: str
    body: str
    link: str | None = None  # the URL to open when the notification is tapped


TEST = Notification(
    "reviewtool", "Notifications work. You will be told when a review waits for you."
)


def service_file() -> Path:
    return data_folder() / "notify.json"


def stored_service() -> Service | None:
    return json_files.load(service_file(), Service)


def store_service(url: str) -> Service:
    """Validates and saves an Apprise URL. Raises BadInput, and saves nothing, if it is invalid."""
    url = url.strip()
    sender = _sender(url) if len(url) <= _URL_CHARS else None
    if sender is None or len(sender) != 1:
        raise BadInput(
            "That is not one Apprise URL. It looks like ntfys://TOPIC, pover://USER@TOKEN or "
            "tgram://TOKEN/CHAT."
        )
    make()
    service = Service(url, str(sender[0].service_name))
    json_files.save(service_file(), service, durable=True)
    return service


def remove_service() -> None:
    with explained(service_file()):
        service_file().unlink(missing_ok=True)


def send(message: Notification) -> str | None:
    """Sends a notification to the configured service. Saves and returns why it failed, or None."""
    if (service := stored_service()) is None:
        return None
    failure = _deliver(service, message)
    if (failure or service.failure) and (now := stored_service()) and now.url == service.url:
        json_files.save(service_file(), replace(service, failure=failure), durable=True)
    return failure


def _deliver(service: Service, message: Notification) -> str | None:
    from apprise import NotifyFormat

    sender = _sender(service.url)
    for plugin in sender:
        # On ntfy, make a tap open the review, unless the user's URL sets its own `click` target.
        if getattr(plugin, "click", "") is None:
            vars(plugin)["click"] = message.link
    result = sender.notify(
        message.body, message.title, body_format=NotifyFormat.TEXT, log_level=logging.WARNING
    )
    if result:
        return None
    if status := re.search(r"error=(\d{3})\b", " ".join(map(str, result.logs()))):
        return f"{service.name} refused the message, with status {status[1]}."
    return f"{service.name} could not be reached, or did not take the message."


def _sender(url: str) -> "Apprise":
    from apprise import Apprise

    for name in ("apprise", "urllib3"):  # silence both loggers, which would write the secret URL
        logging.getLogger(name).propagate = False
    sender = Apprise()
    sender.add(url)
    return sender
