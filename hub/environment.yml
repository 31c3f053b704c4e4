# The course and JupyterHub. Node.js runs the hub's proxy.
name: dgplab-hub
channels:
  - conda-forge
dependencies:
  - python=3.14
  - nodejs=26
  - pip
  - pip:
      - -c ../requirements.txt
      - ..[course]
      - jupyterhub==6.3.0
