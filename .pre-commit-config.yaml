# The hooks run the tools of the active environment, so they have the same versions as in CI.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: ruff check --fix --force-exclude
        language: unsupported
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: ruff format --force-exclude
        language: unsupported
        types: [python]
      - id: mypy
        name: mypy
        entry: mypy
        language: unsupported
        files: ^featc/
        pass_filenames: false
      - id: import-layers
        name: import layers
        entry: lint-imports --no-cache
        language: unsupported
        files: ^(featc/|pyproject\.toml)
        pass_filenames: false
      - id: featc-fmt
        name: featc fmt
        entry: featc fmt
        language: unsupported
        files: ^languages/.*\.feat$
