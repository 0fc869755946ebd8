"""Tables in the browser: HTTP and WebSockets around `Table`, with each step stored in SQLite."""
