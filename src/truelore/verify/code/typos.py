"""Tell a typo from a different name."""

_SHORTEST = 8


def is_typo(written: str, real: str) -> bool:
    """Say whether the names differ only in case, or by one letter added, dropped or swapped.

    Short names and digits do not count: `v1` and `v2` are two things, not a typing error.
    """
    if written == real or min(len(written), len(real)) < _SHORTEST:
        return False
    if written.lower() == real.lower():
        return True
    if abs(len(written) - len(real)) > 1:
        return False
    while written and real and written[0] == real[0]:
        written, real = written[1:], real[1:]
    while written and real and written[-1] == real[-1]:
        written, real = written[:-1], real[:-1]
    swapped = len(written) == 2 and written == real[::-1]
    return (written + real).isalpha() and (swapped or max(len(written), len(real)) == 1)
