import subprocess
import sys

from treecreeper.parser.training import machine

_ASK = """
import sys
from treecreeper.parser.recipe import load_recipe
from treecreeper.parser.training import automatic, machine
from treecreeper.parser.training.plan import Plan
from treecreeper.parser.vocabulary import Treebank
from testkit.support import tree_of

machine.measure_ahead()
plan = Plan(load_recipe("fast"), [Treebank("trees", [tree_of("gufi/NOUN/2/nsubj volano/VERB/0/root")])])
print(automatic.settle(plan, automatic.AUTOMATIC)[1][0])
print(machine.measure()[:2], "torch" in sys.modules)
"""


def test_the_time_of_a_training_is_told_without_importing_torch():
    told = subprocess.run([sys.executable, "-c", _ASK], capture_output=True, text=True, check=True).stdout
    estimate, facts = told.splitlines()
    assert estimate.startswith("Training takes about")
    assert facts == f"{machine._measured_here()[:2]} False"
