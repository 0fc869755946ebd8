"""Who may know each value, and where the rules give a secret away.

The rules are run abstractly: the set-up and two rounds, with each call followed and each branch taken. A
value is a symbol with the secrets that it depends on. Where it is unclear whether a player knows a secret,
they are taken to know it, since the playtest judges those cases in real games.
"""
