# Trunk's hook that writes the manual's pages. scripts/bundle adds their styles.
source "$(dirname "$0")/tools.sh"

cargo run --quiet --package manual-site --profile bindgen --target-dir "$CACHE/bindgen" -- "$TRUNK_STAGING_DIR/manual"
