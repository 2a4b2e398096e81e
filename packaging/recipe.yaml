# rattler-build build --recipe packaging/recipe.yaml
package:
  name: architope
  version: 0.1.0

source:
  path: ..

build:
  script:
    - cmake -S . -B build -G Ninja -DARCHITOPE_TESTS=OFF -DCMAKE_PREFIX_PATH=$PREFIX
      -DCMAKE_INSTALL_PREFIX=$PREFIX -DMPI_HOME=$PREFIX -DARCHITOPE_PYTHON=ON
      -DPython_EXECUTABLE=$PYTHON -DARCHITOPE_SITE_PACKAGES=$SP_DIR
    - cmake --build build -j $CPU_COUNT
    - cmake --install build

requirements:
  build:
    - gcc_linux-64 16.*
    - gxx_linux-64 16.*
    - sysroot_linux-64 2.28.*
    - cmake 4.4.*
    - ninja 1.*
  host:
    - libtorch 2.14.1.* cpu*
    - libarrow 25.*
    - libparquet 25.*
    - libhwy 1.4.*
    - liblightgbm 4.7.* cpu*
    - cxxopts 3.2.1.*
    - nlohmann_json 3.12.*
    - libonnx 1.22.*
    - libprotobuf
    - fmt 12.*
    - indicators 2.3.*
    - tbb-devel 2023.*
    - muparser 2.3.*
    - openmpi 5.*
    - xxhash 0.8.*
    - libutf8proc 2.11.*
    - libiconv 1.18.*
    - python 3.13.*
    - nanobind >=2.12
  run:
    - python
    - pytorch 2.14.1.* cpu*
    - numpy >=2
    - pandas >=2.2
    - pyarrow >=16
    - scikit-learn >=1.8
    - libtorch 2.14.1.* cpu*
    - liblightgbm 4.7.* cpu*
    - libonnx 1.22.*
    - nlohmann_json 3.12.*

tests:
  - script:
      - architope generate --rows 600 --parts 2 --out pattern.csv
      - architope compare pattern.csv --target y --partition part --trials 2 --effort quick --out out
  - files:
      source: [tests/python/installed.py]
    requirements:
      run: [lightgbm 4.7.* cpu*, pip]
    script:
      - pip install onnxruntime==1.32.0
      - python tests/python/installed.py before
      - python tests/python/installed.py after

about:
  summary: Regression and classification for tables whose rows follow different laws in different places
  license: MIT
  license_file: LICENSE
