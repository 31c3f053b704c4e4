# For conda and Binder. The versions are those of requirements.txt. GPflow cannot be listed,
# because it asks for NumPy 1: `dgpcourse start` adds it, and on Binder postBuild does.
name: dgplab
channels:
  - conda-forge
dependencies:
  - python=3.14
  - pip
  - pip:
      - -r requirements.txt
      - -e .
