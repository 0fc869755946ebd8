"""Finding games and variants, reading their files, and bundling their text."""
