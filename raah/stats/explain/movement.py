"""The whole change: whether it is more than chance, and what part of it a segment's sums make up."""

from dataclasses import dataclass
from functools import cached_property

from raah.stats.explain.cube import AMOUNT, SAMPLES
from raah.stats.explain.subject import Subject
from raah.stats.explain.windows import BEFORE, EARLIER_BEFORE, EARLIER_NOW, NOW
from raah.stats.inference import Floats, jackknife_error, ratio

# Earlier periods with less than this part of the traffic, or only a few rows, say nothing about what is usual.
_COMPARABLE, _FEW = 0.25, 20
# A change is as before if the earlier one was at least this part of it.
_ALIKE = 0.6


@dataclass(frozen=True)
class Movement:
    """The methods take sums by window and field, for any number of segments at once."""

    subject: Subject
    scale: float
    whole: Floats

    def level(self, sums: Floats, window: int) -> Floats:
        amount = sums[..., window, AMOUNT]
        if self.subject.is_total:
            return amount * (self.scale if window in (BEFORE, EARLIER_BEFORE) else 1)
        return ratio(amount, sums[..., window, SAMPLES])

    def change(self, sums: Floats) -> Floats:
        return self.level(sums, NOW) - self.level(sums, BEFORE)

    def t(self, groups: Floats) -> float:
        """The whole change in standard errors; above 0 in the metric's own direction."""
        error = jackknife_error(self.change(self.whole - groups))
        return self.subject.direction * float(self.change(self.whole)) / max(error, 1e-12)

    def own_part(self, sums: Floats) -> Floats:
        """The part of the whole change that comes from the segment's own."""
        if self.subject.is_total:
            return self._part(self.change(sums))
        return self._part(self.change(sums) * self.traffic(sums, NOW) * (sums[..., BEFORE, SAMPLES] > 0))

    def mix_part(self, sums: Floats, rest: Floats) -> Floats:
        """The part of the whole change that comes from the segment growing or shrinking against the rest."""
        both = sums + rest
        before, now = (ratio(sums[..., at, SAMPLES], both[..., at, SAMPLES]) for at in (BEFORE, NOW))
        return self._part((now - before) * self.gap(sums, rest) * self.traffic(both, NOW))

    def gap(self, sums: Floats, rest: Floats) -> Floats:
        """How far a segment's level lies above the rest's, in the periods in which both have samples."""
        inside, outside = sums[..., : NOW + 1, :], rest[..., : NOW + 1, :]
        weights = ratio(inside[..., SAMPLES] * outside[..., SAMPLES], inside[..., SAMPLES] + outside[..., SAMPLES])
        gaps = ratio(inside[..., AMOUNT], inside[..., SAMPLES]) - ratio(outside[..., AMOUNT], outside[..., SAMPLES])
        return ratio((weights * gaps).sum(axis=-1), weights.sum(axis=-1))

    def traffic(self, sums: Floats, window: int) -> Floats:
        return ratio(sums[..., window, SAMPLES], self.whole[window, SAMPLES])

    @cached_property
    def has_cycle(self) -> bool:
        sizes = self.whole[:, AMOUNT if self.subject.is_total else SAMPLES]
        enough_before = sizes[EARLIER_BEFORE] > max(_COMPARABLE * sizes[BEFORE], _FEW)
        enough_now = sizes[EARLIER_NOW] > _COMPARABLE * min(sizes[BEFORE], sizes[NOW]) > 0
        return bool(enough_before and enough_now)

    def recurs(self, sums: Floats) -> bool:
        """Whether a day or a week earlier saw much the same change."""
        earlier = self.level(sums, EARLIER_NOW) - self.level(sums, EARLIER_BEFORE)
        return self.has_cycle and bool(earlier * self.change(sums) > _ALIKE * self.change(sums) ** 2)

    def _part(self, change: Floats) -> Floats:
        return ratio(self.subject.direction * change, abs(self.change(self.whole)))
