# The peers of the benchmarks, and the runtimes that check the exports.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - pytorch=2.10=cpu*
  - jax=0.10
  - jaxlib=0.10=cpu*
  - lightgbm=4.7=cpu*
  - catboost=1.2
  - onnxruntime=1.24=*cpu*
  - scikit-learn=1.9
  - pandas=3
  - pyarrow=24
