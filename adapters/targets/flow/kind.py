"""Flows as a kind of target."""

from rowcast.adapters.delivering.target_kinds import TargetKind
from rowcast.adapters.targets.flow.cancellation import wake_cancelled_runs
from rowcast.adapters.targets.flow.runner import ActionRunner
from rowcast.core.flows.subscribers import FlowSubscriber

# The hook also wakes the waiting runs of functions, so it must run in workers that have loaded none.
FLOW = TargetKind(fields=FlowSubscriber, open_courier=ActionRunner, after_matching=wake_cancelled_runs)
