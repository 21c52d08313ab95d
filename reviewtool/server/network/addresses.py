"""Chooses the address at which a phone can reach this machine."""

from collections.abc import Mapping, Sequence
from ipaddress import IPv4Network, IPv6Network, ip_network

from reviewtool.base.errors import ReviewError
from reviewtool.server.network.hosts import as_address

Interfaces = Mapping[str, Sequence[str]]

_TAILNET = ip_network("100.64.0.0/10")
_TAILNET_V6 = ip_network("fd7a:115c:a1e0::/48")
_TUNNELS = ("tailscale", "utun")
# The private ranges, best first. Home networks mostly use the first, and containers the last.
_PRIVATE = [ip_network(each) for each in ("192.168.0.0/16", "10.0.0.0/8", "172.16.0.0/12")]
_PHYSICAL = ("wl", "en", "eth")
_INSIDE_THIS_MACHINE = (
    *("lo", "docker", "br-", "bridge", "veth", "virbr", "vmnet", "vboxnet", "vmenet"),
    *("podman", "cni", "flannel", "cali", "lxc", "lxd", "incus"),
)


def interfaces() -> Interfaces:
    import ifaddr

    return {
        adapter.nice_name: [ip.ip if isinstance(ip.ip, str) else ip.ip[0] for ip in adapter.ips]
        for adapter in ifaddr.get_adapters()
    }


def tailnet_addresses(found: Interfaces) -> list[str]:
    """Lists this machine's Tailscale addresses, IPv4 first.

    Mobile carriers use the same IPv4 range, so only addresses on a tunnel interface count.
    """
    tunnels = [
        addresses
        for name, addresses in found.items()
        if name.lower().startswith(_TUNNELS) or any(_within(a, _TAILNET_V6) for a in addresses)
    ]
    return [
        address
        for network in (_TAILNET, _TAILNET_V6)
        for addresses in tunnels
        for address in addresses
        if _within(address, network)
    ]


def phone_address(found: Interfaces) -> str:
    """Returns the Tailscale address, or else the best private one. Raises if there is neither."""
    if tailnet := tailnet_addresses(found):
        return tailnet[0]
    ranked = [
        (not name.lower().startswith(_PHYSICAL), rank, address)
        for name, addresses in found.items()
        if not name.lower().startswith(_INSIDE_THIS_MACHINE)
        for address in addresses
        for rank, network in enumerate(_PRIVATE)
        if _within(address, network)
    ]
    if not ranked:
        raise ReviewError(
            "--phone found no tailnet or private network address, and never picks a public one. "
            "Join Tailscale or the phone's Wi-Fi, forward the port over SSH, or name an address "
            "with --host."
        )
    return min(ranked)[2]


def _within(text: str, network: IPv4Network | IPv6Network) -> bool:
    address = as_address(text)
    return address is not None and address in network
