"""The language server. Only this package needs the `lsp` extra."""
