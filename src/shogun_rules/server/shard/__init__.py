"""A shard: a process that holds some of the tables. It reaches no client and no database."""
