#!/bin/sh
# Writes the store of a new format version into the folder given. The store of a released version is never written again.
# It has collected history, a pin, a paused, a failed and a retired view, and a log that a kill left past the checkpoint.
set -eu
here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
store=$1
events=$(mktemp)
lockstep() { "$here/../../../../../bin/lockstep" "$@" --store "$store"; }
# The snapshot has six lines, and each transaction one.
through() { head -n $((6 + $1)) "$here/events.jsonl" >"$events"; }

through 0 && lockstep run "$here/flow.sql" --source "$events" --until-idle --retain 4kb
through 40 && lockstep run "$here/flow.sql" --source "$events" --until-idle
lockstep pin shelves audit
lockstep pause held
lockstep retire gone
through 60
"$here/../../../../../bin/lockstep" run "$here/flow.sql" --source "$events" --retain forever --store "$store" &
until lockstep show bargains --revision 60 >/dev/null 2>&1; do sleep 0.2; done
kill -9 $!
rm -rf "$events" "$store/control" "$store/scratch" "$store/lock"
