# Sourced by the scripts. Each `need_*` function puts a tool on PATH, and installs it first if it is missing.
# Tools go in a cache outside the checkout, so that a fresh clone reuses them.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/tabloom
WASM=wasm32-unknown-unknown
TRUNK_VERSION=0.21.14
WASM_SPLIT_VERSION=0.2.4
# It reads only the rustdoc formats that it knows, so a much newer Rust needs a newer one.
SEMVER_CHECKS_VERSION=0.51.0
# Older ones cannot read what Rust emits.
OLDEST_BINARYEN=121
# Leptos compiles much faster with its view types erased, at a cost in size.
DEV_RUSTFLAGS="--cfg erase_components"
# Panic messages name source files: keep this machine's folders out of them.
RELEASE_RUSTFLAGS="--remap-path-prefix=${CARGO_HOME:-$HOME/.cargo}/registry/src="
# For memchr, with which each turn searches the whole chat.
RELEASE_RUSTFLAGS+=" -C target-feature=+simd128"
export TRUNK_SKIP_VERSION_CHECK=true

say() { printf '\n== %s\n' "$*" >&2; }
fail() { printf 'error: %s\n' "$*" >&2; exit 1; }
have() { command -v "$1" >/dev/null; }

# in_background COMMAND...: starts one job, which is stopped if the script ends before `wait_for_background`.
in_background() {
  set -m
  "$@" </dev/null &
  set +m
  BACKGROUND=$!
  trap 'kill -- -$BACKGROUND 2>/dev/null || true' EXIT
}

wait_for_background() {
  wait $BACKGROUND
  trap - EXIT
}

# For commands that download.
retry() {
  for _ in 1 2; do
    "$@" && return
    sleep 5
  done
  "$@"
}

# conda_install DIR PACKAGE: fails without micromamba, and leaves no half-made DIR.
conda_install() {
  have micromamba || return
  retry conda_create "$1" "$2" || { rm -rf "$1"; return 1; }
}

conda_create() {
  rm -rf "$1"
  micromamba create --yes --quiet --prefix "$1" --channel conda-forge "$2"
}

# cargo_install DIR CRATE@VERSION [OPTION...]: unoptimised, since compiling these tools takes far longer than running them.
cargo_install() {
  CARGO_PROFILE_DEV_DEBUG=false CARGO_PROFILE_DEV_DEBUG_ASSERTIONS=false cargo install --debug --force --root "$@"
}

# apt_install PACKAGE: only as root on Debian and its kin. No script asks for a password.
apt_install() {
  [ "$(id -u)" = 0 ] && have apt-get || return
  retry apt-get update -qq
  DEBIAN_FRONTEND=noninteractive retry apt-get install -qq -y "$@" >/dev/null
}

need_modules() {
  have node || fail "Node.js 20.16 or newer is needed."
  local dir=$PWD
  until [ -d "$dir/node_modules" ] || [ "$dir" = / ]; do dir=$(dirname "$dir"); done
  if ! node scripts/lib/has-modules.mjs "$dir"; then
    say "Installing the npm packages"
    retry npm ci --no-audit --no-fund
    dir=$PWD
  fi
  PATH=$dir/node_modules/.bin:$PATH
}

need_wasm_target() {
  have cargo || fail "Rust is needed. Install it with rustup."
  [ -d "$(rustc --print target-libdir --target $WASM)" ] && return
  say "Installing Rust's $WASM target"
  retry rustup target add $WASM || fail "Install Rust's standard library for $WASM."
}

need_rust_linters() {
  cargo fmt --version &>/dev/null || retry rustup component add rustfmt
  cargo clippy --version &>/dev/null || retry rustup component add clippy
}

need_wasm_split() {
  local dir=$CACHE/wasm-split-$WASM_SPLIT_VERSION
  PATH=$dir/bin:$PATH
  [ -x "$dir/bin/wasm-split-cli" ] && return
  say "Building wasm-split-cli $WASM_SPLIT_VERSION, once"
  retry cargo_install "$dir" wasm_split_cli_support@$WASM_SPLIT_VERSION --features build-binary
}

need_semver_checks() {
  local dir=$CACHE/semver-checks-$SEMVER_CHECKS_VERSION
  PATH=$dir/bin:$PATH
  [ -x "$dir/bin/cargo-semver-checks" ] && return
  say "Building cargo-semver-checks $SEMVER_CHECKS_VERSION, once. This takes a few minutes"
  retry cargo_install "$dir" cargo-semver-checks@$SEMVER_CHECKS_VERSION --locked
}

need_trunk() {
  local dir=$CACHE/trunk-$TRUNK_VERSION
  PATH=$dir/bin:$PATH
  [[ $(trunk --version 2>/dev/null) = "trunk ${TRUNK_VERSION%.*}."* ]] && return
  say "Installing Trunk $TRUNK_VERSION"
  conda_install "$dir" trunk=$TRUNK_VERSION ||
    cargo_install "$dir" trunk@$TRUNK_VERSION --locked ||
    cargo_install "$dir" trunk@$TRUNK_VERSION
  hash -r
}

need_wasm_opt() {
  local dir=$CACHE/binaryen version
  PATH=$dir/bin:$dir/node_modules/.bin:$PATH
  version=$(wasm-opt --version 2>/dev/null | awk '{ print $3 + 0 }') || true
  [ "${version:-0}" -ge $OLDEST_BINARYEN ] && return
  say "Installing wasm-opt"
  conda_install "$dir" "binaryen>=$OLDEST_BINARYEN" || retry npm install --prefix "$dir" --no-audit --no-fund binaryen@132
  hash -r
}

need_actionlint() {
  local dir=$CACHE/actionlint
  PATH=$dir/bin:$PATH
  have actionlint && return
  say "Installing actionlint"
  conda_install "$dir" actionlint
}

BINDGEN=(--quiet --package bindgen-web --profile bindgen --target-dir "$CACHE/bindgen")

# compile_wasm dev|release ARGUMENTS...: runs `cargo rustc`, while idle cores build the program behind `generate_bindings`.
compile_wasm() {
  local flags=$RELEASE_RUSTFLAGS
  [ "$1" = release ] || flags=$DEV_RUSTFLAGS
  need_wasm_target
  in_background nice cargo build "${BINDGEN[@]}"
  RUSTFLAGS=$flags cargo rustc --target $WASM --profile "$@"
  wait_for_background
}

# generate_bindings FILE FOLDER [OPTION...]: see scripts/bindgen/main.rs.
generate_bindings() { cargo run "${BINDGEN[@]}" -- "$@"; }

# optimize_wasm FILE: for gzipped size, which is smaller when similar functions are not inlined and lie side by side.
optimize_wasm() {
  wasm-opt --enable-bulk-memory --enable-simd --enable-nontrapping-float-to-int -O2 --one-caller-inline-max-function-size 30 \
    --low-memory-unused --reorder-functions-by-name --strip-producers --strip-target-features "$1" -o "$1"
}

# need_browser NAME SETTING DEBIAN_PACKAGE
need_browser() {
  node tests/browser/support/executables.mjs "$1" && return
  say "Installing $3"
  apt_install "$3" fonts-dejavu-core fonts-noto-color-emoji || fail "The tests need $1. Install it, or set $2 to its path."
}

need_chromium() { need_browser Chromium TABLOOM_CHROMIUM chromium; }
need_firefox() { need_browser Firefox TABLOOM_FIREFOX firefox-esr; }

# One file at a time, unless a --test-concurrency among the arguments says otherwise.
node_tests() { node --test --test-concurrency=1 --test-reporter=spec "$@"; }
