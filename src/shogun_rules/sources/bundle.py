"""The text of a game and its variants, with no further need of the disk."""

from __future__ import annotations

import hashlib
from typing import Literal, NamedTuple

from shogun_rules.errors import Diagnostic
from shogun_rules.syntax.pasted import misreadings
from shogun_rules.syntax.source import Position, SourceFile

SAVE_FORMAT = 3


class Layer(NamedTuple):
    """A game or one variant. Its files stand in the order in which their declarations apply."""

    name: str
    files: tuple[SourceFile, ...]


class Bundle(NamedTuple):
    """The base game, then each variant. File names are unique across the layers."""

    layers: tuple[Layer, ...]
    unread: tuple[Diagnostic, ...] = ()
    """A warning for each file in an included folder that looks like rules, but was not read."""
    save_format: int = SAVE_FORMAT
    """Rules from an older save play as they did when it was made."""

    @property
    def files(self) -> dict[str, SourceFile]:
        return {file.name: file for layer in self.layers for file in layer.files}

    def digest(self) -> str:
        """Stands for the rules, wherever on disk they were found."""
        texts = [(layer.name, [(file.name, file.text) for file in layer.files]) for layer in self.layers]
        return hashlib.sha256(ascii((self.save_format, texts)).encode()).hexdigest()

    def warnings(self) -> list[Diagnostic]:
        """About what may not have been read as its author meant. The digest does not cover these."""
        return [*self.unread, *(warning for file in self.files.values() for warning in misreadings(file))]

    def diagnostic(
        self, at: Position, message: str, severity: Literal["error", "warning"] = "error"
    ) -> Diagnostic:
        return self.files[at.file].diagnostic(at, message, severity)
