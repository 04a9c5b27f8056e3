# conda env create -f environment.yml && conda activate mixlab && pip install --no-deps --no-build-isolation -e .
name: mixlab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.15
  - pip
  - pip:
      - --requirement requirements.txt
      - jupyterlab
