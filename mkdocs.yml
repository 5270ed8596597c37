site_name: semgp
site_description: Fast geometric semantic genetic programming for regression
theme:
  name: readthedocs
  highlightjs: false  # it would be fetched from another host
nav:
  - First steps: index.md
  - Installing: install.md
  - Which estimator: choosing.md
  - Methods: methods.md
  - Command line: command-line.md
  - C++: cpp.md
  - Coming from GSGP-C++: gsgp-cpp.md
  - Studies and clusters: studies.md
  - The papers, reproduced: papers.md
  - Performance: performance.md
  - Adding an operator: operators.md
  - File formats: formats.md
  - Limits: limits.md
  - Python API: api.md
markdown_extensions:
  - pymdownx.highlight: { noclasses: true }
  - pymdownx.superfences
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [python]
          options:
            docstring_style: numpy
            docstring_section_style: list
            show_root_heading: true
            show_source: false
            show_bases: false
            heading_level: 3
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn
