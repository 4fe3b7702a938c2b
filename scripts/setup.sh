# Shared by the scripts beside it: installs what is missing, and says so.

# What the library and its Python package need.
BUILD_PACKAGES=(g++ cmake ninja-build libeigen3-dev libhwy-dev libyaml-cpp-dev libfmt-dev libdlpack-dev
  python3-dev python3-venv)

install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "Not Debian or Ubuntu, so nothing is installed. Needed: $*"
    return
  fi
  local package missing=() sudo=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing with apt: ${missing[*]}"
  ((EUID == 0)) || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

install_python_tools() {
  cmp -s scripts/requirements.txt build/venv/requirements.txt && return
  echo "Installing into build/venv: $(grep -v '^#' scripts/requirements.txt | xargs)"
  python3 -m venv build/venv
  build/venv/bin/pip install --quiet --requirement scripts/requirements.txt
  cp scripts/requirements.txt build/venv/
}

# The toolkit's installer leaves nvcc off the PATH.
command -v nvcc >/dev/null || PATH=$PATH:/usr/local/cuda/bin

has_gpu() { nvidia-smi --list-gpus >/dev/null 2>&1; }

# One architecture builds fastest: this machine's, or Hopper where the code is only compiled.
if has_gpu; then
  export CUDAARCHS=${CUDAARCHS:-native}
else
  export CUDAARCHS=${CUDAARCHS:-90-real}
fi
