"""The output folder: results are made aside, then take the place of earlier ones and of nothing else."""

import hashlib
import json
import os
import re
import shutil
import signal
import socket
import tempfile
from collections.abc import Collection, Container, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from fnmatch import fnmatchcase
from itertools import count
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import psutil

from mixlab.errors import InputError

_COMPUTER = hashlib.sha256(socket.gethostname().encode()).hexdigest()[:4]


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else ""


def from_full_search(name: str) -> bool:
    """Whether this file of an output folder is one that only ``--full`` writes."""
    return fnmatchcase(name, "figures/silica_fume/*_full*")


def files_under(folder: Path) -> dict[str, Path]:
    """Every file in the folder, by its relative name."""
    return {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*")) if path.is_file()}


class _Written(NamedTuple):
    maker: str  # a command or a notebook
    digest: str


class OutputFolder:
    """A folder that may also hold the user's files, among them the ``inputs`` of this run.

    ``.mixlab/written.json`` records each file that a run wrote, as ``name: [maker, SHA-256]``. Only a file that still
    matches its record is ever replaced or removed.
    """

    def __init__(self, path: Path, inputs: Iterable[Path] = ()) -> None:
        self.path = path
        self.private = path.absolute() / ".mixlab"
        self.notes: list[str] = []
        self._inputs = {file.resolve() for file in inputs}
        self._record = self.private / "written.json"

    def _written(self) -> dict[str, _Written] | None:
        """The record of the files that are still there, or None if it is damaged."""
        try:
            record = json.loads(self._record.read_bytes()) if self._record.exists() else {}
            return {name: _Written(*entry) for name, entry in record.items() if (self.path / name).is_file()}
        except AttributeError, TypeError, ValueError:
            return None

    def earlier(self) -> dict[str, Path]:
        """The files that earlier runs wrote."""
        return {name: self.path / name for name in self._written() or {}}

    def holds(self, name: str, file: Path) -> bool:
        """Whether the folder has this very file under this name."""
        return _digest(self.path / name) == _digest(file)

    def check(self, names: Collection[str], makers: Container[str]) -> None:
        """Refuse, before the work is done, if these makers could not publish files of these names."""
        written = self._written()
        self._refuse_users_files(names, names if written is None else written)
        self._refuse_open_files([*names, *(name for name, entry in (written or {}).items() if entry.maker in makers)])

    def _refuse_users_files(self, names: Iterable[str], written: Container[str]) -> None:
        for name in names:
            path = self.path / name
            if self._is_input(name):
                raise InputError(f'The results would replace the input file "{path}". Choose another --out.')
            in_the_way = [parent for parent in path.parents if parent.is_file()]
            if name not in written and (path.exists() or path.is_symlink()):
                in_the_way.append(path)
            if in_the_way:
                raise InputError(
                    f'The results would replace "{in_the_way[0]}", which no earlier run here wrote. '
                    "Move it, or choose another --out."
                )

    def _refuse_open_files(self, names: Iterable[str]) -> None:
        for path in (self.path / name for name in names if not self._is_input(name)):
            try:
                path.rename(path)  # changes nothing, but Windows refuses it while Excel or Word has the file
            except FileNotFoundError:
                pass
            except PermissionError:
                raise InputError(
                    f'"{path}" is open in another program, or protected. Close it and run the command again.'
                ) from None

    def _is_input(self, name: str) -> bool:
        return (self.path / name).resolve() in self._inputs

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """An empty folder to work in. It is removed afterwards, and so are the folders made only to hold it."""
        made = [folder for folder in (self.private, *self.private.parents) if not folder.exists()]
        try:
            try:
                self.private.mkdir(parents=True, exist_ok=True)
                owner = f"run-{_COMPUTER}-{os.getpid()}-"
                scratch = tempfile.TemporaryDirectory(prefix=owner, dir=self.private, ignore_cleanup_errors=True)
            except OSError as error:
                raise InputError(f'Cannot write to the folder "{self.path}": {error.strerror}.') from None
            for folder in filter(_is_abandoned, self.private.glob("run-*")):
                shutil.rmtree(folder, ignore_errors=True)
            with scratch:
                yield Path(scratch.name)
        finally:
            for folder in made:
                with suppress(OSError):
                    folder.rmdir()

    def publish(self, results: Mapping[str, Mapping[str, Path]], scratch: Path, outdated: Container[str] = ()) -> None:
        """Move in each maker's files, ``{maker: {name: staged file}}``, and remove its earlier ones: all or nothing.

        A file that the user has changed, or that another command made, is renamed when its name is needed. The files
        of `outdated` makers move to a folder of their own.
        """
        staged = {name: file for files in results.values() for name, file in files.items()}
        new = {name: _Written(maker, _digest(staged[name])) for maker, files in results.items() for name in files}
        written = self._written_or_adopted(new)
        self._refuse_users_files(new, written)
        retired = [name for name, entry in written.items() if entry.maker in outdated and not self._is_input(name)]
        stale = [name for name, entry in written.items() if entry.maker in results]
        if not any(map(from_full_search, new)):  # those files take long to make, so they go only when new ones come
            stale = [name for name in stale if not from_full_search(name)]
        self._refuse_open_files([*retired, *stale, *new])

        moves = self._retire(retired)
        record = {name: entry for name, entry in written.items() if name not in {*retired, *stale, *new}} | new
        for name, entry in written.items():
            if name in retired or name not in {*stale, *new}:
                continue
            untouched = not self._is_input(name) and _digest(self.path / name) == entry.digest
            if name in stale and untouched:
                moves.append((self.path / name, scratch / f"replaced-{len(moves)}"))
            elif name in new:
                kept = self._free_name(name, f".{entry.maker}" if untouched else ".kept")
                moves.append((self.path / name, self.path / kept))
                if untouched:
                    record[kept] = entry
                if not untouched or name.endswith(".html"):
                    self.notes.append(f"The earlier {name} is now {kept}.")
        moves += [(file, self.path / name) for name, file in staged.items()]

        (scratch / "written.json").write_text(json.dumps(record, indent=1, sort_keys=True), encoding="utf-8")
        if self._record.exists():
            moves.append((self._record, scratch / "replaced-record"))
        _move_all([*moves, (scratch / "written.json", self._record)])

    def _written_or_adopted(self, new: Mapping[str, _Written]) -> dict[str, _Written]:
        """The record, and the files that a run may have written without one: under plain papermill, or if it is lost.

        Such a file is taken for an earlier copy of the new one, so it is kept unless the two are the same.
        """
        written = self._written()
        adopted = {
            name: entry
            for name, entry in new.items()
            if (written is None or name.startswith(f"figures/{entry.maker}/")) and (self.path / name).is_file()
        }
        return adopted | (written or {})

    def _retire(self, names: Collection[str]) -> list[tuple[Path, Path]]:
        folder = self.path / self._free_name("earlier", "")
        if names:
            self.notes.append(f"What was made with the earlier model is now in {folder}.")
        return [(self.path / name, folder / name) for name in names]

    def _free_name(self, name: str, mark: str) -> str:
        path = PurePosixPath(name)
        choices = (path.with_stem(f"{path.stem}{mark}{number if number > 1 else ''}") for number in count(1))
        return next(str(choice) for choice in choices if not (self.path / choice).exists())


def _is_abandoned(scratch: Path) -> bool:
    """Whether a working folder was left by a run that was killed. On a shared drive, another computer's may be live."""
    owner = re.match(r"run-(\w+)-(\d+)-", scratch.name)
    return not owner or (owner[1] == _COMPUTER and not psutil.pid_exists(int(owner[2])))


def _move_all(moves: Iterable[tuple[Path, Path]]) -> None:
    """Make every move or, if one fails, none. An interruption comes too late here."""
    with ExitStack() as handlers, ExitStack() as undo:
        for number in (signal.SIGINT, signal.SIGTERM):
            handlers.callback(signal.signal, number, signal.signal(number, signal.SIG_IGN))
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(source, target)
            undo.callback(shutil.move, target, source)
        undo.pop_all()
