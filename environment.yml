# For conda and Binder. The versions are those of requirements.txt; conda-forge has no GPflow.
name: dgplab
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - -r requirements.txt
      - -e .
