import numpy as np
import pytest

from mixlab.models.network.layers import forward


@pytest.mark.parametrize("rows", [3, 1000])
def test_a_network_of_whole_numbers_takes_whole_numbers(rows):
    X = np.arange(rows)[:, None] - rows // 2
    outputs = forward([np.array([[2], [0]]), np.array([[3], [1]])], X, "tanh")
    assert outputs == pytest.approx(3 * np.tanh(2 * X) + 1)
