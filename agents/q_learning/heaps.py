"""Skew heaps (Sleator and Tarjan, 1986) over numbered items, in preallocated arrays."""

from typing import NamedTuple

from ...core.arrays import Floats, Ints
from ...core.compiled import compiled

# Item 0 stands for no item. Its key must be minus infinity.
NOTHING = 0


@compiled
class Heaps(NamedTuple):
    """Any number of heaps, each item in at most one. Every operation takes amortised log time."""

    keys: Floats
    top: Ints  # of each heap: its item with the largest key
    left: Ints
    right: Ints
    parent: Ints

    def beats(self, item: int, other: int) -> bool:
        """The order of the heaps: by key, and then the lower number first."""
        key, other_key = self.keys[item], self.keys[other]
        return (key > other_key) | ((key == other_key) & (item < other))

    def insert(self, heap: int, item: int) -> None:
        self.left[item] = self.right[item] = NOTHING
        self.top[heap] = self.merge(self.top[heap], item)

    def remove(self, heap: int, item: int) -> None:
        """Take an item out. Its key may have changed since it was inserted."""
        rest, parent = self.merge(self.left[item], self.right[item]), self.parent[item]
        self.parent[rest] = parent
        if self.top[heap] == item:
            self.top[heap] = rest
        elif self.left[parent] == item:
            self.left[parent] = rest
        else:
            self.right[parent] = rest

    def merge(self, first: int, second: int) -> int:
        """Join the heaps under two items; return the top."""
        if self.beats(second, first):
            first, second = second, first
        top = first
        while second != NOTHING:
            below, self.right[first] = self.right[first], self.left[first]
            if self.beats(second, below):
                below, second = second, below
            self.left[first], self.parent[below] = below, first
            first = below
        return top
