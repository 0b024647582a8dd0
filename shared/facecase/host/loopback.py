"""Tells whether a host is this machine alone. What listens beyond it must be encrypted."""

import ipaddress


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
