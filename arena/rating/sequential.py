"""Is NEW stronger than OLD? A sequential probability ratio test, which may be read after every deal."""

from typing import Literal

from arena.rating.score import Shares

Verdict = Literal["stronger", "not-stronger", "undecided"]

DEFAULT_MARGIN = 0.02
MIN_DEALS = 50
"""Fewer deals say too little of the variance on which the test rests."""

# Wald's bounds for about 4.5% false "stronger" and 6% missed gains. Bounds for exactly 5% would leave no
# room for the error of an estimated variance.
STRONGER_AT = 3.0
NOT_STRONGER_AT = -2.7

# A duel stops when luck has run one way, so the usual 1.96 standard errors hold the truth only 90% of the
# time. This is about the most that keeps a "stronger" bot's interval above a half.
_INTERVAL_Z = 2.4


class Duel:
    """Weighs "NEW scores a half" against "NEW scores a half plus `margin`".

    Add deals in the order of their numbers: short matches arrive first, and they may favour one side. The
    first verdict is final, and later deals are ignored.
    """

    def __init__(self, margin: float = DEFAULT_MARGIN) -> None:
        if not 0 < margin < 0.5:
            raise ValueError(f"a margin lies between 0 and 0.5, and {margin} does not")
        self.margin = margin
        self.llr = 0.0
        self.verdict: Verdict = "undecided"
        self._shares = Shares()

    def add(self, points: float) -> None:
        """Count NEW's points on one deal in both seatings: 0 to 2, a tie being half a point."""
        if not 0 <= points <= 2:
            raise ValueError(f"a deal is worth 0 to 2 points, not {points}")
        if self.verdict != "undecided":
            return
        shares = self._shares
        shares.add(1, 2, points=points, squares=points * points, most=2)
        mean, variance = shares.padded(1)
        self.llr = shares.deals * self.margin * (mean - 0.5 - self.margin / 2) / variance
        if shares.deals >= MIN_DEALS:
            if self.llr >= STRONGER_AT:
                self.verdict = "stronger"
            elif self.llr <= NOT_STRONGER_AT:
                self.verdict = "not-stronger"

    @property
    def deals(self) -> int:
        """How many deals the test has used."""
        return self._shares.deals

    @property
    def progress(self) -> float:
        """How near a verdict is, from 0 to 1. It falls when the evidence turns."""
        return min(1.0, self.deals / MIN_DEALS, max(self.llr / STRONGER_AT, self.llr / NOT_STRONGER_AT))

    @property
    def score(self) -> float:
        """NEW's share of the points."""
        return self._shares.mean

    @property
    def interval(self) -> tuple[float, float]:
        """About a 95% interval for the score, allowing for the early stop."""
        return self._shares.score(_INTERVAL_Z).interval
