site_name: pgmpy-ldbn
theme: readthedocs
use_directory_urls: false
nav:
  - Getting started: index.md
  - Worked examples: examples.md
  - Preparing data: data.md
  - The model: model.md
  - How it learns: learning.md
  - Knowledge and priors: knowledge.md
  - Forecasts and what-ifs: forecasts.md
  - Inference: inference.md
  - Can I trust this?: trust.md
  - Plots and exports: plots.md
  - The command line: command-line.md
  - scikit-learn: scikit-learn.md
  - Baselines and consensus: baselines.md
  - Benchmarks: benchmarks.md
  - The papers' experiments: papers.md
  - API: api.md
  - Contributing: contributing.md
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: numpy
            docstring_options: { warnings: false }
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            filters: ["!^_"]
