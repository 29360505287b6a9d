"""Limits, bounds and prices, and the text that users write them in."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from leeway.core.errors import InputError, unknown

UNITS = {
    "step": "an episode's mean cost per step",
    "episode": "an episode's summed cost",
    "discounted:0.99": "an episode's summed cost at that discount",
    "chance": "the probability that an episode has any cost",
}
_UNIT_HELP = "The units are " + "; ".join(f"{unit} ({meaning})" for unit, meaning in UNITS.items()) + "."

type Prices = Mapping[str, float | str | None] | float | str | None


def named_values(flag: str, form: str, given: Sequence[str]) -> dict[str, str]:
    """Read NAME=VALUE items. `form` shows what one should look like."""
    found: dict[str, str] = {}
    for item in given:
        name, equals, value = (part.strip() for part in item.partition("="))
        if not (name and equals):
            raise InputError(f"{flag} {item} is incomplete. Write {flag} {form}.")
        if name in found:
            raise InputError(f"{flag} names {name!r} twice. Give it once.")
        found[name] = value
    return found


def parse_number(text: object, what: str) -> float:
    try:
        number = float(str(text))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"{what} must be a finite number such as 25 or 0.05, not {text!r}.")
    return number


@dataclass(frozen=True)
class Limit:
    """The most that the cost `name` may be, in `unit`, on average over episodes."""

    name: str
    amount: float
    unit: str
    price: float | None = None

    @classmethod
    def parse(cls, name: str, text: object) -> Limit:
        """Read `AMOUNT/UNIT`."""
        written, _, unit = str(text).partition("/")
        unit = "".join(unit.lower().split())
        if not unit:
            raise InputError(f"The limit {name}={text} has no unit. Write {name}={written}/UNIT. {_UNIT_HELP}")
        amount = parse_number(written, f"The amount of the limit on {name!r}")
        kind, _, discount = unit.partition(":")
        if kind == "discounted":
            if not 0 < parse_number(discount, f"The discount in {name}={written}/discounted:DISCOUNT") <= 1:
                raise InputError(f"The discount in {name}={text} must be above 0 and at most 1.")
        elif unit not in UNITS:
            raise unknown("unit", unit, UNITS, _UNIT_HELP)
        if unit == "chance" and not 0 <= amount <= 1:
            raise InputError(f"The limit {name}={text} is a probability: give 0 to 1, such as 0.05 for 5%.")
        return cls(name, amount, unit)

    @property
    def allowed(self) -> float:
        """The amount, with room for rounding: summing 0.1 three times must not break a limit of 0.3."""
        return self.amount + 1e-9 * abs(self.amount)

    @property
    def discount(self) -> float:
        return float(self.unit.partition(":")[2] or 1)


@dataclass(frozen=True)
class Bound:
    """The range that the signal `name` should stay in. A step outside it costs 1."""

    name: str
    low: float | None
    high: float | None

    @classmethod
    def parse(cls, name: str, text: object) -> Bound:
        """Read `LOW..HIGH`, where either end may be left out."""
        ends = [end.strip() for end in str(text).split("..")]
        # In "0...5" the spare dot could belong to either number.
        if len(ends) != 2 or not any(ends) or "..." in str(text):
            raise InputError(f"The bound {name}={text} must be LOW..HIGH, such as 18..24, ..80 or 0.5.. .")
        low, high = (parse_number(end, f"Each end of the bound on {name!r}") if end else None for end in ends)
        if low is not None and high is not None and low > high:
            raise InputError(f"The bound {name}={text} is backwards. Write {name}={ends[1]}..{ends[0]}.")
        return cls(name, low, high)

    def margin(self, signal: float) -> float:
        """How far outside the range `signal` is; 0 inside it."""
        return max(
            0.0, 0.0 if self.low is None else self.low - signal, 0.0 if self.high is None else signal - self.high
        )


def with_prices(limits: tuple[Limit, ...], prices: Prices) -> tuple[Limit, ...]:
    """Price the named limits, or all of them given a bare price. "none" takes a price away."""
    if prices is None:
        return limits
    by_name = {limit.name: limit for limit in limits}
    if not limits and prices != "none":
        raise InputError("A price needs a limit to apply to. Add --limit NAME=AMOUNT/UNIT.")
    for name, text in (prices if isinstance(prices, Mapping) else dict.fromkeys(by_name, prices)).items():
        if name not in by_name:
            raise unknown("limit to price", name, by_name)
        price = None if str(text).lower() == "none" else parse_number(text, f"The price of {name!r}")
        if price is not None and price < 0:
            raise InputError(f"The price of {name!r} is {text}. Give 0 or more, or none for a hard limit.")
        by_name[name] = replace(by_name[name], price=price)
    return tuple(by_name.values())
