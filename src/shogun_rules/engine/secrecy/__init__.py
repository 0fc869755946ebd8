"""What each player may know: views, resamples and undo."""
