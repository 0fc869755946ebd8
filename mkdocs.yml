# Zensical builds the manual from this file: `make docs`.
site_name: shogun-rules
theme:
  name: material
  font: false
  features: [navigation.sections, content.code.copy]
markdown_extensions:
  - tables
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
nav:
  - index.md
  - tutorial.md
  - Guides:
      - guides/house-rules.md
      - guides/editor.md
      - guides/game-night.md
      - guides/your-own-box.md
      - guides/patterns.md
      - guides/validation.md
      - guides/frontend.md
      - guides/lab.md
  - Reference:
      - reference/language.md
      - reference/drawing.md
      - reference/library.md
      - reference/commands.md
      - reference/lab.md
      - reference/protocol.md
      - reference/server.md
      - reference/adapters.md
      - reference/saves.md
      - reference/sheets.md
      - reference/limits.md
  - Games:
      - games/senji.md
      - games/edo.md
      - games/examples.md
  - upgrading.md
  - benchmarks.md
  - architecture.md
