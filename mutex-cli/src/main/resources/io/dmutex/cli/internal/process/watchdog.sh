# Stops a command and all that it started, after a delay or as soon as the JVM that holds its lock
# has died. Standard input is a pipe that ends with the JVM. While all is well, the JVM replaces
# this process before the delay is over: see Watchdog.java. POSIX sh, with sleep and grep.
delay=$1      # Seconds.
grace=$2      # Seconds from TERM to KILL, or "none" for KILL alone.
variable=$3   # A NAME=value that the work inherits.
descriptor=$4 # The number under which the work inherits our standard input.
jvm=$5
jvm_start=$6  # In clock ticks since boot, like every start below. No work is older.
shift 6
known=" $* "  # PID:START of processes that are known to be work. The start tells a reused pid.

trap '' HUP INT QUIT TERM USR1 USR2 ALRM

# Prints PID:START:PARENT for each living process that could be work.
candidates() {
  if [ ! -d /proc/self ]; then
    ps -A -o pid= -o ppid= | while read -r pid parent; do echo "$pid:0:$parent"; done
    return
  fi
  stats=$(grep '' /proc/[0-9]*/stat)
  set -f
  IFS='
'
  for stat in $stats; do
    # "/proc/PID/stat:PID (NAME) STATE PARENT ...", where the name may hold anything.
    IFS=' '
    set -- ${stat##*") "}
    [ $# -ge 20 ] && [ "${20}" -ge "$jvm_start" ] || continue
    [ "$1" != Z ] || [ "${18}" -gt 1 ] || continue # Ended, with all of its threads.
    pid=${stat#/proc/}
    echo "${pid%%/*}:${20}:$2"
  done
}

# Sets $work to the pids that are known, are marked or descend from such, parents first. Fails if
# there is none.
search() {
  all=$(candidates)
  files=
  for process in $all; do files="$files /proc/${process%%:*}/environ"; done
  marked=$(grep -l -e "$variable" /dev/null $files) # With -F, BusyBox stops at the first NUL.

  work=' '
  grown=yes
  while [ "$grown" ]; do
    grown=
    for process in $all; do
      pid=${process%%:*}
      case "$work$jvm " in *" $pid "*) continue ;; esac
      is_work || continue
      work="$work$pid "
      known="$known${process%:*} "
      grown=yes
    done
  done
  [ "$work" != ' ' ]
}

is_work() {
  case $known in *" ${process%:*} "*) return ;; esac
  case $work in *" ${process##*:} "*) return ;; esac
  case $marked in *"/$pid/"*) return ;; esac
  [ "/proc/$pid/fd/$descriptor" -ef /proc/$$/fd/0 ]
}

# Wait for the timer, which the reader cuts short with PIPE when the JVM has died.
sleep "$delay" &
timer=$!
{ { read -r _ <&3; kill -s PIPE "$timer"; } & } 3<&0
reader=$!
wait "$timer"
status=$?
if [ "$status" -gt 128 ] && [ "$(kill -l "$status")" != PIPE ]; then
  kill -s KILL $$ # Someone killed the timer. The JVM replaces a watchdog that was killed.
fi
kill -s KILL "$reader"

if [ "$grace" != none ] && search; then
  kill -s TERM $work
  sleep "$grace"
fi

# Stopped work cannot start more between the search and the KILL. Another user's outlives them all.
rounds=50
while [ $((rounds -= 1)) -gt 0 ] && search; do
  kill -s STOP $work
  search
  kill -s KILL $work
  sleep 0.1
done
