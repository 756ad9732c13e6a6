#!/bin/sh
# Every host's entry calls this file, so its path never changes. `interlock install-hook` writes it.

# A project can set variables for its hooks. None of them may choose what runs here.
unset NODE_OPTIONS NODE_PATH NODE_EXTRA_CA_CERTS NODE_V8_COVERAGE NODE_COMPILE_CACHE NODE_DEBUG NODE_DEBUG_NATIVE \
  NODE_ICU_DATA NODE_REDIRECT_WARNINGS NODE_CHANNEL_FD OPENSSL_CONF OPENSSL_MODULES OPENSSL_ENGINES
export PATH=@PATH@
export INTERLOCK_HOME=@STATE@
start=@START@
snapshot=@SNAPSHOT@
node=@NODE@

if [ ! -f "$start" ]; then
  echo "Interlock's program is missing from $INTERLOCK_HOME, so this call was refused. Ask the person to run install-hook again." >&2
  exit 2
fi
if [ "$1" = --host ] && [ -x "$node" ] && [ -f "$snapshot" ]; then
  # Node copies a snapshot several times. These let glibc reuse that memory, in large pages.
  GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.mmap_threshold=33554432:glibc.malloc.trim_threshold=134217728 \
    UV_THREADPOOL_SIZE=1 "$node" @FLAGS@ --snapshot-blob "$snapshot" "$start" "$@"
  status=$?
  # An answer, or an end by SIGINT, SIGKILL or SIGTERM. Anything else is a snapshot that this Node cannot start, which
  # leaves the payload unread, or a crash, after which the plain start finds none and refuses the call.
  case $status in 0 | 2 | 130 | 137 | 143) exit $status ;; esac
  mv -f "$snapshot" "$snapshot.failed" 2>/dev/null
fi
[ -x "$node" ] && exec "$node" "$start" "$@"

IFS=:
for folder in $PATH @HOME@/.volta/bin @HOME@/.nvm/versions/node/*/bin @HOME@/.asdf/installs/nodejs/*/bin \
  @HOME@/.local/share/mise/installs/node/*/bin @HOME@/.local/share/fnm/node-versions/*/installation/bin; do
  [ -x "$folder/node" ] || continue
  case $("$folder/node" --version 2>/dev/null </dev/null) in
    v[2-9][0-9].*) exec "$folder/node" "$start" "$@" ;;
  esac
done

echo "Interlock found no Node.js 20 or later, so this call was refused. Ask the person to install Node.js, and then to run: node \"${start%/*}/interlock.cjs\" install-hook --for all" >&2
exit 2
