"""The lab's results for people: words, plots, a page and CSV."""
