# shellcheck shell=bash
# What the scripts share: the project's root, system packages, the JDK and Maven.
set -euo pipefail

ROOT=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
# shellcheck disable=SC2034 # These are for the scripts that source this file.
{
  TARGET=$ROOT/bench-cli/target
  INSTALL=$TARGET/rdmabench
  BUILD_PACKAGES=(gcc libc6-dev binutils libibverbs-dev librdmacm-dev ibverbs-providers)
  VM_PACKAGES=(qemu-system-x86 busybox-static cpio kmod xz-utils iproute2 make libelf1)
}
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/rdmabench
OLDEST_JDK=25
OLDEST_MAVEN=3.10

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

# debian_has PACKAGE VERSION: whether apt would install that version or a newer one.
debian_has() {
  local candidate
  candidate=$(LC_ALL=C apt-cache policy "$1" 2>/dev/null | awk '/Candidate: [0-9]/ {print $2}')
  [[ -n $candidate ]] && dpkg --compare-versions "$candidate" ge "$2"
}

# from_conda_forge FOLDER ARGUMENT...: installs into the cache. The caller checks the result.
from_conda_forge() {
  command -v micromamba >/dev/null || return 0
  say "looking for ${*: -1} on conda-forge"
  micromamba create -q -y -p "$CACHE/$1" -c conda-forge "${@:2}" >&2 || true
}

need_jdk() {
  find_jdk && return
  if debian_has "openjdk-$OLDEST_JDK-jdk-headless" "$OLDEST_JDK~"; then
    need_packages "openjdk-$OLDEST_JDK-jdk-headless"
  else
    from_conda_forge jdk "openjdk=$OLDEST_JDK"
  fi
  find_jdk || die "JDK $OLDEST_JDK or newer is needed; install one and set JAVA_HOME"
}

# Sets MVN to the first Maven that is new enough. An older one may come before it on PATH.
find_maven() {
  local version
  while read -r MVN; do
    version=$("$MVN" --batch-mode --quiet --version 2>/dev/null) || continue
    printf '%s\n' "$OLDEST_MAVEN" "$version" | sort --version-sort --check=quiet && [[ $version == [0-9]* ]] && return
  done < <(type -aP mvn; echo "$CACHE/maven/bin/mvn")
  return 1
}

need_maven() {
  need_jdk
  find_maven && return
  if debian_has maven "$OLDEST_MAVEN"; then
    need_packages maven
  else
    from_conda_forge maven --no-deps "maven>=$OLDEST_MAVEN"
  fi
  find_maven || die "Maven $OLDEST_MAVEN or newer is needed; get it from maven.apache.org and put its bin folder on PATH"
}

maven() {
  [[ -n ${MVN:-} ]] || need_maven
  (cd "$ROOT" && "$MVN" --batch-mode --no-transfer-progress "$@")
}

# Runs a command with a loopback interface of its own, so that its servers can be reached from nowhere else.
isolated() {
  local become_root=()
  ((EUID == 0)) || become_root=(--map-root-user)
  unshare --net "${become_root[@]}" sh -c 'ip link set lo up && exec "$@"' sh "$@"
}

# classpath_of perftest|all: the built commands' jars, in the order of their start-up cache.
classpath_of() { local jars; mapfile -t jars <"$INSTALL/lib/$1.jars"; (IFS=:; echo "${jars[*]/#/$INSTALL/lib/}"); }
