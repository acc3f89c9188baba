"""The addresses at which a phone may reach this computer."""

import ipaddress
import re
import socket

import ifaddr

from referee.errors import PageError

_TUNNEL_NAME = re.compile(r"^(u?tun|tap|wg|ppp|ipsec|zt)\d*|vpn|wireguard|wintun|tailscale|zerotier|nordlynx", re.I)
_VIRTUAL_NAME = re.compile(r"^(br-|bridge|veth|virbr)|docker|vbox|virtual|vmnet|vmware|wsl", re.I)
_ROUTE_LOOKUP_TARGET = ("192.0.2.1", 9)
"""Reserved for documentation, so only the default route matches it."""


def get_default_route_address() -> str | None:
    """Connecting a UDP socket selects a route, and sends no packet."""
    try:
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
            probe.connect(_ROUTE_LOOKUP_TARGET)
            return str(probe.getsockname()[0])
    except OSError:
        return None


def list_network_addresses() -> list[str]:
    """Return the private IPv4 addresses, the default route's first unless it belongs to a VPN."""
    adapter_names = {
        ip.ip: adapter.nice_name
        for adapter in ifaddr.get_adapters()
        for ip in adapter.ips
        if isinstance(ip.ip, str)
        and (address := ipaddress.ip_address(ip.ip)).is_private
        and not (address.is_loopback or address.is_link_local or address.is_unspecified)
    }
    default_address = get_default_route_address() if len(adapter_names) > 1 else None
    return sorted(
        adapter_names,
        key=lambda address: (
            bool(_TUNNEL_NAME.search(adapter_names[address])),
            address != default_address,
            bool(_VIRTUAL_NAME.search(adapter_names[address])),
            not address.startswith("192.168."),
        ),
    )


def require_network_addresses() -> list[str]:
    if not (addresses := list_network_addresses()):
        raise PageError("This computer is not on a home network. Join the same Wi-Fi as the phone.")
    return addresses
