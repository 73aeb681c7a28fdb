"""Plays whole campaigns in a seeded random order, and holds the product to its promises after every step.

Every change leaves a stamp that no other leaves, so a simple model can say which tree must show which stamps.
"""

import itertools
import json
import re
import shutil
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from sqlalchemy import select, true

from testkit.support import ROUNDS, Team, everything_stored, tree_of
from treecreeper.annotator.auth.access import Role, enter
from treecreeper.annotator.conventions import rewrites
from treecreeper.annotator.editor import adjudication, saving
from treecreeper.annotator.editor.operations import Operation
from treecreeper.annotator.imports import taking_back
from treecreeper.annotator.models import model_removal, model_versions, preannotation, retraining
from treecreeper.annotator.privacy import redaction, takedown
from treecreeper.annotator.reports import agreement_report, dashboard
from treecreeper.annotator.store import jobs
from treecreeper.annotator.store.home import Home
from treecreeper.annotator.store.tables import (
    GOLD,
    MODEL,
    Annotation,
    Assignment,
    Batch,
    Member,
    Revision,
    Tweet,
    new_key,
)
from treecreeper.annotator.team import assignment, handouts, people, practice, sharing, tweet_list, work_lists
from treecreeper.annotator.treebank import layers, splits, tweets
from treecreeper.annotator.workers import bulk_changes, job_runner
from treecreeper.errors import UserError
from treecreeper.parser.card import BUNDLED
from treecreeper.ud import conllu

POSTED, TREEBANKED = ["auks", "coots", "terns", "rooks", "swifts"], ["herons", "egrets", "storks"]
COLUMNS = ("form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
HANDLE = "@realperson"
ANNOTATORS, EVERYONE = ["ann", "bob", "cat"], ["ann", "bob", "cat", "judge", "lead"]
picks = st.integers(0, 59)


PROMISES = []


def promise(check):
    PROMISES.append(check)


def pick(items, number):
    items = list(items)
    return items[number % len(items)] if items else None


def town_of(bird):
    return f"{bird[::-1].title()}ville"


def text_of(bird):
    gap = "\n" if POSTED.index(bird) % 2 else " "
    return f"the {bird} saw {HANDLE}{gap}in {town_of(bird)}"


def post_of(bird):
    return json.dumps({"id": str(10**15 + POSTED.index(bird)), "text": text_of(bird)})


def predicted_sentences(bird):
    """Another parser's, of the post as it was collected."""
    saw = tree_of(f"the/DET/2/det {bird}/NOUN/3/nsubj saw/VERB/0/root {HANDLE}/PROPN/3/obj")
    return [saw, tree_of(f"in/ADP/2/case {town_of(bird)}/PROPN/0/root")]


def upstream_tree(bird, edition):
    tree = tree_of(f"the/DET/2/det {bird}/NOUN/3/nsubj sing/VERB/0/root")
    tree.set_comment("sent_id", f"upstream-{TREEBANKED.index(bird)}")
    tree.words[2].lemma = f"edition{edition}"
    return tree


def bird_of(tweet):
    return next(bird for bird in POSTED + TREEBANKED if bird in tweet.text)


def stamp_of(block):
    """People stamp the first word's lemma."""
    lemma = conllu.read_tree(block).words[0].lemma
    return lemma if lemma.startswith("stamp") else None


@dataclass
class Tab:
    """What one person has on screen. It grows stale as others work."""

    name: str
    view: dict
    key: str = field(default_factory=new_key)

    @property
    def place(self):
        return self.view["tweet"]["id"], self.view["layer"]


class Campaign(RuleBasedStateMachine):
    def __init__(self, folder):
        super().__init__()
        for path in folder.glob("*.db*"):
            path.unlink()
        self.home = Home(folder)
        self.db = self.home.session()
        self.team = Team(self.db)
        self.team.declare({"name": "ner", "kind": "spans", "values": ["LOC", "PER"]})
        self.project, self.lead = self.team.project, self.team.lead
        self.users = {name: self.team.member(name).user for name in ANNOTATORS}
        self.users |= {"judge": self.team.member("judge", Role.ADJUDICATOR).user, "lead": self.lead.user}
        if not (second := self.home.models / "second").exists():
            shutil.copytree(BUNDLED, second)
        model_versions.register(self.db, self.project, second, "uploaded")
        self.db.commit()
        self.numbers = itertools.count(1)
        self.tabs, self.sent = [], []
        self.ever_held, self.ever_gold = set(), set()
        # The model: what each import brought, what is gone, and the stamps.
        self.brought, self.taken_down, self.redacted = {}, set(), set()
        self.stamps, self.confirmed = {}, {}
        self.rewrites = []

    def teardown(self):
        self.db.close()
        self.home.engine.dispose()

    def actor(self, name):
        return enter(self.db, self.users[name], self.project.id)

    def trees(self):
        """Every tree that people made or imported, by its tweet and layer."""
        columns = Annotation.tweet_id, Annotation.layer, Annotation.state, Annotation.conllu
        rows = self.db.execute(select(*columns).where(Annotation.layer != MODEL))
        return {(tweet, layer): (state, block) for tweet, layer, state, block in rows}

    @contextmanager
    def acting(self, may_change=lambda tweet, layer: False):
        """An action touches no tree but those that it is about. One that is refused touches none."""
        before = self.trees()
        try:
            yield
            self.db.commit()
        except UserError:
            self.db.rollback()
            assert self.trees() == before
        self.db.expire_all()
        after = self.trees()
        changed = {place for place in before | after if before.get(place) != after.get(place)}
        assert [place for place in changed if not may_change(*place)] == []

    # Imports

    @initialize(
        work_on=st.sampled_from(["own", "own", "gold"]),
        annotators=st.sampled_from([2, 2, 1]),
        unanimous_to_gold=st.booleans(),
        head_start=st.lists(st.tuples(st.sampled_from(ANNOTATORS), st.booleans()), min_size=2, max_size=5),
    )
    def begin(self, head_start, **policy):
        self.team.configure(**policy, dev_percent=25)
        self.import_posts(POSTED[:2])
        self.import_treebank({TREEBANKED[0]: 0})
        self.run_all_jobs()
        for name, edits in head_start:
            self.finish_a_tweet(name, edits)

    def load(self, source, name, birds, may_change, **options):
        with self.acting(may_change):
            batch_name = f"import {next(self.numbers)}"
            self.team.load(source, name, batch_name=batch_name, **options)
            jobs.submit(self.db, self.project, jobs.PREANNOTATE)
            if batch := self.db.scalar(select(Batch.id).filter_by(name=batch_name, published=True)):
                self.brought[batch] = set(birds)

    @rule(birds=st.lists(st.sampled_from(POSTED), min_size=1, max_size=3, unique=True))
    def import_posts(self, birds):
        self.load([post_of(bird) for bird in birds], f"{next(self.numbers)}.jsonl", birds, lambda *_: False)

    @rule(editions=st.dictionaries(st.sampled_from(TREEBANKED), st.integers(0, 2), min_size=1))
    def import_treebank(self, editions):
        trees = [upstream_tree(*each) for each in editions.items()]
        self.load(trees, "treebank.conllu", editions, lambda tweet, _: self.bird(tweet) in editions)

    @rule(number=picks)
    def import_predictions(self, number):
        if bird := pick([bird for bird in map(bird_of, self.team.tweets) if bird in POSTED], number):
            birds = [bird, *sorted(self.taken_down.intersection(POSTED))]
            sentences = [sentence for each in birds for sentence in predicted_sentences(each)]
            self.load(sentences, f"{next(self.numbers)}.conllu", [bird], lambda *_: False, layer=MODEL)

    def bird(self, tweet_id):
        return bird_of(tweets.get_tweet(self.db, self.project, tweet_id))

    @rule(number=picks)
    def take_back(self, number):
        if batch := pick(self.brought, number):
            own = {tweet.id for tweet in self.team.tweets if bird_of(tweet) in self.brought[batch]}
            with self.acting(lambda tweet, _: tweet in own):
                taking_back.take_back(self.db, self.lead, batch)
                del self.brought[batch]

    @rule(number=picks)
    def take_down(self, number):
        if len(self.team.tweets) > 2:
            tweet = pick(self.team.tweets, number)
            tweet_id, bird = tweet.id, bird_of(tweet)
            with self.acting(lambda each, _: each == tweet_id):
                takedown.take_down(self.db, self.lead, [f"t{tweet_id}"])
                self.taken_down.add(bird)
                self.stamps = {place: stamp for place, stamp in self.stamps.items() if place[0] != tweet_id}
                self.confirmed = {key: kept for key, kept in self.confirmed.items() if kept[0] != tweet_id}

    @rule(number=picks)
    def redact(self, number):
        if tweet := pick([tweet for tweet in self.team.tweets if "ville" in tweet.text], number):
            tweet_id, town = tweet.id, town_of(bird_of(tweet))
            finished = {place for place, (state, _) in self.trees().items() if state == "submitted"}
            with self.acting(lambda each, _: each == tweet_id):
                redaction.redact(self.db, self.lead, tweet, tweet.text, tweet.text.replace(town, "PLACE"))
                self.redacted.add(town)
            assert {place for place, (state, _) in self.trees().items() if state == "submitted"} == finished

    # The editor

    def open_tab(self, name, tweet, layer=None):
        self.tabs = [*self.tabs[-3:], Tab(name, self.team.view(self.actor(name), tweet, layer))]

    @rule(name=st.sampled_from(ANNOTATORS))
    def ask_for_work(self, name):
        with self.acting():
            if tweet := assignment.next_tweet(self.db, self.actor(name)):
                self.open_tab(name, tweet)

    @rule(name=st.sampled_from(EVERYONE), number=picks)
    def open_any_tweet(self, name, number):
        if tweet := pick(self.team.tweets, number):
            with self.acting():
                self.open_tab(name, tweet, None if name in ANNOTATORS else GOLD)

    def send(self, tab, **change):
        """True if it was confirmed. The tab then shows the answer."""
        (tweet_id, layer), view = tab.place, tab.view
        operation = Operation(id=new_key(), tab=tab.key, seen=view["revision"], start=view["start"], change=change)
        # A submission may make gold by the project's rule, but only where there was none.
        had_gold = (tweet_id, GOLD) in self.trees()
        places = {tab.place} if had_gold else {tab.place, (tweet_id, GOLD)}
        with self.acting(lambda *place: place in places):
            actor, tweet = self.actor(tab.name), tweets.get_tweet(self.db, self.project, tweet_id)
            saving.apply(self.db, actor, tweet, layer, operation)
            tab.view = self.team.view(actor, tweet, layer)
            self.confirmed[operation.id] = tweet_id, stamp_of(self.trees()[tab.place][1])
            self.sent.append((tab.name, tweet_id, layer, operation))
        return operation.id in self.confirmed

    @precondition(lambda self: self.tabs)
    @rule(number=picks)
    def edit(self, number):
        tab = pick(reversed(self.tabs), number)
        stamp, seen = f"stamp{next(self.numbers)}by{tab.name}", tab.view["words"][0]["lemma"]
        if self.send(tab, type="set", word=tab.view["words"][0]["anchor"], cells={"lemma": stamp}):
            assert self.stamps.get(tab.place, seen) == seen, "It overwrote an edit that it had not seen"
            self.stamps[tab.place] = stamp

    @precondition(lambda self: self.tabs)
    @rule(number=picks, change=st.sampled_from([{"type": "undo"}, {"type": "redo"}]))
    def undo_or_redo(self, number, change):
        if self.send(tab := pick(reversed(self.tabs), number), **change):
            self.restamp(tab.place)

    @precondition(lambda self: self.tabs)
    @rule(number=picks, last=st.integers(0, 1), label=st.sampled_from(["LOC", "PER"]))
    def mark(self, number, last, label):
        tab = pick(reversed(self.tabs), number)
        run = {"attribute": "ner", "first": 1, "last": min(1 + last, len(tab.view["words"]))}
        if self.send_spans(tab, run, [(1, run["last"], label)]):
            assert (1, run["last"], label) in tab.view["attributes"][0]["spans"]

    def send_spans(self, tab, run, spans):
        anchors = [None, *(word["anchor"] for word in tab.view["words"])]
        ends = {"word": anchors[run["first"]], "last": anchors[run["last"]]}
        anchored = [(anchors[first], anchors[last], label) for first, last, label in spans]
        return self.send(tab, type="mark", attribute=run["attribute"], **ends, spans=anchored)

    def restamp(self, place):
        self.stamps.pop(place, None)
        if stamp := stamp_of(self.trees()[place][1]):
            self.stamps[place] = stamp

    @precondition(lambda self: self.tabs)
    @rule(number=picks)
    def submit(self, number):
        self.finish(pick(reversed(self.tabs), number))

    def finish(self, tab):
        for dispute in [each for each in tab.view["disputes"] if each["open"] and "word" in each]:
            self.decide(tab, dispute)
        for dispute in [each for each in tab.view["disputes"] if each["open"] and "attribute" in each]:
            self.send_spans(tab, dispute, dispute["options"][-1]["spans"])
        for flag in [flag for flag in tab.view["flags"] if flag["severity"] == "error"]:
            anchor = tab.view["words"][flag["word"] - 1]["anchor"]
            self.send(tab, type="waive", word=anchor, rule=flag["rule"], reason="as intended")
        shown = tab.view["words"]
        reviewed = {each["id"]: each["revision"] for each in tab.view["rivals"]}
        cells = [[node[column] for column in COLUMNS] for node in [*shown, *tab.view["multiwords"]]]
        if confirmed := self.send(tab, type="submit", reviewed=reviewed, shown=cells):
            stored = conllu.read_tree(self.trees()[tab.place][1]).words
            assert [(w.lemma, w.head) for w in stored] == [(w["lemma"], w["head"]) for w in shown]
        return confirmed

    def decide(self, tab, dispute):
        word = tab.view["words"][dispute["word"] - 1]
        option = dispute["options"][-1]
        cells = {column: option[column] for column in ("lemma", "upos", "deprel")}
        head = tab.view["words"][option["head"] - 1]["anchor"] if option["head"] else "root"
        if self.send(tab, type="set", word=word["anchor"], head=head, cells=cells):
            self.restamp(tab.place)

    @rule(name=st.sampled_from(ANNOTATORS), edits=st.booleans())
    def finish_a_tweet(self, name, edits):
        """Single steps alone would seldom bring a tweet as far as adjudication."""
        self.ask_for_work(name)
        if self.tabs and self.tabs[-1].name == name:
            if edits:
                self.edit(0)
            self.submit(0)

    @precondition(lambda self: self.tabs)
    @rule(number=picks)
    def skip(self, number):
        tab = pick(reversed(self.tabs), number)
        finished = self.team.export()
        if self.send(tab, type="skip", reason="unclear"):
            assert self.team.export() == finished, "A skip dropped a finished gold tree"

    @precondition(lambda self: self.sent)
    @rule(number=picks)
    def send_again(self, number):
        name, tweet_id, layer, operation = pick(self.sent, number)
        before = self.db.scalars(select(Revision.id)).all()
        with self.acting():
            saving.apply(self.db, self.actor(name), tweets.get_tweet(self.db, self.project, tweet_id), layer, operation)
        assert self.db.scalars(select(Revision.id)).all() == before

    # Adjudication and assignment

    @rule(at_once=st.booleans())
    def adjudicate(self, at_once):
        with self.acting():
            if tweet := adjudication.next_to_adjudicate(self.db, self.project, None):
                self.open_tab("judge", tweet, GOLD)
        if tweet and at_once:
            assert self.finish(self.tabs[-1]), "A fresh adjudication with every dispute decided was refused"
            assert tweet.status == "gold"

    @rule(number=picks)
    def correct_a_submitted_tree(self, number):
        """Gold that was made without the correction must go back to adjudication."""
        tree = self.a_submission(number)
        # The tree of an upstream file is nobody's.
        if tree and (name := {user.id: name for name, user in self.users.items()}.get(tree.user_id)):
            tweet, before = tweets.get_tweet(self.db, self.project, tree.tweet_id), tree.revision
            with self.acting():
                self.open_tab(name, tweet)
            if self.tabs[-1].place == (tweet.id, tree.layer):
                had_gold = tweet.status == "gold" and not tweet.practice and not tree.practice
                self.edit(0)
                assert tweet.status == "reopened" or not had_gold or tree.revision == before

    def a_submission(self, number):
        submitted = select(Annotation).where(Annotation.user_id.is_not(None), Annotation.state == "submitted")
        return pick(self.db.scalars(submitted.order_by(Annotation.id)), number)

    @rule(number=picks)
    def send_back(self, number):
        if tree := self.a_submission(number):
            place, tweet = (tree.tweet_id, tree.layer), tweets.get_tweet(self.db, self.project, tree.tweet_id)
            with self.acting(lambda *each: each == place):
                adjudication.send_back(self.db, self.actor("judge"), tweet, tree.layer, tree.revision, "look again")

    @rule(number=picks, confirmed=st.booleans())
    def accept(self, number, confirmed):
        if tree := self.a_submission(number):
            gold, tweet = (tree.tweet_id, GOLD), tweets.get_tweet(self.db, self.project, tree.tweet_id)
            with self.acting(lambda *each: each == gold):
                replaced = layers.find(self.db, tweet, GOLD)
                seen = replaced.revision if replaced and confirmed else 0
                adjudication.accept(self.db, self.actor("judge"), tweet, tree.layer, tree.revision, seen)
                if confirmed:
                    self.restamp(gold)

    def order(self, change):
        with self.acting():
            bulk_changes.submit(self.db, self.lead, change)

    @rule(which=st.sampled_from(["unanimous", "single"]))
    def accept_in_bulk(self, which):
        self.order(bulk_changes.Accepting(which=which, batch=None))

    @rule(name=st.sampled_from(ANNOTATORS))
    def give_back(self, name):
        with self.acting():
            handouts.give_back(self.db, self.actor(name), self.users[name].id)

    @rule(name=st.sampled_from(ANNOTATORS), number=picks, undo=st.booleans())
    def assign(self, name, number, undo):
        if batch := pick(self.brought, number):
            self.order(bulk_changes.Assigning(batch=batch, user=self.users[name].id, undo=undo))

    @rule(names=st.sets(st.sampled_from(ANNOTATORS), min_size=1), number=picks, per_tweet=st.sampled_from([None, 1]))
    def share_a_batch(self, names, number, per_tweet):
        if batch := pick(self.brought, number):
            with self.acting():
                sharing.share_batch(self.db, self.lead, batch, sorted(self.users[n].id for n in names), per_tweet)

    @rule(number=picks, undo=st.booleans())
    def use_a_batch_for_practice(self, number, undo):
        if batch := pick(self.brought, number):
            before = self.agreement()
            with self.acting():
                practice.change_batch(self.db, self.lead, batch, undo=undo)
            assert self.agreement() == before

    @rule(name=st.sampled_from(EVERYONE))
    def assign_a_list_and_open_its_first_tweet(self, name):
        with self.acting():
            work = work_lists.create(self.db, self.lead, tweet_list.as_list(self.db, self.lead, tweet_list.Filter()))
            work_lists.save(self.db, self.lead, work, "all")
            work_lists.assign(self.db, self.lead, work, self.users[name].id)
            if item := work_lists.first_to_do(self.db, self.actor(name), work):
                tweet = tweets.get_tweet(self.db, self.project, item.tweet_id)
                self.open_tab(name, tweet, item.layer or work_lists.usual_layer(self.actor(name), tweet))

    @rule(name=st.sampled_from(ANNOTATORS), active=st.booleans())
    def change_member(self, name, active):
        with self.acting():
            people.change_member(self.db, self.lead, self.users[name].id, Role.ANNOTATOR, active=active)

    @rule()
    def let_days_pass(self):
        with self.acting():
            for place in self.db.scalars(select(Assignment)):
                place.touched_at -= timedelta(days=3)
            assignment.take_back_idle(self.db, self.project)

    @rule(number=picks, wanted=st.booleans())
    def set_practice(self, number, wanted):
        if tweet := pick(self.team.tweets, number):
            before = self.agreement()
            with self.acting():
                adjudication.set_practice(self.db, self.lead, tweet, practice=wanted)
            assert self.agreement() == before

    def agreement(self):
        report = agreement_report.project_report(self.db, self.project, agreement_report.Scope())
        return report and report.overall.tweets

    @rule(number=picks, split=st.sampled_from(["train", "dev"]))
    def move(self, number, split):
        if tweet := pick(self.team.tweets, number):
            with self.acting():
                splits.move(self.db, self.lead, tweet, split)

    # Rewrites

    @rule()
    def rewrite(self):
        request = f"pattern {{ X [form=the] }} commands {{ X.__MISC__Rewrite{next(self.numbers)} = Yes }}"
        with self.acting():
            rewrite = rewrites.preview(self.db, self.lead, request)
            self.rewrites.append(rewrite.id)
            rewrites.confirm(self.db, self.lead, rewrite)
            bulk_changes.submit(self.db, self.lead, bulk_changes.Rewriting(rewrite=rewrite.id, undo=False))

    @rule(request=st.sampled_from(["pattern { X [form=the] } commands { X.lemma = THE }", "fix root-relation"]))
    def keep_a_rewrite_of_the_preannotation(self, request):
        with self.acting():
            rewrite = rewrites.preview(self.db, self.lead, request, [MODEL])
            self.rewrites.append(rewrite.id)
            rewrites.keep(self.db, self.lead, rewrite, is_kept=True)
            rewrites.confirm(self.db, self.lead, rewrite)
            bulk_changes.submit(self.db, self.lead, bulk_changes.Rewriting(rewrite=rewrite.id, undo=False))

    @precondition(lambda self: self.rewrites)
    @rule(number=picks)
    def undo_rewrite(self, number):
        self.order(bulk_changes.Rewriting(rewrite=pick(reversed(self.rewrites), number), undo=True))

    @precondition(lambda self: len(self.rewrites) < 2)
    @rule()
    def apply_two_rewrites_and_undo_both(self):
        self.run_all_jobs()
        before = self.trees()
        for _ in range(2):
            self.rewrite()
            self.run_all_jobs()
        for number in range(2):
            self.undo_rewrite(number)
            self.run_all_jobs()
        assert self.trees() == before

    # Models and jobs

    @rule(number=st.sampled_from([1, 2]))
    def promote(self, number):
        with self.acting():
            model_versions.promote(self.db, self.lead, number)

    @rule()
    def roll_back(self):
        with self.acting():
            model_versions.roll_back(self.db, self.lead)

    @rule()
    def roll_back_while_the_model_runs(self):
        def overtake(progress):
            if progress.done and not overtaken:
                overtaken.append(True)
                self.roll_back()
                self.run_all_jobs()

        overtaken = []
        self.promote(3 - self.project.model_number)
        with self.home.session() as worker:
            preannotation.preannotate(worker, worker.get(type(self.project), self.project.id), overtake)

    @rule()
    def remove_the_second_model(self):
        with self.acting():
            model_removal.remove(self.db, self.lead, 2, model_removal.preview(self.db, self.project, 2).key)

    def run(self, job):
        is_bulk, job_id = job.kind == jobs.BULK_CHANGE, job.id
        with self.acting(lambda _, layer: is_bulk and layer == GOLD):
            job_runner.run(self.home, job_id, lambda _: None)
        assert "The worker's log" not in jobs.get_job(self.db, self.project, job_id).message

    @rule(number=picks)
    def run_a_job(self, number):
        if job := pick(jobs.active(self.db, self.project), number):
            self.run(job)

    @rule()
    def run_all_jobs(self):
        while waiting := jobs.active(self.db, self.project):
            self.run(waiting[-1])

    # The promises

    @invariant()
    def keeps_its_promises(self):
        """As one invariant, so that the printed steps of a failure stay readable."""
        for check in PROMISES:
            check(self)

    @promise
    def no_confirmed_edit_is_lost_or_overwritten(self):
        history = dict(self.db.execute(select(Revision.operation_id, Revision.conllu)).all())
        assert [key for key, (_, stamp) in self.confirmed.items() if stamp_of(history[key]) != stamp] == []
        trees = self.trees()
        assert {place: stamp_of(trees[place][1]) for place in self.stamps} == self.stamps

    @promise
    def the_project_has_just_what_was_imported_and_not_removed(self):
        wanted = set().union(*self.brought.values()) - self.taken_down
        assert sorted(map(bird_of, self.team.tweets)) == sorted(wanted)

    @promise
    def nothing_private_or_removed_is_stored(self):
        stored = everything_stored(self.db)
        assert [word for word in [HANDLE, *self.taken_down, *self.redacted] if word in stored] == []

    @promise
    def only_finished_gold_is_exported(self):
        finished = [
            block for (_, layer), (state, block) in self.trees().items() if (layer, state) == (GOLD, "submitted")
        ]
        assert sorted(map(conllu.write, conllu.read(self.team.export().split("\n")))) == sorted(finished)

    @promise
    def no_finished_tree_has_an_error(self):
        assert self.db.scalars(select(Annotation.id).filter_by(state="submitted", flagged=True)).all() == []

    @promise
    def blind_annotators_see_no_stamp_but_their_own(self):
        """Or one that the gold of another tweet has settled."""
        for (tweet, layer), (state, block) in self.trees().items():
            if (layer, state) == (GOLD, "submitted"):
                self.ever_gold.add((tweet, stamp_of(block)))
        for tab in self.tabs:
            if tab.name in ANNOTATORS and tab.view["layer"] != GOLD and not tab.view["tweet"]["practice"]:
                settled = {stamp for tweet, stamp in self.ever_gold if tweet != tab.place[0]}
                shown = set(re.findall(r"stamp\d+by[a-z]+", repr(tab.view))) - settled
                assert [stamp for stamp in shown if not stamp.endswith(tab.name)] == []

    @promise
    def training_reads_only_finished_train_trees(self):
        try:
            plan, _ = retraining.make_plan(self.db, self.project, retraining.Request(folder="run"))
        except UserError:
            return
        allowed = self.team.export(split="train")
        assert [tree.text for tree in plan.treebanks[0].trees if conllu.write(tree) not in allowed] == []

    @promise
    def statuses_follow_from_the_trees(self):
        def statuses():
            return [(tweet.status, tweet.open_places) for tweet in self.team.tweets]

        stored = statuses()
        tweets.refresh(self.db, self.project, true())
        assert statuses() == stored
        self.db.rollback()
        assert dashboard.overview(self.db, self.project).total == len(stored)

    @promise
    def nobody_who_has_left_holds_a_tweet(self):
        left = select(Member.user_id).filter_by(active=False)
        assert self.db.scalars(select(Assignment.tweet_id).where(Assignment.user_id.in_(left))).all() == []

    @promise
    def every_waiting_tweet_can_reach_someone(self):
        held = set(self.db.scalars(select(Assignment.tweet_id)))
        started = [tweet for tweet in self.team.tweets if tweet.status == "started" and tweet.id not in held]
        assert [tweet.id for tweet in started if tweet.open_places < 1] == []

    @promise
    def untouched_tweets_get_the_model_in_use(self):
        if not jobs.active(self.db, self.project):
            tweet_ids = set(self.db.scalars(select(Tweet.id).where(~tweets.is_touched()))) - self.ever_held
            untouched = select(Annotation.model_number).filter_by(layer=MODEL).where(Annotation.tweet_id.in_(tweet_ids))
            assert set(self.db.scalars(untouched)) <= {self.project.model_number, None}
        self.ever_held |= set(self.db.scalars(select(Assignment.tweet_id)))


@pytest.mark.timeout(300 * ROUNDS)
def test_no_order_of_actions_breaks_a_promise(tmp_path, monkeypatch):
    monkeypatch.setattr(preannotation, "_CHUNK", 2)
    budget = settings(
        max_examples=8 * ROUNDS,
        stateful_step_count=40,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate],
    )
    run_state_machine_as_test(lambda: Campaign(tmp_path), settings=budget)
