"""An application, the release of a library that it was compiled against, and an older release."""

from support.fixtures import classes_of
from support.jars import entries_of, write_jar

CONFLICT = entries_of(classes_of("explain/Conflict"))
APPLICATION = {name: data for name, data in CONFLICT.items() if name.startswith("Conflict")}
NEW = {name: data for name, data in CONFLICT.items() if name.startswith("libnew")}
OLD = {
    name.replace("libold", "libnew"): data.replace(b"libold", b"libnew")
    for name, data in CONFLICT.items()
    if name.startswith("libold")
}


def write_conflicting_jars(folder):
    for name, entries in (("app.jar", APPLICATION), ("old.jar", OLD), ("new.jar", NEW)):
        write_jar(folder / name, entries)
