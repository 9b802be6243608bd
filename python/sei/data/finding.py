"""Finding the SigMF recordings that a user means: files, archives, collections and folder trees."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from ..errors import SeiError
from ..files import PathLike, as_path
from .archives import ARCHIVES, members_of
from .checksums import check_sums
from .recording import DATA, META, DataFile, Recording

COLLECTION = ".sigmf-collection"
MAX_META_BYTES = 1 << 29
Sources = PathLike | Iterable[PathLike]


def find_recordings(sources: Sources, channel: int | None = None) -> list[Recording]:
    """The recordings named, and those anywhere under the folders named, each once, with their checksums verified.

    `channel` chooses among interleaved channels, and counts from 0.
    """
    try:
        paths: dict[Path, Path] = {}
        for source in each_path(sources):
            for path in _expand(source):
                paths.setdefault(path.resolve(), path)
        found = [recording for path in paths.values() if path.suffix != DATA for recording in _open(path, channel)]
        described = {recording.data_path for recording in found}
        if strays := [path for path in paths.values() if path.suffix == DATA and path not in described]:
            raise SeiError(f"{strays[0]} has no {META} file; restore that, or move the data out of the folder")
        check_sums(found)
    except OSError as error:
        raise SeiError(f"{error.filename}: {error.strerror}" if error.filename else str(error)) from None
    if not found:
        raise SeiError("no recording is named, or the archive or collection holds none")
    return found


def each_path(sources: Sources) -> list[Path]:
    several = isinstance(sources, Iterable) and not isinstance(sources, str)
    return [as_path("a recording", source) for source in (sources if several else [sources])]  # type: ignore[union-attr]


def natural_key(text: str) -> list[str | int]:
    """Sorts T2 ahead of T10."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"([0-9]+)", text))]


def meta_path(path: Path) -> Path:
    """A recording's metadata file, from either of its files or their common name."""
    return path.with_suffix(META) if path.suffix in (META, DATA) else Path(f"{path}{META}")


def files_under(top: Path) -> list[Path]:
    """Links are followed once. Hidden names are scratch, or the resource forks that macOS leaves beside a copy."""
    seen, found = set(), []
    for folder, folders, files in os.walk(top, onerror=_refuse, followlinks=True):
        seen.add(Path(folder).resolve())
        folders[:] = [name for name in sorted(folders) if name[0] != "." and Path(folder, name).resolve() not in seen]
        found += [Path(folder, name) for name in files if name[0] != "."]
    return sorted(found, key=lambda path: natural_key(str(path)))


def _refuse(error: OSError) -> None:
    """A folder that cannot be listed may hold an emitter. Every disk has a lost+found that only root can list."""
    if Path(error.filename).name != "lost+found":
        raise error


def read_metadata(name: Path, place: DataFile | None = None) -> bytes:
    """The file `name`, or its `place` in an archive."""
    path, start, size = place or (name, 0, name.stat().st_size)
    if size > MAX_META_BYTES:
        raise SeiError(f"{name}: the metadata is larger than {MAX_META_BYTES >> 20} MiB")
    with path.open("rb") as file:
        file.seek(start)
        return file.read(size)


def _expand(source: Path) -> list[Path]:
    if source.is_dir():
        files = files_under(source)
        if found := [path for path in files if path.name.endswith((META, *ARCHIVES))]:
            alone = {path for path in files if path.suffix == DATA} - {
                p.with_suffix(DATA) for p in found if p.suffix == META
            }
            return found + [path for path in sorted(alone) if path.stat().st_size]
        raise SeiError(f"{source} holds no SigMF recording (no {META} file); `sei import` converts other formats")
    meta = meta_path(source)
    for path in (meta, source, *(Path(f"{source}{suffix}") for suffix in (*ARCHIVES, COLLECTION))):
        if path.name.endswith((META, COLLECTION, *ARCHIVES)) and path.is_file():
            return _in_collection(path) if path.suffix == COLLECTION else [path]
    if source.exists():
        raise SeiError(f"{source} is not a SigMF recording: there is no {meta.name}; `sei import` converts it")
    raise SeiError(f"{source}: no such recording or folder")


def _in_collection(collection: Path) -> list[Path]:
    text = read_metadata(collection)
    try:
        streams = json.loads(text)["collection"]["core:streams"]
        # SigMF 1.0 wrote each stream as a pair.
        pairs = [(item["name"], item.get("hash")) if isinstance(item, dict) else item for item in streams]
        named = [(PurePosixPath(name), str(digest or "").lower()) for name, digest in pairs]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise SeiError(f"{collection}: not a valid SigMF collection: it needs core:streams, each with a name") from None
    paths = []
    for name, digest in named:
        if name.is_absolute() or ".." in name.parts:
            raise SeiError(f"{collection}: its path {str(name)!r} leaves its folder")
        if not (path := meta_path(collection.parent / name)).is_file():
            raise SeiError(f"{collection}: its recording {str(name)!r} is missing")
        if digest and digest != hashlib.sha512(read_metadata(path)).hexdigest():
            raise SeiError(f"{collection}: the checksum of {path.name} does not match; that file has changed")
        paths.append(path)
    return paths


def _open(path: Path, channel: int | None) -> Iterator[Recording]:
    folder = Path(os.path.normpath(path.absolute().parent))
    if path.suffix == META:

        def beside(name: str) -> DataFile:
            if not (data := path.with_name(name)).is_file():
                raise SeiError(f"its data file {name!r} is missing")
            return data, 0, data.stat().st_size

        yield Recording.parse(path, read_metadata(path), beside, folder, channel)
        return
    members = members_of(path, MAX_META_BYTES)
    names = [name for name in members if name.suffix == META and name.name[0] != "."]
    # An archive of a folder tree keeps its sessions. A folder named after its recording is only SigMF's wrapping.
    homes = {name: name.parent.parent if name.parent.name == name.stem else name.parent for name in names}
    tree = len(set(homes.values())) > 1
    for name in sorted(names, key=lambda name: natural_key(str(name))):

        def inside(data: str, within: PurePosixPath = name.parent) -> DataFile:
            if within / data not in members:
                raise SeiError(f"its data file {data!r} is not in the archive")
            return members[within / data]

        home = path / homes[name] if tree and homes[name].name else folder
        yield Recording.parse(path / name, read_metadata(path / name, members[name]), inside, home, channel)
