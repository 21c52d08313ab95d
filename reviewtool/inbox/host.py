"""The interface through which the inbox calls the server that hosts it."""

from collections.abc import Callable
from typing import Protocol, TypeVar, TypeVarTuple

from msgspec import Struct

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


class Browser(Struct, frozen=True):
    """A browser that was given lasting access to the server. The times are Unix timestamps."""

    id: str
    name: str
    paired_at: float
    seen_at: float


class Host(Protocol):
    """What the inbox needs from the server. Each `key` is a review's globally unique id."""

    def open_keys(self) -> set[str]: ...

    def is_on_screen(self, key: str) -> bool:
        """Whether a visible tab shows the review, and someone has used that tab lately."""

    def heard_at(self, key: str) -> float:
        """The Unix time of the last request from a browser that is actively showing the review."""

    async def close(self, key: str) -> None:
        """Closes the review on the server, so that it can be deleted."""

    async def run_in_child(self, function: Callable[[*Arguments], T], *args: *Arguments) -> T:
        """Runs a module-level function in a child process. Raises ReviewError if it fails."""

    def browsers(self) -> list[Browser]: ...

    def unpair(self, id: str) -> None: ...

    def pairing_link(self) -> str | None:
        """Returns a one-time sign-in link for another device, or None if serving only locally."""

    def public_origin(self) -> str:
        """Returns the origin at which a phone reaches the server, with no access token in it."""
