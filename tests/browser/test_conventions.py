from playwright.sync_api import expect

from testkit.served import press, saved
from testkit.support import tree_of
from treecreeper.ud.conventions.scheme import scheme_source

TREE = "so/ADV/2/advmod tired/ADJ/0/root :(/X/2/discourse #owls/X/2/list"


def test_flags_are_fixed_or_waived_by_key_before_a_tweet_is_submitted(team, server, page):
    team.configure(annotators=1)
    team.load([tree_of(TREE)], layer="model")
    page.goto(f"{server.address}/projects/1/annotate")
    expect(page.locator("#flags .error")).to_have_count(2)
    press(page, "Enter")
    expect(page.locator("#message")).to_contain_text("“:(” is a non-syntactic emoticon")
    press(page, "'")
    expect(page.locator('[data-tag="3"]')).to_have_text("SYM")
    page.keyboard.type('"a list of birds\n')
    expect(page.locator("#flags")).to_contain_text("Waived: a list of birds")
    press(page, "c ~")
    press(page, "Enter")
    expect(page.locator("#finished")).to_be_visible()
    saved(page)
    assert team.tree(team.lead, team.tweets[0]).words[2].misc == "Syntactic=Yes"
    page.goto(f"{server.address}/projects/1/adjudicate")
    expect(page.locator("#flags")).to_contain_text("Waived: a list of birds")


def test_from_a_search_to_a_rewrite_and_back(team, server, page):
    team.load([tree_of(TREE), tree_of("so/ADV/2/advmod what/PRON/0/root")])
    before = team.export()
    page.goto(f"{server.address}/projects/1/search")
    page.get_by_text("Relation tables").click()
    page.get_by_role("link", name="advmod").click()
    page.locator(".cross tr", has_text="PRON").get_by_role("link").click()
    expect(page.locator(".word.marked .form")).to_have_text(["so", "what"])
    page.goto(f"{server.address}/projects/1/rewrites")
    page.get_by_label("A pattern").fill("pattern { X [form=so] } commands { X.upos = INTJ }")
    page.get_by_role("button", name="Preview").click()
    page.get_by_label("Change tweet 1").uncheck()
    expect(page.locator("main")).to_contain_text("unticked · 1")
    page.reload()
    expect(page.get_by_label("Change tweet 1")).not_to_be_checked()
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("main")).to_contain_text("changed · 1")
    # The page has reloaded by itself, and keeps what the job said.
    expect(page.locator("[data-bulk]")).to_have_count(0)
    expect(page.locator("p.notice")).to_have_text("The rewrite is applied. Trees: 1 changed; 1 unticked.")
    assert team.export() == before.replace(
        "ADV\t_\t_\t2\tadvmod\t_\t_\n2\twhat", "INTJ\t_\t_\t2\tadvmod\t_\t_\n2\twhat"
    )
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("h1")).to_contain_text("undone")
    assert team.export() == before


def test_a_rewrite_keeps_the_searchs_trees_and_warns_of_its_harm(team, server, page):
    for split in ("train", "dev"):
        team.load([tree_of(f"{split * 3}/NOUN/2/nsubj go/VERB/0/root")], layer="first", split=split)
    page.goto(f"{server.address}/projects/1/search?q=pattern{{X[upos=NOUN]}}")
    page.get_by_label("Layer").select_option(label="first")
    page.get_by_label("Split").select_option("dev")
    page.get_by_role("button", name="Search").click()
    page.get_by_role("link", name="Rewrite these").click()
    area = page.get_by_label("A pattern")
    area.fill(area.input_value().replace("{  }", "{ X.deprel = nsubjj }"))
    page.get_by_role("button", name="Preview").click()
    expect(page.locator(".tweets .flag")).to_have_text(["New error: The tweebank scheme has no relation nsubjj."])
    expect(page.locator(".problem")).to_have_text("Trees with a new error unknown-relation: 1")
    page.get_by_role("button", name="Untick them all").click()
    expect(page.get_by_label("Change tweet 2")).not_to_be_checked()
    page.get_by_role("link", name="Edit", exact=True).click()
    expect(page.get_by_label("first")).to_be_checked()
    expect(page.get_by_label("gold")).not_to_be_checked()
    expect(page.get_by_label("Split")).to_have_value("dev")


def test_the_sweep_runs_the_validator_and_a_review_dismisses_what_it_shows(team, server, page):
    trees = [tree_of(f"{word}/INTJ/3/discourse the/DET/3/det cat/NOUN/0/root") for word in ("oh", "hm", "wow")]
    trees[0].words[2].upos, trees[0].words[2].feats = "ADV", "odd=yes"
    team.load(trees)
    page.goto(f"{server.address}/projects/1/conventions/sweep")
    expect(page.get_by_role("link", name="ud:invalid-feature")).to_be_visible()
    page.get_by_label("UD's validator too").uncheck()
    expect(page.locator("main")).to_contain_text("UD's validator was not run.")
    page.get_by_role("link", name="Review queue").click()
    page.get_by_role("button", name="Look for errors").click()
    cat = page.locator("section", has=page.locator("mark", has_text="cat"))
    cat.get_by_role("button", name="It is right").click()
    expect(cat).to_have_count(0)


def test_the_scheme_is_checked_and_shows_what_it_breaks(team, server, page):
    team.load([tree_of("so/ADV/2/advmod what/PRON/0/root")])
    page.goto(f"{server.address}/projects/1/conventions/scheme")
    area = page.get_by_label("Tags, relations and rules")
    rule = "[[rules]]\nid = 'so'\ntitle = 'So'\nmessage = 'No {X}.'\npatterns = ['pattern { X [form=so] }']\n"
    area.fill(f"{area.input_value()}{rule}good = ['so/ADV/0/root']")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("Rule so: It flags its good example")
    area.fill(area.input_value().replace("good = ['so/", "bad = ['so/"))
    page.get_by_role("button", name="Save").click()
    expect(page.locator("main")).to_contain_text("error: No “so”.")
    page.get_by_role("link", name="Guidelines").click()
    expect(page.locator("#so .wrong .form")).to_have_text("so")


def test_candidates_are_screened_by_key(team, server, page):
    page.goto(f"{server.address}/projects/1/import")
    page.get_by_label("Or paste").fill("one\ntwo\nthree")
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("link", name="Keep or reject").click()
    for candidate, key in (("one", "y"), ("two", "y"), ("three", "Backspace"), ("two", "n"), ("three", "y")):
        expect(page.locator(".candidate")).to_have_text(candidate)
        page.wait_for_load_state()
        page.keyboard.press(key)
    page.get_by_role("button", name="Import the 2 kept").click()
    expect(page.locator("main")).to_contain_text("1 rejected posts left out")
    assert [tweet.text for tweet in team.tweets] == ["one", "three"]


def test_a_blocked_release_links_to_its_tweets_and_goes_on_without_them(team, server, page):
    team.load([tree_of("owls/NOUN/0/root"), tree_of("bats/ODD/0/root")])
    page.goto(f"{server.address}/projects/1/releases")
    page.get_by_role("button", name="Make the release").click()
    expect(page.get_by_role("link", name="Tweet 2").first).to_have_attribute("href", "/projects/1/tweets/2?layer=gold")
    page.get_by_role("button", name="Release without these").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert download.value.suggested_filename == "en_birds-ud-1.0.zip"


def test_the_editor_offers_the_validators_relations_and_auxiliaries(team, site, tab):
    team.project.scheme_source = scheme_source("ud-social")
    team.load([tree_of("it/PRON/4/nsubj will/AUX/4/aux be/AUX/4/cop late/ADJ/0/root")])
    tab.goto(f"{site.address}/projects/1/tweets/1?layer=gold")

    def offered(cell):
        tab.get_by_label(cell).focus()
        return tab.locator("#offered option").evaluate_all("options => options.map((option) => option.value)")

    assert {"will", "ought"} < set(offered("lemma of 2"))
    assert offered("lemma of 3") == ["be"]
    assert offered("lemma of 4") == []
    assert "nsubj:outer" in offered("deprel of 1")
