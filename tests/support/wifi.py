"""A laptop and a phone on a network of their own, made of two Linux network namespaces."""

import os
import subprocess
import sys
from contextlib import contextmanager

LAPTOP, PHONE = "192.168.77.1", "192.168.77.2"
_MARK = "REVIEWTOOL_TEST_IS_PHONE"


def become_phone():
    """Starts this program again in a namespace that has no network."""
    if _MARK not in os.environ:
        os.environ[_MARK] = "1"
        os.execvp("unshare", ["unshare", "--map-root-user", "--net", *sys.orig_argv])


@contextmanager
def laptop():
    """Yields a function that runs a command on the laptop, and returns its output."""
    assert _MARK in os.environ, "this would change the machine's own network"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["unshare", "--net", "sh", "-c", "echo; cat"], **pipes) as holder:
        holder.stdout.readline()

        def run(*command):
            return subprocess.check_output([*run.entering, *command], text=True)

        run.entering = ["nsenter", f"--net=/proc/{holder.pid}/ns/net"]  # for one that keeps running

        link = f"ip link add name wlan0 type veth peer name wlan0 netns {holder.pid}"
        join = "ip link set lo up; ip link set wlan0 up; ip address add {}/24 dev wlan0"
        subprocess.run(["sh", "-ec", f"{link}; {join.format(PHONE)}"], check=True)
        run("sh", "-ec", join.format(LAPTOP))
        yield run
