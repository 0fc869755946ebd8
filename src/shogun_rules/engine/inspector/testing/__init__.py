"""The part of the inspector that tests rules: it compiles them with probes, and runs their scenarios.

It stands apart from `engine.api` because it imports the checker and the compiler, which is slow.
"""

from shogun_rules.engine.inspector.testing.comparing import Comparison
from shogun_rules.engine.inspector.testing.faults import Condition, RuleFault, RuleLine, fault_of
from shogun_rules.engine.inspector.testing.listening import NegativeCost, ToldSecret
from shogun_rules.engine.inspector.testing.loading import faults_by_player_count
from shogun_rules.engine.inspector.testing.probed_rules import Branch, ProbedRules, StepReport
from shogun_rules.engine.inspector.testing.scenario_run import Stop
from shogun_rules.engine.inspector.testing.scenarios import Scenario, ScenarioRunner
from shogun_rules.engine.inspector.testing.tester import Auditor, GameTester, Holding

__all__ = [
    "Auditor",
    "Branch",
    "Comparison",
    "Condition",
    "GameTester",
    "Holding",
    "NegativeCost",
    "ProbedRules",
    "RuleFault",
    "RuleLine",
    "Scenario",
    "ScenarioRunner",
    "StepReport",
    "Stop",
    "ToldSecret",
    "fault_of",
    "faults_by_player_count",
]
