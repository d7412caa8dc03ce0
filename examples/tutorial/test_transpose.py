"""The results are right in both tests, although one of them makes the kernel leave its buffers."""
from transpose import count_wrong


def test_whole_tiles() -> None:
    assert count_wrong(32, 64) == 0


def test_partial_tiles() -> None:
    assert count_wrong(30, 50) == 0
