# conda env create --file environment.yml, from this folder
name: swarmclust
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - pip:
      - --requirement requirements.lock
      - --editable .
