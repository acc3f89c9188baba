from types import SimpleNamespace

import pytest

from referee.errors import PageError
from referee.web import network


def set_adapters(monkeypatch, addresses_by_name, default_address):
    adapters = [
        SimpleNamespace(nice_name=name, ips=[SimpleNamespace(ip=("fe80::1", 0, 1)), SimpleNamespace(ip=address)])
        for name, address in addresses_by_name.items()
    ]
    monkeypatch.setattr(network.ifaddr, "get_adapters", lambda: adapters)
    monkeypatch.setattr(network, "get_default_route_address", lambda: default_address)


@pytest.mark.parametrize(
    "other_name, other_address, default_address",
    [
        ("VirtualBox Host-Only Ethernet Adapter", "192.168.56.1", "10.0.0.7"),
        ("Ethernet 2", "192.168.9.1", "10.0.0.7"),
        ("Hyper-V Virtual Ethernet Adapter", "192.168.80.1", None),
        ("utun3", "10.8.0.2", "10.8.0.2"),
        ("WireGuard Tunnel", "192.168.4.2", "192.168.4.2"),
    ],
)
def test_wifi_address_precedes_vpn_and_virtual_ones(monkeypatch, other_name, other_address, default_address):
    set_adapters(monkeypatch, {other_name: other_address, "Wi-Fi": "10.0.0.7"}, default_address)
    assert network.list_network_addresses() == ["10.0.0.7", other_address]


def test_loopback_link_local_and_public_addresses_are_never_offered(monkeypatch):
    set_adapters(monkeypatch, {"lo": "127.0.0.1", "en1": "169.254.3.4", "en0": "93.184.216.34"}, "93.184.216.34")
    with pytest.raises(PageError, match="not on a home network"):
        network.require_network_addresses()
