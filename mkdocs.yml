site_name: regretgym
theme:
  name: readthedocs
  highlightjs: false
markdown_extensions: [tables, fenced_code]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
            heading_level: 3
            docstring_section_style: list
            docstring_options: { warnings: false }
validation:
  anchors: warn
  omitted_files: warn
nav:
  - index.md
  - regret.md
  - Environments:
      - environments/index.md
      - environments/finite.md
      - environments/low-rank.md
      - environments/metric.md
      - environments/lqr.md
      - environments/mountain-car.md
  - Agents:
      - agents/index.md
      - agents/least-squares.md
      - agents/function-classes.md
      - agents/q-learning.md
      - agents/counted.md
      - agents/lqr.md
      - agents/privileged.md
      - sb3.md
  - Experiments:
      - benchmarking.md
      - experiment-files.md
      - results-folder.md
      - cluster.md
      - suite.md
  - Measurements:
      - results.md
      - performance.md
  - Developing:
      - extending.md
      - architecture.md
