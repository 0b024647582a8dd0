"""A local network of two namespaces with a cable between them, and no way out. Multicast is sent nowhere else."""

import os
import subprocess
import sys
from contextlib import contextmanager

import pytest

ADDRESSES = "10.77.0.1", "10.77.0.2"


@contextmanager
def lan(ip):
    """For each of the two hosts, the words that run a command on it. `ip` is the program."""
    names = [f"facecase-{os.getpid()}-{number}" for number in range(2)]
    try:
        if any(subprocess.run([ip, "netns", "add", name], capture_output=True).returncode for name in names):
            pytest.skip("making network namespaces takes root")
        commands = [f"-n {names[0]} link add cable type veth peer name cable netns {names[1]}"]
        for name, address in zip(names, ADDRESSES, strict=True):
            steps = f"addr add {address}/24 dev cable", "link set cable up", "link set lo up"
            commands += [f"-n {name} {step}" for step in steps]
        for command in commands:
            subprocess.run([ip, *command.split()], check=True)
        yield [[ip, "netns", "exec", name] for name in names]
    finally:
        for name in names:
            subprocess.run([ip, "netns", "delete", name], capture_output=True)


@contextmanager
def camera_on(host, password, clip):
    """Runs an ONVIF camera on the second host, and yields the address that discovery should give for it."""
    command = [*host, sys.executable, "-m", "tests.support.onvif", ADDRESSES[1], password, clip]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as camera:
        try:
            yield f"onvif://{ADDRESSES[1]}:{int(camera.stdout.readline())}"
        finally:
            camera.kill()
