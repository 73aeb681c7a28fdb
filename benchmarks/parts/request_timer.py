"""Sends requests to the app, and records the time of each and the work that it gives the database."""

import random
import statistics
import sys
import time
from enum import Enum, auto
from sqlite3 import Connection
from typing import Any

from sqlalchemy import event
from werkzeug.test import TestResponse

from benchmarks.parts.harness import Figures
from testkit.support import Team, signed_in_client
from treecreeper.annotator.store.home import home_of
from treecreeper.annotator.store.tables import User
from treecreeper.app import create_app

# For each request, the steps of SQLite's virtual machine. Unlike a time, they do not depend on the computer's load.
Steps = dict[str, int]
_MOST_MILLISECONDS = 200


class Cost(Enum):
    # Within the time limit, and no more work in a larger project.
    FLAT = auto()
    # Within the time limit, though the work grows with the project.
    GROWING = auto()
    # It reads a whole layer, and has no limit.
    WHOLE_LAYER = auto()


class RequestTimer:
    def __init__(self, figures: Figures, team: Team, costs: dict[str, Cost]) -> None:
        """`costs` names the requests that are not flat, by endpoint, or by endpoint and query."""
        self.figures, self.team, self.costs = figures, team, costs
        home = home_of(team.db)
        self.app = create_app(home)
        self.app.config["WTF_CSRF_ENABLED"] = False
        self.sign_in(team.lead.user)
        self.routes = {rule.endpoint: rule for rule in self.app.url_map.iter_rules() if rule.endpoint != "static"}
        self.untimed = {(name, verb) for name, rule in self.routes.items() for verb in {"GET", "POST"} & rule.methods}
        # What fills the variables of a path, unless the call gives its own.
        self.path_values: dict[str, Any] = {}
        self.steps = Steps()
        self._counting, self._steps_so_far = False, 0
        event.listen(home.engine, "checkout", self._watch)

    def sign_in(self, user: User) -> None:
        self.client = signed_in_client(self.app, user)

    def get(self, endpoint: str, query: str = "", **path_values: Any) -> TestResponse:
        return self._time("GET", endpoint, query, path_values, query_string=query)

    def form(
        self, endpoint: str, data: object = None, note: str = "", query: str = "", **path_values: Any
    ) -> TestResponse:
        return self._time("POST", endpoint, note, path_values, data=data, query_string=query)

    def json(self, endpoint: str, body: object, note: str = "", **path_values: Any) -> Any:
        return self._time("POST", endpoint, note, path_values, json=body).json

    def _watch(self, connection: Connection, *_: object) -> None:
        # Counting every step slows a query, so only the flat requests, which take few, are counted.
        connection.set_progress_handler(self._count_step if self._counting else None, 1)

    def _count_step(self) -> None:
        self._steps_so_far += 1

    def _send(self, verb: str, path: str, **sent: Any) -> tuple[TestResponse, float]:
        # The queue draws lots, and must take the same way at every size.
        random.seed(1)
        self._steps_so_far = 0
        start = time.perf_counter()
        response = self.client.open(path, method=verb, buffered=True, **sent)
        taken = time.perf_counter() - start
        sent_to_sign_in = "/sign-in?" in (response.location or "")
        if response.status_code not in (200, 202, 303) or sent_to_sign_in:
            sys.exit(f"{verb} {path} gave {response.status}: {response.text[-600:]}")
        return response, taken

    def _time(self, verb: str, endpoint: str, variant: str, path_values: dict[str, Any], **sent: Any) -> TestResponse:
        known = self.path_values | path_values
        needed = {name: known[name] for name in self.routes[endpoint].arguments}
        path = self.app.url_map.bind("localhost").build(endpoint, needed, verb)
        cost = self.costs.get(f"{endpoint} {variant}") or self.costs.get(endpoint, Cost.FLAT)
        self._counting = cost is Cost.FLAT
        # The first call of a page also compiles its template.
        calls = 3 if verb == "GET" and cost is not Cost.WHOLE_LAYER else 1
        responses, times = zip(*(self._send(verb, path, **sent) for _ in range(calls)), strict=True)

        name = f"{verb} {endpoint} {variant}".strip()
        limit = None if cost is Cost.WHOLE_LAYER else _MOST_MILLISECONDS
        self.figures.add(f"  {name[:60]}, ms", 1000 * statistics.median(times), most=limit)
        if cost is Cost.FLAT:
            self.steps[name] = self._steps_so_far
        self._counting = False
        self.untimed.discard((endpoint, verb))
        self.team.db.expire_all()
        last: TestResponse = responses[-1]
        return last
