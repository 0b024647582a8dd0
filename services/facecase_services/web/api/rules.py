"""The rules that raise alerts. No answer ever holds a rule's addresses."""

import msgspec
from fastapi import APIRouter

from facecase.alerts import rulebook
from facecase.errors import Refused
from facecase.settings.rules import Rule
from facecase_services.notify.messages import MessageTest, message_services, send_test
from facecase_services.notify.rule_views import RuleView, rule_view
from facecase_services.web.api.answers import Body, answers
from facecase_services.web.site import TheSite

router = APIRouter(prefix="/api/rules")


class NewRule(Body):
    """The settings of a `[[rules]]` table. `people` are names, refs or ids of people who are enrolled."""

    people: list[str] = []
    groups: list[str] = []
    status: list[str] = []
    live: bool | None = None
    cameras: list[str] = []
    zones: list[str] = []
    hours: list[str] = []
    days: list[str] = []
    timezone: str | None = None
    after: float | None = None
    cooldown: float | None = None
    notify: list[str] | None = None


@router.get("")
@answers
def list_rules(site: TheSite) -> list[RuleView]:
    """This host's from its config file, and those made here, which are `editable` and apply on all hosts."""
    return [rule_view(site.base, site.settings, rule) for rule in rulebook.rules_in_force(site.base, site.settings)]


@router.put("/{name}")
@answers
def save_rule(site: TheSite, name: str, new: NewRule) -> RuleView:
    """Adds a rule, or replaces the one of that name. Without `notify`, it keeps the addresses that it has."""
    try:
        rule = msgspec.convert({"name": name} | new.model_dump(exclude_none=True), Rule)
    except msgspec.ValidationError as error:
        raise Refused(str(error)) from None
    if new.notify is None:
        saved = {each.name: each.notify for each in rulebook.saved_rules(site.base)}
        rule = msgspec.structs.replace(rule, notify=saved.get(rule.name, ()))
    message_services(rule)
    rulebook.save_rule(site.base, site.settings, rule)
    return rule_view(site.base, site.settings, rulebook.find_rule(site.base, site.settings, name))


@router.delete("/{name}")
@answers
def remove_rule(site: TheSite, name: str) -> None:
    """Removes a rule that was made here. Its alerts stay."""
    rulebook.remove_rule(site.base, site.settings, name)


@router.post("/{name}/test")
@answers
def send_test_message(site: TheSite, name: str) -> list[MessageTest]:
    """Sends a test message to each of the rule's addresses, and says what became of it. It raises no alert."""
    return send_test(rulebook.find_rule(site.base, site.settings, name))
