"""Stored files, by key. A file appears whole or not at all, and is on disk before its row is committed."""

import os
import shutil
import tempfile
from pathlib import Path

from app.db import new_id


def move_durably(source: Path, target: Path) -> None:
    with source.open("r+b") as file:
        os.fsync(file.fileno())
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)


class Storage:
    def __init__(self, data: Path) -> None:
        self._files, self._scratch, self._quarantine = data / "files", data / "scratch", data / "quarantine"
        self._scratch.mkdir(exist_ok=True)

    def path(self, key: str) -> Path:
        """Of one file, for reading only."""
        return self._files / key

    def exists(self, key: str) -> bool:
        return self.path(key).is_file()

    def keys(self, prefix: str) -> list[str]:
        """Of the files in this folder and those below it."""
        return sorted(
            path.relative_to(self._files).as_posix() for path in self.path(prefix).rglob("*") if path.is_file()
        )

    def put(self, key: str, content: bytes) -> None:
        draft = self.scratch_file()
        draft.write_bytes(content)
        self.move_in(key, draft)

    def move_in(self, key: str, source: Path) -> None:
        """`source` is in the scratch folder or the quarantine, so this is a rename."""
        move_durably(source, self.path(key))

    def quarantine(self, *parts: str) -> Path:
        """For uploads that nobody has checked, by study. Nothing here is shown to a rater or backed up."""
        return self._quarantine.joinpath(*parts)

    def delete(self, key: str) -> None:
        self.path(key).unlink(missing_ok=True)

    def delete_folder(self, prefix: str) -> None:
        shutil.rmtree(self.path(prefix), ignore_errors=True)

    def scratch_file(self) -> Path:
        return self._scratch / new_id()

    def scratch_folder(self) -> tempfile.TemporaryDirectory[str]:
        return tempfile.TemporaryDirectory(dir=self._scratch, ignore_cleanup_errors=True)

    def clear_scratch(self) -> None:
        """Drop what a crash left half written."""
        shutil.rmtree(self._scratch, ignore_errors=True)
        self._scratch.mkdir(exist_ok=True)
