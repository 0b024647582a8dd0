"""A rule as the API and the terminal show it: with its people's names, and without its addresses."""

import msgspec

from facecase.alerts.rulebook import doubts
from facecase.cases.base import CaseBase
from facecase.names import printable
from facecase.settings import Settings
from facecase.settings.rules import Rule, listed
from facecase_services.notify.messages import message_services


class RulePerson(msgspec.Struct, frozen=True):
    """`entry` is what the rule holds: a name, a ref or an id."""

    entry: str
    name: str


class RuleView(msgspec.Struct, frozen=True, kw_only=True):
    """`addresses` has a label for each. `doubts` lists names that stand for nothing yet."""

    name: str
    people: list[RulePerson]
    groups: tuple[str, ...]
    status: tuple[str, ...]
    live: bool | None
    cameras: tuple[str, ...]
    zones: tuple[str, ...]
    hours: tuple[str, ...]
    days: tuple[str, ...]
    timezone: str | None
    after: float | None
    cooldown: float
    addresses: list[str]
    editable: bool
    doubts: list[str]


_LISTS = ("groups", "status", "cameras", "zones", "hours", "days")


def rule_view(base: CaseBase, settings: Settings, rule: Rule) -> RuleView:
    entries = listed(rule.people)
    names = dict.fromkeys(base.forgotten(entries), "someone forgotten")
    names |= {entry: person.name for entry, person in base.persons(entries).items()}
    return RuleView(
        name=rule.name,
        people=[RulePerson(entry, names.get(entry, entry)) for entry in entries],
        **{field: listed(getattr(rule, field)) for field in _LISTS},
        live=rule.live,
        timezone=rule.timezone,
        after=rule.after,
        cooldown=rule.cooldown,
        addresses=[service.label for service in message_services(rule)],
        editable=rule not in settings.rules,
        doubts=doubts(base, settings, rule),
    )


def rule_line(view: RuleView) -> str:
    parts = {"people": ", ".join(person.name for person in view.people)}
    parts |= {field: ", ".join(getattr(view, field)) for field in _LISTS}
    parts |= {
        "timezone": view.timezone or "",
        "live": "" if view.live is None else str(view.live).lower(),
        "after": "" if view.after is None else f"{view.after:g} s",
        "cooldown": f"{view.cooldown:g} s",
        "notify": ", ".join(view.addresses),
    }
    conditions = "; ".join(f"{name} {text}" for name, text in parts.items() if text)
    line = printable(f"{view.name} ({'page' if view.editable else 'config file'}): {conditions}")
    return "\n  but ".join([line, *view.doubts])
