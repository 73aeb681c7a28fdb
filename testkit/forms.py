"""A page's forms, as a browser without scripts would send them."""

from dataclasses import dataclass, replace
from urllib.parse import urljoin

from bs4 import BeautifulSoup


@dataclass(frozen=True)
class Form:
    label: str
    action: str
    fields: dict[str, list[str]]
    file_fields: list[str]

    def filled(self, **typed):
        return replace(self, fields=self.fields | {name: [value] for name, value in typed.items()})


def _values(control):
    if control.name == "textarea":
        return [control.text.removeprefix("\n")]
    if control.name == "select":
        chosen = control.select("option[selected]") or control.select("option")[:1]
        return [option.get("value", option.text.strip()) for option in chosen]
    if control.get("type") in ("checkbox", "radio") and not control.has_attr("checked"):
        return []
    return [control.get("value", "")]


def forms_of(page, address):
    """One for each button that posts."""
    for form in BeautifulSoup(page, "html.parser").select("form[method=post]"):
        fields = {}
        for control in form.select(":is(input, select, textarea)[name]:not([type=file], [disabled])"):
            if values := _values(control):
                fields.setdefault(control["name"], []).extend(values)
        file_fields = [control["name"] for control in form.select("input[type=file]")]
        for button in form.select("button:not([type=button], [disabled])"):
            action = urljoin(address, button.get("formaction") or form.get("action", ""))
            pressed = {button["name"]: [button["value"]]} if button.has_attr("name") else {}
            yield Form(" ".join(button.text.split()), action, fields | pressed, file_fields)


def form_on(client, address, label, **typed):
    """The first form with this button, on a page that is loaded now."""
    forms = list(forms_of(client.get(address).text, address))
    found = [form for form in forms if form.label == label]
    assert found, f"{address} has only {[form.label for form in forms]}"
    return found[0].filled(**typed)


def send(client, form, **options):
    return client.post(form.action, data=form.fields, **options)
