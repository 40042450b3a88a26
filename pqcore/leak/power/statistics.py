"""Welch's t-test between the fixed traces and the random ones, from running sums."""

import numpy as np
from numpy.typing import NDArray
from scipy import stats

CUSTOMARY_THRESHOLD = 4.5  # TVLA's, for a single point
FALSE_ALARM = 1e-5  # the chance that any point of a set passes the threshold with no leak


class Comparison:
    """The sums are integers, so they are exact, and their size does not grow with the traces."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._counts = [0, 0]
        self._sums, self._squares = np.zeros((2, 2, *shape), np.int64)

    def add(self, sample: NDArray[np.uint32], *, is_fixed: bool) -> None:
        group = int(is_fixed)
        self._counts[group] += 1
        self._sums[group] += sample
        self._squares[group] += np.square(sample, dtype=np.int64)

    @property
    def difference(self) -> NDArray[np.float64]:
        """Of the means: the fixed traces' less the random ones'."""
        return self._sums[1] / self._counts[1] - self._sums[0] / self._counts[0]

    @property
    def t(self) -> NDArray[np.float64]:
        """It is zero where nothing ever varies, and infinite where only the groups differ."""
        with np.errstate(divide="ignore", invalid="ignore"):
            result = stats.ttest_ind_from_stats(*self._group(1), *self._group(0), equal_var=False)
        return np.where(self.difference == 0, 0.0, result[0])

    def _group(self, group: int) -> tuple[NDArray[np.float64], NDArray[np.float64], int]:
        count = self._counts[group]
        mean = self._sums[group] / count
        variance = np.maximum(self._squares[group] / count - mean**2, 0) * count / (count - 1)
        return mean, np.sqrt(variance), count


def threshold(points: int, traces: int) -> float:
    """Among more points, a larger |t| turns up by chance. This is Bonferroni's correction.

    A fixed trace may not vary at all, so only one group is sure to give degrees of freedom.
    """
    return max(CUSTOMARY_THRESHOLD, float(stats.t.isf(FALSE_ALARM / points / 2, traces // 2 - 1)))
