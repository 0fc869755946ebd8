"""The open files at one moment, and the projects that they belong to."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from lsprotocol import types
from pygls import uris
from pygls.workspace import PositionCodec

from shogun_rules.editor.analysis import Analysis
from shogun_rules.editor.lsp.documents import Document, text_on_disk
from shogun_rules.editor.projects import Project, is_shipped, project_of, variants_near
from shogun_rules.editor.renaming import Place
from shogun_rules.sources.including import SUFFIX
from shogun_rules.syntax.reading import using_unsaved


def path_of(uri: str) -> str:
    """A file's real path. A buffer that has no file gets a path that none has."""
    path = uris.to_fs_path(uri) if uri.startswith("file:") else None
    return os.path.realpath(path or f"unsaved-{hashlib.sha256(ascii(uri).encode()).hexdigest()[:8]}{SUFFIX}")


class Snapshot:
    """Its texts never change, so a thread can work on it while the author types on."""

    def __init__(
        self, documents: Mapping[str, Document], search_path: Sequence[Path], codec: PositionCodec
    ) -> None:
        self.open = dict(documents)
        """By their real paths."""
        self._texts = {path: document.written for path, document in documents.items()}
        self._search_path, self._codec = search_path, codec
        self._closed: dict[str, Document] = {}
        self._projects: dict[str, Project] = {}
        self._analyses: dict[Project, Analysis] = {}

    def document(self, path: str) -> Document:
        if path not in self.open and path not in self._closed:
            self._closed[path] = Document(Path(path).as_uri(), text_on_disk(Path(path)), self._codec)
        return self.open.get(path) or self._closed[path]

    def place(self, uri: str, position: types.Position) -> Place:
        path = path_of(uri)
        return Place(path, *self.document(path).locate(position))

    def location(self, place: Place, length: int) -> types.Location:
        document = self.document(place.path)
        return types.Location(document.uri, document.stretch(place.line, place.column, length))

    def project(self, path: str) -> Project:
        if path not in self._projects:
            with using_unsaved(self._texts):
                self._projects[path] = project_of(Path(path), self._search_path)
        return self._projects[path]

    def analysis(self, project: Project) -> Analysis:
        return self._analyses.setdefault(project, Analysis(project, self._texts))

    def related(self, path: str, name: str, declared_in: str) -> list[Analysis]:
        """The file's own project, and then any other that may use the name, and is open or nearby."""
        own, home = self.project(path), self.project(declared_in)
        with using_unsaved(self._texts):
            near = [project for known in (own, home) for project in variants_near(known, self._search_path)]
        projects = [
            *(p for p in (home, *near) if not is_shipped(p.first_file)),
            *map(self.project, self.open),
        ]
        others = {project.first_file: project for project in projects if project.first_file != own.first_file}
        analyses = map(self.analysis, others.values())
        return [
            self.analysis(own),
            *(analysis for analysis in analyses if analysis.may_use(name, declared_in)),
        ]
