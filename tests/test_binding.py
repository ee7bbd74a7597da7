"""Compiled code must see exactly the values that Python bound, however they are stored."""

import gc
from typing import Any, NamedTuple

import numpy as np

from regretgym.core.binding import bind, call
from regretgym.core.compiled import compiled


@compiled
class Mixed(NamedTuple):
    flag: bool
    single: Any
    name: str
    pair: tuple
    matrix: np.ndarray
    nothing: None
    count: int

    def read(self, row):
        numbers = (self.flag, self.single, self.pair, self.matrix[row, 1], self.count)
        return numbers, self.name == "left", self.nothing is None

    def double(self):
        self.matrix[:] *= 2


def mixed(matrix):
    return Mixed(True, np.float32(0.1), "left", (np.int8(-3), 2.5), matrix, None, -(2**62))


def test_every_kind_of_field_arrives_as_python_reads_it():
    table = np.arange(24.0).reshape(4, 6)
    for matrix in (table, table.T, table[::-1, ::2], table.astype(np.int32)):
        value = mixed(matrix)
        read = bind(Mixed.read, value, later=[0])
        assert [read(row) for row in range(4)] == [value.read(row) for row in range(4)]


def test_compiled_code_writes_into_the_callers_arrays():
    table = np.ones((2, 4))
    call(Mixed.double, mixed(table[:, ::2]))
    assert table.tolist() == [[2, 1, 2, 1]] * 2


def test_a_bound_function_keeps_its_arrays_alive():
    read = bind(Mixed.read, mixed(np.full((100, 2), 7.0)), later=[0])
    gc.collect()
    others = [np.zeros((100, 2)) for _ in range(50)]  # they would reuse freed memory
    assert read(99)[0][3] == 7 + sum(each.sum() for each in others)
