#!/bin/sh
# Installs sharpclaw: from a release when piped to sh, from source when run in a clone.
# The braces make the shell read to the last line before it runs any, so a download that is cut short does nothing.
{
set -eu

# The release build fills this in.
stamped_url=''

usage() {
  cat <<'END'
Usage: install.sh [--dir FOLDER | --replace FILE]

  --dir FOLDER     install there; the default is $SHARPCLAW_INSTALL_DIR, or else ~/.local/bin
  --replace FILE   install over this file, whatever its name

SHARPCLAW_RELEASE_URL is the address of a release to install.
END
}

fail() {
  printf 'sharpclaw was not installed. %s\n' "$1" >&2
  exit 1
}

has() {
  command -v "$1" >/dev/null 2>&1
}

detect_target() {
  case $(uname -m) in
    x86_64 | amd64) cpu=x64 ;;
    aarch64 | arm64) cpu=arm64 ;;
    *) fail "There are builds for x86-64 and ARM64, and none for $(uname -m)." ;;
  esac
  case $(uname -s) in
    Linux)
      target=linux-$cpu
      # A musl system may have glibc beside it, or the reverse. Its own ldd tells which it is built on.
      case $(ldd --version 2>&1) in *musl*) target=$target-musl ;; esac
      ;;
    Darwin)
      # Under Rosetta, uname reports the emulated CPU.
      if [ "$(sysctl -n sysctl.proc_translated 2>/dev/null)" = 1 ]; then cpu=arm64; fi
      target=darwin-$cpu
      ;;
    MINGW* | MSYS* | CYGWIN*) fail "On Windows, run this inside WSL." ;;
    *) fail "There are builds for Linux and macOS, and none for $(uname -s)." ;;
  esac
}

download() {
  if has curl; then
    # A download that starts on HTTPS stays on it, and one that stalls for a minute ends.
    curl -fsSL --proto-redir "=https,${url%%:*}" --connect-timeout 30 --speed-limit 1 --speed-time 60 \
      -o "$stage/$1" "$url/$1"
  elif has wget; then
    wget -q -T 60 -O "$stage/$1" "$url/$1"
  else
    fail "Install curl or wget first."
  fi || fail "$url/$1 could not be downloaded."
}

sha256() {
  if has sha256sum; then
    sha256sum
  elif has shasum; then
    shasum -a 256
  else
    fail "Install sha256sum or shasum first, so that the download can be checked."
  fi
}

fetch_release() {
  detect_target
  archive=sharpclaw-$target.tar.gz
  echo "Downloading $url/$archive"
  download SHA256SUMS
  expected=$(sed -n "s/^\([0-9a-f]\{64\}\)  $archive\$/\1/p" "$stage/SHA256SUMS")
  [ -n "$expected" ] || fail "$url/SHA256SUMS does not list $archive."
  download "$archive"
  actual=$(sha256 <"$stage/$archive")
  [ "${actual%% *}" = "$expected" ] || fail "The download does not match its checksum. Try again."
  tar -xzOf - sharpclaw <"$stage/$archive" >"$stage/sharpclaw" || fail "$archive could not be unpacked."
}

build_clone() {
  echo "Building sharpclaw from source"
  if has npm; then
    (cd "$clone" && npm run -s build)
  elif has bun; then
    (cd "$clone" && bun install --frozen-lockfile --silent && bun build.ts)
  else
    fail "Building needs npm or Bun."
  fi || fail "The build failed."
  cp "$clone/dist/sharpclaw" "$stage/sharpclaw"
}

try_binary() {
  chmod 755 "$stage/sharpclaw"
  status=0
  version=$("$stage/sharpclaw" --version </dev/null) || status=$?
  case $status/$version/$target in
    0/[0-9]*) return ;;
    132/*x64*) hint="It needs a CPU with SSE4.2. In a virtual machine, pass the host's CPU type through." ;;
    126/*) hint="Programs may be forbidden to run from $folder. Choose another with --dir." ;;
    *-musl) hint="It needs the C++ library. On Alpine: apk add libstdc++ libgcc" ;;
    *darwin*) hint="It needs macOS 13 or later." ;;
    *) hint="It needs a 64-bit system with glibc 2.17 or later." ;;
  esac
  fail "The new binary does not run here (exit code $status). $hint"
}

explain_path() {
  case :$PATH: in
    *:"$folder":* | *:"$folder"/:*)
      found=$(command -v sharpclaw || true)
      if [ "$(cd "${found%/*}" && pwd)" = "$folder" ]; then
        echo "Start it with: sharpclaw"
      else
        printf '%s comes earlier on your PATH. Remove it to use this one.\n' "$found"
      fi
      return
      ;;
  esac
  quoted=\'$(printf %s "$folder" | sed "s/'/'\\\\''/g")\'
  line="export PATH=$quoted:\"\$PATH\""
  case ${SHELL:-} in
    */fish) profile=.config/fish/config.fish line="fish_add_path $quoted" ;;
    */zsh) profile=.zshrc ;;
    */bash) if [ "$(uname -s)" = Darwin ]; then profile=.bash_profile; else profile=.bashrc; fi ;;
    *) profile=.profile ;;
  esac
  printf '\n%s is not on your PATH. Run this line now, and add it to ~/%s:\n\n  %s\n' "$folder" "$profile" "$line"
}

folder=${SHARPCLAW_INSTALL_DIR:-${HOME:+$HOME/.local/bin}}
replaced=''
case $#/${1:-} in
  0/) ;;
  1/--dir=*) folder=${1#--dir=} ;;
  2/--dir) folder=$2 ;;
  2/--replace) replaced=$2 folder=$(dirname "$2") ;;
  1/-h | 1/--help) usage && exit ;;
  *) usage >&2 && exit 2 ;;
esac
[ -n "$folder" ] || fail "Name a folder with --dir."
case $folder in \~/*) folder=$HOME/${folder#??} ;; /*) ;; *) folder=$PWD/$folder ;; esac

url=${SHARPCLAW_RELEASE_URL:-$stamped_url}
url=${url%/}
clone=$(dirname "$0")
case $url in
  https://* | http://* | file://*) ;;
  ?*) fail "SHARPCLAW_RELEASE_URL must start with https://, http:// or file://." ;;
  *)
    if [ "${0##*/}" != install.sh ] || [ ! -f "$clone/packaging/compile.ts" ]; then
      fail "This copy of install.sh knows no release. Set SHARPCLAW_RELEASE_URL, or run it in a clone."
    fi
    ;;
esac

# Staging beside the destination makes the last step one rename, and works where /tmp is mounted noexec.
stage=$(mkdir -p "$folder" && mktemp -d "$folder/.sharpclaw-install.XXXXXX") ||
  fail "$folder cannot be written. Use a folder of your own, or run this as the folder's owner."
trap 'rm -rf "$stage"' EXIT
trap 'exit 130' INT
trap 'exit 143' HUP TERM
folder=$(cd "$folder" && pwd)
destination=${replaced:-$folder/sharpclaw}
[ ! -d "$destination" ] || fail "$destination is a folder."

target=''
if [ -n "$url" ]; then fetch_release; else build_clone; fi
try_binary
mv -f "$stage/sharpclaw" "$destination"
printf 'Installed sharpclaw %s as %s\n' "$version" "$destination"
[ -n "$replaced" ] || explain_path
}
