"""From a typed ruleset to the lowered form in `ir`, and from that to code."""
