# Sourced by the scripts: builds a module when its sources have changed, and runs it.

dmutex_root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
dmutex_java=${JAVA_HOME:+$JAVA_HOME/bin/}java

# is_stale FILE: whether FILE is missing, or older than some source or POM.
is_stale() {
  [ ! -s "$1" ] || [ -n "$(find "$dmutex_root" \( -name target -o -name .git \) -prune -o \
    \( -path '*/src/main/*' -o -name pom.xml \) -newer "$1" -print -quit)" ]
}

# build MODULE MAVEN_ARGUMENTS...: builds it and what it needs. Shows Maven's output on failure.
build() {
  local module=$1 log
  shift
  if ! command -v mvn >/dev/null; then
    echo "Building needs Maven and a JDK 17 or later, but mvn is not on the PATH." >&2
    return 69
  fi
  if ! log=$(cd "$dmutex_root" &&
    mvn --batch-mode --quiet -Dquick --projects "$module" --also-make "$@" 2>&1 </dev/null); then
    echo "$log" >&2
    return 70
  fi
}

# run_module MODULE MAIN_CLASS ARGUMENTS...: replaces the script with the JVM.
# The array java_options may hold options for it.
run_module() {
  local module=$1 target=$dmutex_root/$1/target
  shift
  if is_stale "$target/runtime.classpath"; then
    echo "Building $module (the first build also downloads its libraries)..." >&2
    rm -f "$target/runtime.classpath"
    build "$module" compile dependency:build-classpath \
      -DincludeScope=runtime -Dmdep.outputFile=target/runtime.classpath
  fi
  exec "$dmutex_java" ${java_options[@]+"${java_options[@]}"} \
    -cp "$target/classes:$(cat "$target/runtime.classpath")" "$@"
}

# pom_value ELEMENT [POM]: prints the text of the first such element, by default in the root POM.
pom_value() {
  sed -n "s|.*<$1>\(.*\)</$1>.*|\1|p" "${2:-$dmutex_root/pom.xml}" | head -n 1
}

# Prints the modules that other programs depend on, one a line.
libraries() {
  (cd "$dmutex_root" && printf '%s\n' mutex-* | grep -vx -e mutex-bom -e mutex-cli -e mutex-contract)
}

# link_cache DIRECTORY: makes it a scratch Maven repository. Other people's libraries come from the
# usual cache, and ours never reach that.
link_cache() {
  local entry cache=$HOME/.m2/repository
  mkdir -p "$1/io"
  for entry in "$cache"/* "$cache"/io/*; do
    case ${entry#"$cache"/} in
      io | io/dmutex | *'*') ;;
      *) ln -s "$entry" "$1/${entry#"$cache"/}" ;;
    esac
  done
}
