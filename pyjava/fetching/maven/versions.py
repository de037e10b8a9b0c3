"""Version ranges, such as `[1.2,2)` and `(,1.0],[1.2,)`, in Maven's order of versions."""

import re

from jgo.maven import MavenVersion, parse_version_range

_INTERVAL = re.compile(r"[\[(]\s*[^\[\]()\s][^\[\]()]*[\])]")
_RANGE = re.compile(rf"{_INTERVAL.pattern}(\s*,\s*{_INTERVAL.pattern})*")


def as_range_if_floating(version: str) -> str:
    return "[0,)" if version in ("RELEASE", "LATEST") else version


def is_range(version: str) -> bool:
    return _RANGE.fullmatch(version) is not None


def contains(version_range: str, version: str) -> bool:
    return any(_lies_in(interval, MavenVersion(version)) for interval in _INTERVAL.findall(version_range))


def _lies_in(interval: str, version: MavenVersion) -> bool:
    lower, upper, includes_lower, includes_upper = parse_version_range(interval)
    above = not lower or version > MavenVersion(lower) or (includes_lower and version == MavenVersion(lower))
    below = not upper or version < MavenVersion(upper) or (includes_upper and version == MavenVersion(upper))
    return above and below
