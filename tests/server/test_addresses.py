import pytest

from reviewtool.base.errors import ReviewError
from reviewtool.server.network.addresses import phone_address

LOOPBACK = {"lo": ["127.0.0.1", "::1"]}


@pytest.mark.parametrize(
    ("interfaces", "chosen"),
    [
        ({"wlan0": ["192.168.1.5"], "tailscale0": ["fe80::1", "100.70.1.2"]}, "100.70.1.2"),
        ({"en0": ["192.168.1.5"], "utun4": ["100.70.1.2"]}, "100.70.1.2"),
        ({"renamed": ["fd7a:115c:a1e0::9", "100.70.1.2"]}, "100.70.1.2"),
        ({"tailscale0": ["fd7a:115c:a1e0::9"], "eth0": ["10.0.0.4"]}, "fd7a:115c:a1e0::9"),
        ({"wwan0": ["100.70.1.2"], "wlan0": ["192.168.1.5"]}, "192.168.1.5"),
        ({"eth0": ["203.0.113.9", "172.20.0.4"]}, "172.20.0.4"),
        (
            {"docker0": ["172.17.0.1"], "virbr0": ["192.168.122.1"], "eth0": ["10.0.0.4"]},
            "10.0.0.4",
        ),
        ({"tun0": ["192.168.200.2"], "wlp3s0": ["10.0.0.4"]}, "10.0.0.4"),
        ({"br0": ["192.168.1.5"]}, "192.168.1.5"),
    ],
)
def test_a_phone_gets_the_tailnet_or_else_the_private_network(interfaces, chosen):
    assert phone_address(LOOPBACK | interfaces) == chosen


@pytest.mark.parametrize(
    "interfaces",
    [
        {},
        {"eth0": ["203.0.113.9", "2001:db8::1"]},
        {"eth0": ["172.32.0.1"], "tailscale0": ["100.128.0.1"]},
        {"eth0": ["100.70.1.2"]},
        {"eth0": ["169.254.3.4", "fe80::1"]},
        {"eth0": ["203.0.113.9"], "docker0": ["172.17.0.1"], "br-5f1c": ["172.18.0.1"]},
    ],
)
def test_a_public_or_unreachable_address_is_never_picked(interfaces):
    with pytest.raises(ReviewError, match="never picks a public one"):
        phone_address(LOOPBACK | interfaces)
