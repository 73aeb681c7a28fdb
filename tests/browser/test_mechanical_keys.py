from playwright.sync_api import expect

from testkit.served import press, saved
from testkit.support import Team, heads, tree_of


def test_a_typo_and_a_question_by_key_and_a_fix_for_all_from_the_sweep(db, site, tab, tmp_path):
    team = Team(db, "todays", scheme="ud")
    team.load(
        [
            tree_of("teh/DET/2/det owls/NOUN/3/nsubj see/VERB/0/root each/DET/3/obj other/ADJ/4/fixed"),
            tree_of("wrens/NOUN/2/nsubj can/AUX/3/aux sing/VERB/0/root"),
        ]
    )
    project = f"{site.address}/projects/{team.project.id}"
    tab.goto(f"{project}/tweets/{team.tweets[0].id}?layer=gold")
    expect(tab.locator("#flags")).to_contain_text("ExtPos")
    press(tab, "d '")
    expect(tab.locator("#dialog")).to_contain_text("ExtPos=PRON")
    tab.screenshot(path=tmp_path / "question.png")
    tab.keyboard.press(tab.locator("#dialog button", has_text="ExtPos=PRON").locator("kbd").inner_text())
    saved(tab)
    press(tab, "a &")
    tab.keyboard.type("the\n")
    expect(tab.locator("#flags")).to_contain_text("PronType")
    saved(tab)
    words = team.tree(team.lead, team.tweets[0], "gold").words
    assert (words[0].feats, words[0].misc, words[3].feats) == ("Typo=Yes", "CorrectForm=the", "ExtPos=PRON")

    tab.goto(f"{project}/conventions/sweep")
    tab.screenshot(path=tmp_path / "sweep.png")
    tab.get_by_label("Fix all: ud:leaf-aux-cop").click()
    expect(tab.locator("main")).to_contain_text("wrens: HEAD can → sing")
    assert heads(team.tree(team.lead, team.tweets[1], "gold")) == [2, 3, 0]
