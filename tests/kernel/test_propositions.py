"""Conjunctions and disjunctions are read without recursion."""

from functools import partial, reduce

from iuaproof.kernel.facts import Joined, members


def test_members_opens_only_its_own_operator():
    either = Joined("or", "c", "d")
    both = Joined("and", Joined("and", "a", "b"), either, Joined("and"))
    assert set(members(both, "and")) == {"a", "b", either}
    assert list(members(both, "or")) == [both]
    assert list(members(Joined("or"), "or")) == []


def test_a_long_chain_is_no_deep_recursion():
    assert sorted(members(reduce(partial(Joined, "or"), range(5000)), "or")) == list(range(5000))
