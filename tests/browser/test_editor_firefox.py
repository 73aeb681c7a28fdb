"""The editor in Firefox, with a keyboard on which ', " and ~ are dead keys."""

import shutil

import pytest

from testkit.support import case, missing, tree_of

# WebDriver cannot press a dead key, so that one event is made by a script. The Space after it is real.
DEAD_KEY = """const [code, shiftKey] = arguments;
document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "Dead", code, shiftKey, bubbles: true}))"""


@pytest.fixture
def firefox(monkeypatch):
    program, driver = shutil.which("firefox-esr") or shutil.which("firefox"), shutil.which("geckodriver")
    if not program or not driver:
        missing("needs Firefox and geckodriver on the PATH")
    from selenium import webdriver

    monkeypatch.setenv("SE_OFFLINE", "true")
    options = webdriver.FirefoxOptions()
    options.binary_location = program
    options.add_argument("-headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as browser:
        yield browser


def test_keys_table_text_and_dead_keys(firefox, team, site):
    from selenium.webdriver import ActionChains, Keys
    from selenium.webdriver.support.wait import WebDriverWait

    def wait_for(selector):
        WebDriverWait(firefox, 60, 0.05).until(lambda _: firefox.find_elements("css selector", selector))

    def press(*keys):
        ActionChains(firefox).send_keys(*keys).perform()
        wait_for('#save-state[data-waiting="0"]')

    def dead(code, shift=False):
        firefox.execute_script(DEAD_KEY, code, shift)
        press(" ")

    def flags():
        return [flag["waived"] for flag in team.view(team.lead, team.tweets[1], "gold")["flags"]]

    team.load(case("22"))
    team.load([tree_of("so/ADV/2/advmod tired/ADJ/0/root :(/X/2/discourse")], name="more.conllu")
    firefox.get(f"{site.address}/sign-in")
    firefox.add_cookie(site.cookie_of(team.lead.user))
    firefox.get(f"{site.address}/projects/1/tweets/1?layer=gold")
    wait_for("#drawing .word")
    press("eb/obl", Keys.ENTER, "c,egret", Keys.ENTER, "a+")
    press(Keys.BACKSPACE)
    words = team.tree(team.lead, team.tweets[0], "gold").words
    assert (len(words), words[2].lemma, words[4].head, words[4].deprel) == (5, "egret", 2, "obl")
    press("$", Keys.TAB)
    assert "Not saved yet" in firefox.find_element("id", "save-state").text

    firefox.get(f"{site.address}/projects/1/tweets/2?layer=gold")
    wait_for("#flags .flag")
    dead("Quote", shift=True)
    press("as meant", Keys.ENTER)
    assert "as meant" in flags()
    press(Keys.BACKSPACE)
    dead("Quote")
    assert flags() == []
    press("a")
    dead("Backquote", shift=True)
    assert team.view(team.lead, team.tweets[1], "gold")["words"][0]["outside"]
