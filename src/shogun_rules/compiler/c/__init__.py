"""The C back end. Its code holds numbers alone: no name and no text from a rule file."""
