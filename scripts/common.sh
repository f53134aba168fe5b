# shellcheck shell=bash
# What the scripts share: the project's root, system packages and the JDK.
set -euo pipefail

ROOT=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
# shellcheck disable=SC2034 # These are for the scripts that source this file.
{
  INSTALL=$ROOT/bench-cli/target/rdmabench
  BUILD_PACKAGES=(maven gcc libc6-dev binutils libibverbs-dev librdmacm-dev ibverbs-providers)
  VM_PACKAGES=(qemu-system-x86 busybox-static cpio kmod xz-utils iproute2)
}
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/rdmabench
OLDEST_JDK=22

say() { echo "${0##*/}: $*" >&2; }
die() { say "$@"; exit 1; }

as_root() {
  if ((EUID == 0)); then "$@"; else sudo -n "$@" 2>/dev/null; fi
}

is_installed() {
  [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
}

# Installs the Debian packages that are missing, or lists them where it may not.
need_packages() {
  local package missing=()
  if ! command -v dpkg-query >/dev/null; then
    say "this is not Debian; it needs the equivalents of: $*"
    return
  fi
  for package in "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  as_root true || die "packages are missing; install them with: sudo apt-get install ${missing[*]}"
  say "installing ${missing[*]}"
  as_root apt-get -qq update >&2
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "${missing[@]}" >&2
}

# For servers that the tests start themselves, each as PACKAGE:SERVICE. Debian would start the service on every
# address, now and at each boot, so one that is not installed yet is masked first. A unit file that exists is kept.
need_servers() {
  local server unit
  for server in "$@"; do
    unit=/etc/systemd/system/${server#*:}.service
    if command -v dpkg-query >/dev/null && ! is_installed "${server%:*}" && [[ ! -e $unit ]] && as_root true; then
      say "masking ${unit##*/}; systemctl unmask undoes that"
      as_root mkdir -p "${unit%/*}"
      as_root ln -s /dev/null "$unit"
    fi
  done
  need_packages "${@%:*}"
}

jdk_version() {
  [[ -x $1/bin/javac ]] && sed -n 's/^JAVA_VERSION="\([0-9]*\).*/\1/p' "$1/release" 2>/dev/null || echo 0
}

# Takes JAVA_HOME if it is new enough, and otherwise the newest JDK in sight.
find_jdk() {
  local home version newest=$((OLDEST_JDK - 1)) found=
  if (($(jdk_version "${JAVA_HOME:-}") >= OLDEST_JDK)); then
    found=$JAVA_HOME
  else
    for home in "$(dirname "$(dirname "$(readlink -f "$(command -v javac || echo /)")")")" /usr/lib/jvm/* /opt/*jdk* \
      "$HOME"/.sdkman/candidates/java/* "$CACHE/jdk/lib/jvm"; do
      version=$(jdk_version "$home")
      if ((version > newest)); then newest=$version found=$home; fi
    done
  fi
  [[ -n $found ]] && export JAVA_HOME=$found PATH=$found/bin:$PATH
}

need_jdk() {
  find_jdk && return
  if apt-cache show openjdk-25-jdk-headless >/dev/null 2>&1; then
    need_packages openjdk-25-jdk-headless
  elif command -v micromamba >/dev/null; then
    say "installing a JDK in $CACHE/jdk"
    micromamba create -q -y -p "$CACHE/jdk" -c conda-forge openjdk=25 >&2
  fi
  find_jdk || die "no JDK $OLDEST_JDK or newer was found; install one and set JAVA_HOME"
}

maven() {
  # Debian's Maven uses a method that newer JDKs warn about on every start.
  local quiet=
  (($(jdk_version "$JAVA_HOME") < 23)) || quiet=--sun-misc-unsafe-memory-access=allow
  (cd "$ROOT" && MAVEN_OPTS="$quiet -Djansi.noreset=true ${MAVEN_OPTS:-}" mvn --batch-mode --no-transfer-progress "$@")
}

# Runs a command with a loopback interface of its own, so that its servers can be reached from nowhere else.
isolated() {
  local become_root=()
  ((EUID == 0)) || become_root=(--map-root-user)
  unshare --net "${become_root[@]}" sh -c 'ip link set lo up && exec "$@"' sh "$@"
}

# classpath_of TREE perftest|all
classpath_of() { local jars; mapfile -t jars <"$1/lib/$2.jars"; (IFS=:; echo "${jars[*]/#/$1/lib/}"); }

has_startup_cache() { (($(jdk_version "$JAVA_HOME") >= 25)); }

# Gives an installed tree caches of the classes that its commands need, found by running them on the ideal NIC.
# Left out are method profiles, which would have the JVM compile its start-up code, and machine code, which might not
# run on an older processor.
make_startup_caches() {
  local classes log=$ROOT/bench-cli/target/startup-training.log
  has_startup_cache || return 0
  for classes in perftest all; do
    IDEAL_NIC_COPY_UP_TO=16384 "$ROOT/lab/ideal-nic/run" "$1/runtime/bin/java" "@$1/lib/jvm.options" \
      -XX:+UnlockDiagnosticVMOptions -XX:-AOTRecordTraining -XX:-AOTAdapterCaching -XX:-AOTStubCaching \
      -XX:AOTCacheOutput="$1/lib/$classes.aot" -cp "$(classpath_of "$1" $classes)" \
      rdmabench.cli.StartupTraining $classes ideal0 ideal1 >"$log" 2>&1 || die "cannot make a start-up cache; see $log"
  done
}
