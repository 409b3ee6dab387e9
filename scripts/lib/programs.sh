# Sourced by the scripts: gets a missing program from the system's package manager.

# need_program PROGRAM DEBIAN_PACKAGE OTHER_PACKAGE
need_program() {
  has_program "$1" && return
  echo "$1 is not on the PATH; installing it." >&2
  if command -v apt-get >/dev/null; then
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$2"
  elif command -v dnf >/dev/null; then
    as_root dnf install -y "$3"
  elif command -v apk >/dev/null; then
    as_root apk add "$3"
  elif command -v brew >/dev/null; then
    announce brew install "$3"
  fi
  has_program "$1" && return
  echo "Could not install $1. Put it on the PATH and run this again." >&2
  return 1
}

need_redis() {
  [ -n "${DMUTEX_REDIS_SERVER:-}" ] || need_program redis-server redis-server redis
}

need_postgres() {
  [ -n "${DMUTEX_POSTGRES_BIN:-}" ] || need_program initdb postgresql postgresql
}

need_pgbouncer() {
  need_program pgbouncer pgbouncer pgbouncer
}

# Debian keeps PostgreSQL's server programs and PgBouncer off the PATH.
has_program() {
  command -v "$1" >/dev/null || [ -x "/usr/sbin/$1" ] ||
    compgen -G "/usr/lib/postgresql/*/bin/$1" >/dev/null
}

as_root() {
  if [ "$(id -u)" = 0 ]; then announce "$@"; else announce sudo "$@"; fi
}

announce() {
  echo "+ $*" >&2
  "$@" >&2
}
