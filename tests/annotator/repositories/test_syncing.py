"""Pulling and pushing, against a bare repository that a colleague works in too."""

import io
import json

import pytest

from testkit.git_servers import Repository, git, served
from testkit.support import run, tree_of
from treecreeper.annotator.auth.access import Actor
from treecreeper.annotator.imports import importing, text_changes
from treecreeper.annotator.imports.import_reports import ImportOptions
from treecreeper.annotator.privacy import takedown
from treecreeper.annotator.repositories import remotes, sentence_ids, syncing
from treecreeper.annotator.treebank import sent_ids, splits
from treecreeper.errors import ConflictError, UserError
from treecreeper.ud import conllu

TRAIN, DEV, TEST = (f"en_birds-ud-{split}.conllu" for split in ("train", "dev", "test"))


def block(name, noun, lemma="_", verb="hunt"):
    tree = tree_of(f"{noun}/NOUN/2/nsubj {verb}/VERB/0/root")
    tree.words[0].lemma = lemma
    tree.set_comment("sent_id", name, first=True)
    return conllu.write(tree)


A, B, C = block("train_1", "owls"), block("train_2", "nightingales"), block("dev_1", "frogs")
NEW_A = block("train_1", "owls", "owl")


def tied(team, tmp_path, files):
    repository = Repository(tmp_path, files)
    run("git", "tie", "birds", repository.bare)
    if files:
        run("git", "pull", "birds")
    return repository


@pytest.fixture
def repository(team, tmp_path):
    return tied(team, tmp_path, {TRAIN: A + B, DEV: C, "README.md": "Birds\n", "notes.txt": "no tweet\n"})


def tweet_of(team, start):
    return next(tweet for tweet in team.tweets if tweet.text.startswith(start))


def set_lemma(team, start, lemma, actor=None):
    team.edit(actor or team.lead, tweet_of(team, start), "set", "gold", word=1, cells={"lemma": lemma})


def add_tweet(team, noun, split, source_id=None):
    team.load(json.dumps({"text": f"{noun} hunt", "id": source_id}), "posts.jsonl", split=split)
    team.hand_in(team.lead, team.tweets[-1], tree_of(f"{noun}/NOUN/2/nsubj hunt/VERB/0/root"), "gold")


def push(*options):
    return run("git", "push", "birds", *options)


def pull():
    return run("git", "pull", "birds").strip()


@pytest.mark.on_servers
def test_a_push_commits_the_changed_trees_and_names_their_authors(team, repository, home):
    assert [(tweet.text, tweet.split) for tweet in team.tweets] == [
        ("frogs hunt", "dev"),
        ("owls hunt", "train"),
        ("nightingales hunt", "train"),
    ]
    start = repository.head
    assert push() == "There is nothing to push.\n"
    set_lemma(team, "owls", "owl", team.member("anna", "adjudicator"))
    assert push("--dry-run") == f"{TRAIN}:\n  changed train_1 (anna)\nReady to push: 1 tree changed.\n"
    assert repository.head == start
    push("--message", "Add a lemma")
    assert repository.message == f"Add a lemma\n\n{TRAIN}:\n  changed train_1 (anna)"
    assert git(repository.bare, "diff", "--numstat", start, "dev") == f"1\t1\t{TRAIN}\n"
    assert repository.read(TRAIN) == NEW_A + B
    assert push() == "There is nothing to push.\n"
    assert list(home.folder.glob("scratch/*")) == []


@pytest.mark.parametrize("lemma", ["owlet", "_"])
def test_a_pushed_tree_is_no_change_of_the_repositorys(team, repository, lemma):
    set_lemma(team, "owls", "owl")
    push()
    set_lemma(team, "owls", lemma)
    repository.commit({DEV: block("dev_1", "frogs", "frog")})
    assert "Pulled first: 0 new, 2 already there, 0 conflicts, 1 updated" in push()
    assert repository.read(TRAIN) == block("train_1", "owls", lemma) + B
    assert team.export(split="dev") == repository.read(DEV) == block("dev_1", "frogs", "frog")


def test_a_tree_that_changed_on_both_sides_is_pushed_only_once_adjudicated(team, repository):
    set_lemma(team, "owls", "owl")
    repository.commit({TRAIN: (theirs := block("train_1", "owls", "Owl") + B)})
    assert "1 conflict" in push()
    assert repository.read(TRAIN) == theirs
    team.edit(team.lead, tweet_of(team, "owls"), "submit", "gold")
    push()
    assert repository.read(TRAIN) == NEW_A + B


def test_neither_a_draft_nor_an_older_text_replaces_a_tree(team, repository):
    team.edit(team.lead, tweet_of(team, "frogs"), "set", "gold", word=1, cells={"upos": "_"})
    set_lemma(team, "owls", "owl")
    repository.commit({TRAIN: block("train_1", "owlets") + B})
    patch = syncing.prepare(team.db, team.lead).patch
    assert (patch.changes, [each.sent_id for each in patch.held]) == ([], ["dev_1", "train_1"])


def test_a_push_commits_only_what_its_preview_showed_and_only_once(team, repository):
    set_lemma(team, "owls", "owl")
    set_lemma(team, "frogs", "frog")
    key = syncing.prepare(team.db, team.lead).key
    set_lemma(team, "frogs", "toad")
    set_lemma(team, "nightingales", "nightingale")
    told = syncing.push(team.db, team.lead, key)
    assert f"since the preview: 1 (t{tweet_of(team, 'frogs').id})." in told
    assert told.endswith("Still waiting for another push: 2 trees changed.")
    assert (repository.read(TRAIN), repository.read(DEV)) == (NEW_A + B, C)
    with pytest.raises(ConflictError, match="has been pushed"):
        syncing.push(team.db, team.lead, key)


def test_a_branch_that_moves_during_the_push_is_pulled_and_never_forced(team, repository):
    theirs = [{DEV: block("dev_1", "frogs", "frog")}]

    def overtake(request):
        if theirs and request.args.get("service") == "git-receive-pack":
            repository.commit(theirs.pop())

    set_lemma(team, "owls", "owl")
    with served(repository, "secret", overtake) as address:
        run("git", "tie", "birds", address, "--token-stdin", input="secret\n")
        assert "1 updated from their file. Pushed" in push()
    assert git(repository.bare, "log", "--format=%an", "dev").split() == ["Treecreeper", "colleague", "colleague"]
    assert (repository.read(TRAIN), repository.read(DEV)) == (NEW_A + B, block("dev_1", "frogs", "frog"))


@pytest.mark.on_servers
def test_new_trees_join_their_splits_files_and_are_known_at_the_next_pull(team, repository):
    run("git", "ids", "birds", "{split}_{n}")
    team.load(["eels hunt"], split="train")
    add_tweet(team, "eels", "train", "1910000000000000001")
    add_tweet(team, "newts", "test")
    push()
    assert repository.read(TRAIN) == A + B + block("train_3", "eels")
    assert repository.read(TEST) == block("test_1", "newts")
    assert pull() == "0 new, 5 already there, 0 conflicts"
    repository.commit({TRAIN: A + B + block("train_3", "elvers"), TEST: block("test_1", "newts", "newt")})
    assert pull() == "0 new, 3 already there, 0 conflicts, 2 updated from their file"
    assert push() == "There is nothing to push.\n"


def test_a_copy_of_a_dev_tweet_is_not_pushed_into_train(team, repository):
    add_tweet(team, "Frogs", "train")
    patch = syncing.prepare(team.db, team.lead).patch
    assert (patch.changes, [each.tweet_id for each in patch.held]) == ([], [team.tweets[-1].id])


def test_an_id_that_a_colleague_takes_first_is_theirs(team, repository):
    run("git", "ids", "birds", "{split}_{n}")
    add_tweet(team, "eels", "dev")
    assert "added dev_2" in push("--dry-run")
    repository.commit({DEV: C + block("dev_2", "newts")})
    assert "Pulled first: 1 new" in push()
    assert repository.read(DEV) == C + block("dev_2", "newts") + block("dev_3", "eels")


@pytest.mark.parametrize("pattern", ["{split}", "{n}{n}", "{n.real}", "a b{n}", "{n}\n# x", "{n:099}"])
def test_a_pattern_has_one_number_and_nothing_else_to_fill_in(team, pattern):
    with pytest.raises(UserError, match="A pattern for ids"):
        sentence_ids.set_pattern(team.db, team.lead, pattern)


def test_what_was_deleted_in_the_repository_stays_deleted(team, repository):
    set_lemma(team, "owls", "owl")
    repository.commit({TRAIN: B, DEV: None})
    assert "There is nothing to push." in push()


def test_a_tweet_with_two_sentences_is_written_joined_and_keeps_its_roots_here(team, repository):
    team.load(["eels hunt cats nap"], split="dev")
    tree = tree_of("eels/NOUN/2/nsubj hunt/VERB/0/root cats/NOUN/4/nsubj nap/VERB/0/root")
    team.hand_in(team.lead, team.tweets[-1], tree, "gold")
    push()
    assert "\t2\tparataxis\t" in repository.read(DEV)
    assert pull() == "0 new, 4 already there, 0 conflicts"
    assert team.tree(team.lead, team.tweets[-1], "gold").roots == [2, 4]
    assert push() == "There is nothing to push.\n"
    set_lemma(team, "eels", "eel")
    assert "1 tree changed" in push()


def test_a_tweet_that_the_lead_moves_changes_files(team, repository):
    splits.move(team.db, team.lead, tweet_of(team, "owls"), "dev")
    team.db.commit()
    push()
    assert (repository.read(TRAIN), repository.read(DEV)) == (B, C + A)
    assert pull() == "0 new, 3 already there, 0 conflicts"


def test_a_cut_and_a_join_are_written_in_place(team, repository):
    text_changes.cut(team.db, team.lead, tweet := tweet_of(team, "owls"), tweet.text, len("owls"))
    team.db.commit()
    push()
    assert [tree.text for tree in conllu.read(repository.read(TRAIN).split("\n"))] == [
        "owls",
        "hunt",
        "nightingales hunt",
    ]
    assert pull() == "0 new, 4 already there, 0 conflicts"
    text_changes.join_with_next(team.db, team.lead, tweet := tweet_of(team, "owls"), tweet.text)
    team.db.commit()
    push()
    assert [tree.text for tree in conllu.read(repository.read(TRAIN).split("\n"))] == ["owls hunt", "nightingales hunt"]


def test_removed_words_leave_the_files_and_do_not_come_back(team, repository):
    assert str(repository.bare) in " ".join(takedown.take_down(team.db, team.lead, ["train_2"]).lines())
    run("redact", "birds", "dev_1", "NAME hunt")
    assert "taken down" in pull()
    push()
    assert (repository.read(TRAIN), repository.read(DEV)) == (A, block("dev_1", "NAME"))


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: "\n" + text.replace("\n\n", "\n\n\n", 1),
    ],
)
def test_a_file_keeps_its_line_ends_and_its_other_bytes(team, tmp_path, saved):
    repository = tied(team, tmp_path, {TRAIN: saved(A + B).rstrip()})
    set_lemma(team, "owls", "owl")
    push()
    assert repository.read(TRAIN) == saved(NEW_A + B).rstrip()
    add_tweet(team, "eels", "train")
    push()
    assert repository.read(TRAIN) == saved(NEW_A + B + block("t3", "eels"))


def test_a_file_that_came_with_crlf_exports_with_it_until_it_comes_without(team, tmp_path):
    for text in (A + B, (A + B).replace("\n", "\r\n"), A + B):
        team.load(text, TRAIN)
        run("export", "birds", "--out", tmp_path / "out")
        assert (tmp_path / "out" / TRAIN).read_bytes() == text.encode()


def test_a_first_push_fills_an_empty_repository(team, tmp_path):
    repository = tied(team, tmp_path, None)
    assert "no CoNLL-U files" in run("git", "pull", "birds", status=1)
    add_tweet(team, "eels", "train")
    push()
    assert (repository.names, repository.read(TRAIN)) == ([TRAIN], block("t1", "eels"))


def test_a_pull_that_cannot_be_done_says_why_and_loses_nothing(team, repository):
    waiting = importing.preview(team.db, team.lead, [("posts.txt", io.BytesIO(b"eels hunt"))], ImportOptions())
    assert "The preview of posts.txt is waiting" in run("git", "pull", "birds", status=1)
    importing.discard(team.db, team.project, waiting.id)
    pulled = repository.head
    repository.commit({TRAIN: NEW_A + B, DEV: "<<<<<<< HEAD\n" + C})
    assert f"{DEV} has" in run("git", "push", "birds", status=1)
    assert (team.export(), remotes.get(team.db, team.project).head) == (C + A + B, pulled)
    run("git", "tie", "birds", repository.bare, "--branch", "main")
    assert "no branch main. It has: dev." in run("git", "pull", "birds", status=1)


@pytest.mark.parametrize("edited", ["owls", "nightingales"])
def test_a_push_says_that_a_takedown_after_its_preview_still_waits(team, repository, edited):
    set_lemma(team, edited, "owl")
    key = syncing.prepare(team.db, team.lead).key
    assert "Removed 1 tweet." in run("takedown", "birds", "train_2")
    told = syncing.push(team.db, team.lead, key)
    assert "Still waiting for another push: 1 tree removed. What was taken down" in told
    assert "nightingales" in repository.read(TRAIN)
    assert "waiting" not in push()
    assert "nightingales" not in repository.read(TRAIN)


def test_a_new_tree_is_shown_and_found_by_the_id_that_it_was_pushed_with(team, repository):
    sentence_ids.set_pattern(team.db, team.lead, "{split}_{n}")
    add_tweet(team, "herons", "train")
    push()
    team.db.expire_all()
    tweet, ann = tweet_of(team, "herons"), team.member("ann")
    for actor, name, found in [(team.lead, "train_3", [tweet]), (ann, f"t{tweet.id}", [])]:
        assert sent_ids.of_tweet(actor, tweet) == sent_ids.of_tweets(team.db, actor, [tweet.id])[tweet.id] == name
        assert sent_ids.named(team.db, actor, "train_3") == found


def test_a_clone_that_has_the_branch_checked_out_cannot_be_tied(team, repository):
    operator = Actor(team.project, None)
    for path in (repository.clone, repository.clone / ".git"):
        with pytest.raises(UserError, match="has the branch dev checked out"):
            remotes.tie(team.db, operator, str(path), "dev")
    git(repository.clone, "switch", "--create", "other")
    assert remotes.tie(team.db, operator, str(repository.clone), "dev").address == str(repository.clone)
