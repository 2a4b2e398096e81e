# The peers of the benchmarks, and the runtimes that check the exports.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.13
  - pytorch=2.14.1=cpu*
  - lightgbm=4.7=cpu*
  - catboost=1.2
  - scikit-learn=1.9
  - pandas=3
  - pip
  - pip: [jax==0.11.2, onnxruntime==1.32.0, pyarrow==27.0.0]
