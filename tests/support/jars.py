"""Jars made without a JDK."""

import zipfile


def entries_of(classes, prefix=""):
    files = sorted(path for path in classes.rglob("*") if path.is_file())
    return {f"{prefix}{path.relative_to(classes)}": path.read_bytes() for path in files}


def write_jar(path, entries, manifest=None):
    """`manifest` (text or bytes) is stored exactly as given."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as jar:
        if manifest is not None:
            jar.writestr("META-INF/MANIFEST.MF", manifest)
        for name, data in entries.items():
            jar.writestr(name, data)
    return path
