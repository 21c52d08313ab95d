"""What a process and its descendants use, as Linux reports it."""

import os
import re
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

_MAPPING = re.compile(
    r"^[0-9a-f]+-\S+ \S+ \S+ (\S+ \d+).*?^Rss: +(\d+).*?^Anonymous: +(\d+)", re.M | re.S
)


def resident_bytes(pid):
    """What they share, such as the C library or pages from before a fork, counts once."""
    private, mapped = 0, Counter()
    for member in family(pid):
        own = Counter()
        with suppress(OSError, TypeError):  # it has ended
            totals = Path(f"/proc/{member}/smaps_rollup").read_text()
            private += int(re.search(r"Pss_Anon: +(\d+)", totals)[1])
            for name, resident, anonymous in _MAPPING.findall(
                Path(f"/proc/{member}/smaps").read_text()
            ):
                own[name] += int(resident) - int(anonymous)
        mapped |= own
    return (private + mapped.total()) * 1024


def idle_share(pid, wait, seconds):
    """The share of a core that it uses during `wait(seconds)`."""
    start, used = time.monotonic(), processor_seconds(pid)
    wait(seconds)
    return (processor_seconds(pid) - used) / (time.monotonic() - start)


def processor_seconds(pid):
    """With descendants that have ended since."""
    members = family(pid)
    ended = sum(int(fields[13]) + int(fields[14]) for fields in members.values())
    return ended / os.sysconf("SC_CLK_TCK") + sum(map(_own_seconds, members))


def once_idle(pid):
    """The processor time that it has used by then."""
    before, used = -1, processor_seconds(pid)
    while used - before > 0.01:
        time.sleep(0.5)
        before, used = used, processor_seconds(pid)
    return used


def _own_seconds(pid):
    # The id that clock_getcpuclockid gives. /proc counts only in hundredths of a second.
    with suppress(OSError):
        return time.clock_gettime((~pid << 3) | 2)
    return 0


def family(pid):
    """The fields of /proc/PID/stat that follow the name, by process."""
    everyone = {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            everyone[int(path.parent.name)] = path.read_text().rpartition(")")[2].split()
    found = [pid]
    for member in found:
        found += [child for child, fields in everyone.items() if int(fields[1]) == member]
    return {member: everyone[member] for member in found if member in everyone}
