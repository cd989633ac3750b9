# Copies the dependencies that the source tree has built in a profile, if any, to CARGO_TARGET_DIR. The workspace's own
# crates are left out, and so are built afresh. The scripts that source this set source_tree.
borrow_dependencies() {
  [ -d "$source_tree/target/$1" ] || return 0
  mkdir -p "$CARGO_TARGET_DIR"
  tar -C "$source_tree/target" --format posix --exclude '*turngrid*' --exclude incremental -c "$1" | tar -C "$CARGO_TARGET_DIR" -x
}
