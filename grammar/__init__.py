"""The Lark grammar of the rule language."""
