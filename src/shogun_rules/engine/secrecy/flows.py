"""Where secrets travel outside the state, as the checker finds. It is worked out when first needed."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

from shogun_rules.cache import cached, code_version
from shogun_rules.sources.bundle import Bundle

if TYPE_CHECKING:
    from shogun_rules.checker.audiences.findings import SecretFlows


@lru_cache(maxsize=16)
def secret_flows(bundle: Bundle) -> SecretFlows:
    key = f"{code_version('checker/audiences/*.py')} {bundle.digest()}"
    return cached("secrets", key, lambda: _followed(bundle))


def _followed(bundle: Bundle) -> SecretFlows:
    # With a warm cache, none of these is ever imported.
    from shogun_rules.checker.audiences.statements import follow_secrets
    from shogun_rules.checker.check import check
    from shogun_rules.overlay.layering import overlay

    return follow_secrets(check(overlay(bundle)))
