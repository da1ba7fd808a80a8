"""Conformance checks for a method or stage. They need no database, and no pytest either.

@pytest.mark.parametrize("check", graphroles.testing.checks("mine"), ids=str)
def test_conformance(check):
    check()
"""

from .suite import Check, check_method, checks

__all__ = ["Check", "check_method", "checks"]
