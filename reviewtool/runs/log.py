"""Stores the results of `reviewtool run` per worktree, since no review may exist yet."""

import shutil
from contextlib import suppress
from pathlib import Path

import msgspec

from reviewtool.base import limits
from reviewtool.runs.record import Run
from reviewtool.store.durable import StoreError, add_file, make_folder, read_file
from reviewtool.store.folders import locked, make_store_folder, require_plain_folder
from reviewtool.store.places import run_folders, runs_fingerprint
from reviewtool.store.run_files import back_up_runs, files_of_runs, name_of, number_of, safe_folders


class RunLog:
    """Stores each command's result in the worktree, with a backup in the user's data folder."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._kept = run_folders(root)[1]
        self._known: tuple[object, dict[str, Run], list[Run]] = None, {}, []

    @property
    def _own(self) -> Path:
        return run_folders(self._root)[0]

    def add(self, run: Run) -> Run:
        """Saves a command's result, and returns it with a new id. Prunes the oldest results."""
        make_store_folder(self._root)
        require_plain_folder(self._own)
        make_folder(self._own)
        with locked(self._own.with_suffix(".lock")):
            names = list(self._files())
            run = msgspec.structs.replace(run, id=f"r{max(map(number_of, names), default=0) + 1}")
            data = msgspec.json.encode(run) + b"\n"
            add_file(self._own / name_of(run.id, data), data, durable=True)
            back_up_runs(self._root)
            self._remove(names[: max(len(names) + 1 - limits.RUNS, 0)])
        return run

    def read(self) -> list[Run]:
        """Returns the saved command results, oldest first. Also backs them up and prunes them."""
        back_up_runs(self._root)
        seen, known, runs = self._known
        if seen == (now := runs_fingerprint((self._own, self._kept))):
            return runs
        found, files = {}, list(self._files().items())
        # Delete the oldest runs past the limit when reading too, since a sandboxed `reviewtool run`
        # cannot delete their backups in the data folder.
        self._remove([name for name, _ in files[: -limits.RUNS]])
        for name, path in files[-limits.RUNS :]:
            if run := known.get(name) or self._load(path):
                found[name] = run
        # Ids can restart after `git clean`, so a new result may share its id with a backed-up one.
        # The newest keeps the id, and the others use their file names as ids.
        in_order = sorted(found.items(), key=lambda each: each[1].started + each[1].seconds)
        holders = {run.id: name for name, run in in_order}
        runs = [
            run if holders[run.id] == name else msgspec.structs.replace(run, id=name[:-5])
            for name, run in in_order
        ]
        self._known = now, found, runs
        return runs

    def latest_outputs(self) -> set[str]:
        """Returns the files, such as test reports, that the last ten recorded commands wrote."""
        runs = map(self._load, list(self._files().values())[-10:])
        return {path for run in runs if run for path in run.outputs}

    def remove(self, runs: list[Run]) -> None:
        times = {run.started for run in runs}
        loaded = ((name, self._load(path)) for name, path in self._files().items())
        self._remove([name for name, run in loaded if run and run.started in times])

    def remove_copies(self) -> None:
        """Deletes the backups of the worktree's command results, for when it has no review left."""
        shutil.rmtree(self._kept, ignore_errors=True)
        with suppress(OSError):
            self._kept.parent.rmdir()

    def _files(self) -> dict[str, Path]:
        """Returns the files of command results by name, in id order. Prefers each one's backup."""
        return files_of_runs(safe_folders(self._root))

    def _load(self, path: Path) -> Run | None:
        with suppress(OSError, StoreError, msgspec.DecodeError, UnicodeError, RecursionError):
            data = read_file(path) if path.lstat().st_size <= limits.IMAGE_BYTES else None
            run = msgspec.json.decode(data or b"", type=Run)
            return msgspec.structs.replace(run, id=path.name.partition("-")[0])
        return None

    def _remove(self, names: list[str]) -> None:
        for folder in safe_folders(self._root):
            for name in names:
                with suppress(OSError):
                    (folder / name).unlink()
