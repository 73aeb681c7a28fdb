"""Where a scripted annotator's keys go: to a browser, or as the change that they stand for to the editor's server."""

from abc import ABC, abstractmethod
from typing import Any

from playwright.sync_api import Page

from testkit.served import glance, saved
from testkit.support import Team
from treecreeper.annotator.auth.access import Actor
from treecreeper.annotator.editor import saving
from treecreeper.annotator.editor.operations import Operation
from treecreeper.annotator.store.tables import Tweet, new_key

Data = dict[str, Any]


class Desk(ABC):
    """`view` is what the editor has to show of one tweet."""

    def __init__(self, team: Team, actor: Actor, tweet: Tweet) -> None:
        self.team, self.actor, self.tweet = team, actor, tweet
        self.view: Data = team.view(actor, tweet)

    def act(self, keys: list[str], change: Data) -> None:
        """The page answers one edit before the next is begun."""
        self._send(keys, change)
        self.team.db.commit()
        self.view = self.team.view(self.actor, self.tweet)

    @abstractmethod
    def _send(self, keys: list[str], change: Data) -> None: ...


class DirectDesk(Desk):
    def _send(self, keys: list[str], change: Data) -> None:
        sent = {"id": new_key(), "tab": "tab", "seen": self.view["revision"], "start": self.view["start"]}
        saving.apply(self.team.db, self.actor, self.tweet, self.view["layer"], Operation(**sent, change=change))


class BrowserDesk(Desk):
    """Only the keys reach the editor."""

    def __init__(self, team: Team, actor: Actor, tweet: Tweet, page: Page) -> None:
        super().__init__(team, actor, tweet)
        self.page = page

    def _send(self, keys: list[str], change: Data) -> None:
        if change["type"] == "submit":
            glance(self.page)
            self.page.evaluate("window.submits = true")
        for key in keys:
            (self.page.keyboard.type if len(key) == 1 else self.page.keyboard.press)(key)
        self.page.get_by_role("dialog").wait_for(state="hidden")
        saved(self.page)
