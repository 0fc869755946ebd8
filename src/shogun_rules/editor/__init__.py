"""Help with writing rule files: layout, highlighting, where to hook, and the language server."""
