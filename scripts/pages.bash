# Runs the code blocks of a page of the manual. The scripts that source this set LOGS to a scratch folder.

# The reader would give these two a terminal of their own.
turngrid() {
  case $1 in
    devnet | serve)
      local log=$LOGS/$1.log
      : >"$log"
      "$(type -P turngrid)" "$@" >"$log" &
      until [ -s "$log" ]; do kill -0 $! && sleep 0.1 || return; done
      ;;
    *) command turngrid "$@" ;;
  esac
}

exits_with_1() {
  local status=0
  "$@" || status=$?
  [ $status = 1 ] || { echo "\`$*\` should have exited with 1, not $status" >&2; return 1; }
}
export -f turngrid exits_with_1

# The blocks in one language, from the page on standard input.
blocks() { awk -v fence="\`\`\`$1" '$0 == "```" { inside = 0 } inside; $0 == fence { inside = 1 }'; }

# Runs the `sh` blocks on standard input in one shell. A line that ends in "# exits with 1" has to.
run_blocks() {
  local commands
  commands=$(blocks sh | sed 's/.*# exits with 1$/exits_with_1 &/')
  bash -euo pipefail -c "trap 'jobs -p | xargs -r kill; wait' EXIT; $commands" </dev/null
}
