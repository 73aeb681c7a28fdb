from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from testkit.served import drag, press, saved, sign_in
from testkit.support import case, case_text, forms, tree_of
from treecreeper.annotator.models.preannotation import preannotate
from treecreeper.annotator.store.tables import new_key
from treecreeper.ud import conllu


@pytest.fixture
def open_gold(team, site, tab):
    def open_it(source):
        team.load(case(source) if isinstance(source, str) else source)
        tab.goto(f"{site.address}/projects/1/tweets/{team.tweets[-1].id}?layer=gold")
        expect(tab.locator("#drawing .word").first).to_be_visible()
        return tab

    return open_it


def gold(team):
    return team.tree(team.lead, team.tweets[-1], "gold")


def boxes(page, selector):
    return page.locator(selector).evaluate_all("all => all.map(each => each.getBoundingClientRect().toJSON())")


def test_a_three_part_multiword_token_by_keyboard_alone(open_gold, team):
    page = open_gold("07_three_part_mwt.conllu")
    press(page, "b - ArrowLeft ArrowLeft Space ArrowLeft ArrowLeft ArrowLeft Space =")
    for word, deprel, upos, lemma in (("c", "advm", "part", "not"), ("d", "aux", "aux", "have")):
        page.keyboard.type(f"{word}e/{deprel}\n.{upos}\n")
        saved(page)
        page.keyboard.type(f",{lemma}\n")
        saved(page)
    press(page, "Enter")
    assert team.export() == case_text("07_three_part_mwt.expected")


def test_undo_works_after_a_reload(open_gold, team):
    page = open_gold("08_merge_with_children.conllu")
    press(page, "b +")
    assert team.export() == case_text("08_merge_with_children.expected")
    page.reload()
    press(page, "Control+z")
    assert team.export() == case_text("08_merge_with_children.conllu")


def test_a_split_falls_in_the_right_place_among_emoji(open_gold, team):
    press(open_gold("12_emoji.expected"), "e - 1")
    assert forms(gold(team))[4:] == ["d", "ay", "3️⃣"]
    press(open_gold([tree_of("👩🏽‍🚀🚀day/X/0/root")]), "a - 2")
    assert forms(gold(team)) == ["👩🏽‍🚀🚀", "day"]


def test_markup_stays_text_in_the_drawing_and_its_files(open_gold):
    page = open_gold("14")
    literal = ["i", "<3", "<b>plums</b>", "&amp;", "figs", ">_<"]
    expect(page.locator("#drawing .form")).to_have_text(literal)
    page.get_by_role("button", name="Export and more").click()
    files = {}
    for kind in ("SVG", "PNG", "LaTeX"):
        with page.expect_download() as download:
            page.locator("#panel").get_by_text(kind).click()
        files[kind] = download.value.path().read_bytes()
    assert [each.text for each in ElementTree.fromstring(files["SVG"]).iter() if each.get("class") == "form"] == literal
    assert files["PNG"].startswith(b"\x89PNG")
    assert rb"\textless{}b\textgreater{}plums" in files["LaTeX"]


def test_right_to_left_and_invisible_characters(open_gold):
    page = open_gold("15")
    lefts = [box["left"] for box in boxes(page, "#drawing .form")]
    assert lefts == sorted(lefts, reverse=True)
    sign, letter = page.locator("#drawing .form").first.evaluate("text => [0, 1].map(i => text.getExtentOfChar(i).x)")
    assert sign < letter
    expect(open_gold("24_invisible_nfd.exp").locator("#drawing .form")).to_have_text(
        ["café", "re‹zwsp›opens", "to‹shy›day"]
    )


def test_the_table_and_the_text_view_edit_all_columns(open_gold, team):
    page = open_gold("06")
    page.get_by_label("lemma of 0.1").fill("put")
    page.get_by_label("feats of 1").fill("Number=Plur|Case=Nom")
    press(page, "Enter")
    assert (gold(team).empty_nodes[0][0].lemma, gold(team).words[0].feats) == ("put", "Case=Nom|Number=Plur")
    expect(page.locator(".arc.enhanced text")).to_have_text(["obj", "advmod", "root"])
    press(page, "$")
    area = page.get_by_label("CoNLL-U")
    area.fill(area.input_value().replace("\tADV\t", "\tADV "))
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("#message")).to_contain_text("line 5: expected 10 columns")
    area.fill(area.input_value().replace("\tADV ", "\tNOUN\t"))
    page.get_by_role("button", name="Apply").click()
    saved(page)
    assert gold(team).words[1].upos == "NOUN"


def test_a_cell_that_is_still_being_typed_survives_a_reload(open_gold, team):
    page = open_gold("22")
    page.get_by_label("lemma of 1").click()
    page.keyboard.type("!")
    page.reload()
    expect(page.get_by_label("lemma of 1")).to_have_value("Juno!")


def test_the_model_mends_a_cycle_and_shows_what_moved(team, site, tab):
    team.load(["the cat is happy"])
    preannotate(team.db, team.project)
    tab.goto(f"{site.address}/projects/1/annotate")
    expect(tab.locator(".option")).to_have_count(9)
    press(tab, "% d c")
    expect(tab.locator("#message")).to_contain_text("cycle")
    press(tab, "% d c")
    expect(tab.locator('.arc.moved[data-relation="3"] text')).to_contain_text("↻")
    press(tab, "?")
    expect(tab.get_by_role("dialog")).to_contain_text("Submit, and go to the next tweet")


def test_edits_outlive_a_dead_server_and_a_closed_tab(page, team, server, new_page):
    team.load(case("22"))
    page.goto(f"{server.address}/projects/1/tweets/1?layer=gold")
    expect(page.locator("#drawing .word").first).to_be_visible()
    server.kill()
    page.keyboard.type("a.propn\neb/obl\n")
    expect(page.locator("#save-state")).to_contain_text("Offline: 3 edits kept here")
    expect(page.locator('[data-tag="1"]')).to_have_text("PROPN")
    other = new_page(beside=page)
    page.close()
    server.start()
    other.goto(server.address)
    saved(other)
    assert [(word.upos, word.head, word.deprel) for word in gold(team).words[::4]] == [
        ("PROPN", 2, "nsubj"),
        ("NOUN", 2, "obl"),
    ]


def test_edits_wait_out_an_expired_sign_in(open_gold, team, site, new_page):
    page = open_gold("22")
    team.lead.user.session_key = new_key()
    team.db.commit()
    page.keyboard.type("a.propn\n")
    expect(page.locator("#save-state")).to_contain_text("Sign in again")
    sign_in(new_page(beside=page), site, "lead")
    saved(page)
    assert gold(team).words[0].upos == "PROPN"


def test_a_conflict_keeps_the_second_edit_across_a_reload(open_gold, team, site, new_page):
    first = open_gold("22")
    second = sign_in(new_page(), site, "lead")
    second.goto(first.url)
    second.context.set_offline(True)
    second.keyboard.type("a.sym\n")
    drag(first, 2, 5)
    first.keyboard.type("a.propn\n")
    saved(first)
    second.context.set_offline(False)
    expect(second.get_by_role("alert")).to_contain_text("Your edit (Juno: SYM) is kept here")
    second.reload()
    assert gold(team).words[0].upos == "PROPN"
    second.get_by_role("button", name="Apply mine").click()
    saved(second)
    assert (gold(team).words[0].upos, gold(team).words[4].head) == ("SYM", 2)


def test_a_question_reaches_the_lead_and_stays_out_of_the_tree(open_gold, team, site):
    page = open_gold("22")
    press(page, "e #")
    page.keyboard.type("whose <binoculars>?")
    page.get_by_label("On the word").check()
    page.get_by_label("Needs a ruling").check()
    page.get_by_role("button", name="Send").click()
    saved(page)
    page.goto(f"{site.address}/projects/1")
    expect(page.locator("main")).to_contain_text("whose <binoculars>?")
    page.get_by_role("link", name="Juno spotted").click()
    expect(page.locator("#panel")).to_contain_text("On “binoculars”")
    page.get_by_role("button", name="Resolve").click()
    expect(page.locator("#panel")).to_contain_text("resolved")
    assert conllu.write(gold(team)) == case_text("22")


def test_history_restores_and_the_lead_corrects_the_text(open_gold, team):
    page = open_gold("22")
    press(page, "e b @")
    expect(page.locator("#panel")).to_contain_text("binoculars: HEAD herons → spotted")
    page.get_by_role("button", name="Restore").click()
    saved(page)
    assert team.export() == case_text("22")
    page.get_by_role("button", name="Export and more").click()
    page.get_by_role("button", name="Correct the text").click()
    page.get_by_role("dialog").get_by_role("textbox").fill("Juno spotted egrets with binoculars")
    page.keyboard.press("Enter")
    expect(page.locator("#drawing")).to_contain_text("egrets")


def test_a_reply_shows_its_parent_and_can_be_skipped_with_a_reason(team, site, tab):
    team.load(case("25"))
    tab.goto(f"{site.address}/projects/1/tweets/4")
    expect(tab.locator("#post")).to_contain_text("the library cat has a new scarf")
    tab.keyboard.type("!no context\n")
    expect(tab.locator("#title")).to_contain_text("Tweet 1")
    saved(tab)
    assert team.view(team.lead, team.tweets[3])["note"] == "no context"


def test_line_breaks_are_shown_and_survive_a_correction(team, site, tab):
    team.load(case("36"))
    preannotate(team.db, team.project)
    tab.goto(f"{site.address}/projects/1/tweets/{team.tweets[0].id}?layer=gold")
    expect(tab.locator("#drawing .line-break")).to_have_count(2)
    assert "today\nI forgot" in tab.locator("#post").inner_text()
    tab.get_by_role("button", name="Export and more").click()
    tab.get_by_role("button", name="Correct the text").click()
    tab.get_by_role("dialog").get_by_role("textbox").press("Control+End")
    tab.keyboard.press("Shift+Enter")
    tab.keyboard.type("Sigh")
    tab.keyboard.press("Enter")
    expect(tab.locator("#drawing .line-break")).to_have_count(3)
    assert team.tweets[0].text == "Rain again today\nI forgot my umbrella\nWhat a week\nSigh"
