import pytest

from treecreeper.ud.conventions.inventory import inventory_of
from treecreeper.ud.conventions.scheme import parse_scheme, scheme_source

UD, TWEEBANK = (parse_scheme(scheme_source(name)) for name in ("ud", "tweebank"))


def test_the_lists_are_the_validators_for_the_language():
    english, italian = inventory_of(UD, "en"), inventory_of(UD, "it")
    assert "obl:unmarked" in set(english.relations) - set(italian.relations)
    assert "vocative:mention" in set(italian.relations) - set(english.relations)
    assert english.features["VERB"]["Tense"] == ("Past", "Pres")
    assert "Tense" not in english.features["ADJ"]
    assert "would" in english.auxiliaries
    assert italian.copulas == ("essere",)


def test_a_scheme_with_a_closed_list_keeps_to_it():
    closed = UD.model_copy(update={"any_subtype": False})
    assert not [relation for relation in inventory_of(closed, "en").relations if ":" in relation]


def test_level_four_has_no_list_of_auxiliaries():
    inventory = inventory_of(UD.model_copy(update={"validator_level": 4}), "en")
    assert inventory.is_from_validator
    assert inventory.auxiliaries is None


@pytest.mark.parametrize(("scheme", "language"), [(TWEEBANK, "en"), (UD, "xx")])
def test_the_schemes_own_lists_stand_in(scheme, language):
    inventory = inventory_of(scheme, language)
    assert list(inventory.relations) == scheme.relations
    assert list(inventory.features["NOUN"]["Number"]) == scheme.features["Number"]
    assert inventory.auxiliaries is None
    assert not inventory.is_from_validator
