# Shared by the scripts of this folder, which source it.
tools=${TARN_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/tarn-ci}

# install NAME PACKAGE... puts conda-forge packages in $tools/NAME, unless those very ones are there.
install() {
  local prefix=$tools/$1
  shift
  if [[ $(cat "$prefix/.packages" 2>/dev/null) != "$*" ]]; then
    command -v micromamba >/dev/null || { echo "$0 needs micromamba to install its tools" >&2; exit 1; }
    rm -rf "$prefix"
    micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$@"
    echo "$*" >"$prefix/.packages"
  fi
}
