"""One look at a project, as its text stands in the editor."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import cached_property, lru_cache
from pathlib import Path

from shogun_rules.editor.checked import Checked
from shogun_rules.editor.index import Index
from shogun_rules.editor.projects import Project
from shogun_rules.editor.recovery import MOST_REPAIRS, blanked
from shogun_rules.editor.trimming import trimmed
from shogun_rules.errors import Diagnostic, RulesError
from shogun_rules.sources.bundle import Bundle
from shogun_rules.sources.finding import gather
from shogun_rules.syntax.reading import read_source, using_unsaved
from shogun_rules.validation.checking import diagnose


class Analysis:
    """Each part is worked out when it is first asked for. `texts` are the open files, by their real paths."""

    def __init__(self, project: Project, texts: Mapping[str, str]) -> None:
        self.project, self.texts = project, dict(texts)

    @cached_property
    def quick_diagnostics(self) -> list[Diagnostic]:
        """All but what is slow to find: faults at some player count, and warnings about closed files."""
        try:
            bundle = self._gather(self.texts)
            files = [file for file in bundle.files.values() if os.path.realpath(file.path) in self.texts]
            names, paths = {file.name for file in files}, {file.path for file in files}
            found = [*Checked(trimmed(bundle, names), names).diagnostics, *bundle.warnings()]
        except RulesError as error:
            return list(error.diagnostics)
        return [each for each in found if each.severity == "error" or each.path in paths]

    @cached_property
    def all_diagnostics(self) -> list[Diagnostic]:
        """What `check` reports."""
        if any(diagnostic.severity == "error" for diagnostic in self.quick_diagnostics):
            return self.quick_diagnostics
        return diagnose(self._gather(self.texts))

    @cached_property
    def index(self) -> Index | None:
        """`None` if too little can be read, as when the base is unknown."""
        texts = dict(self.texts)
        for _ in range(MOST_REPAIRS):
            try:
                return _index(self._gather(texts))
            except RulesError as error:
                repaired = _without_faults(texts, error)
            if repaired == texts:
                break
            texts = repaired
        return None

    def may_use(self, name: str, declared_in: str) -> bool:
        """Whether it reads that file, and has the name in a file of its own."""
        try:
            bundle = self._gather(self.texts)
        except RulesError:
            return True
        reads = any(os.path.realpath(file.path) == declared_in for file in bundle.files.values())
        return reads and any(name in file.text for file in bundle.layers[-1].files)

    def _gather(self, texts: Mapping[str, str]) -> Bundle:
        with using_unsaved(texts):
            return gather(self.project.first_file, (), self.project.search_path)


@lru_cache(maxsize=8)
def _index(bundle: Bundle) -> Index:
    """While one line is half typed, the rest stays the same."""
    return Index(Checked(bundle, None))


def _without_faults(texts: Mapping[str, str], error: RulesError) -> dict[str, str]:
    repaired = dict(texts)
    errors = [diagnostic for diagnostic in error.diagnostics if diagnostic.severity == "error"]
    for path in {diagnostic.path for diagnostic in errors}:
        try:
            with using_unsaved(texts):
                text = read_source(Path(path), path).text
        except (OSError, RulesError):
            text = ""
        repaired[os.path.realpath(path)] = blanked(text, (each.line for each in errors if each.path == path))
    return repaired
