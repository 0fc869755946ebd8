"""Pictures and pages: boards, replays, the rulebook and the lab's report."""
