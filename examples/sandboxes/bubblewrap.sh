#!/bin/sh
# bubblewrap.sh FOLDER COMMAND [ARGUMENT...]
# Runs real programs with FOLDER read-only at /data, no network, and none of the host's files but /usr.
# FOLDER is the tree, or TREE/customers/cust_<id> for one customer. A later sync shows at once.
set -eu
folder=${1%/}
shift

if [ -L "$folder" ]; then
  echo "$folder is a symlink, and would show whatever it points at. Give the real folder." >&2
  exit 2
fi

# Debian reaches awk through /etc/alternatives.
exec bwrap --unshare-all --die-with-parent --new-session --cap-drop ALL \
  --clearenv --setenv PATH /usr/bin:/bin --setenv LANG C.UTF-8 \
  --ro-bind /usr /usr --symlink usr/bin /bin --symlink usr/lib /lib --symlink usr/lib64 /lib64 \
  --ro-bind-try /etc/alternatives /etc/alternatives \
  --dev /dev --tmpfs /tmp \
  --ro-bind "$folder" /data --chdir /data \
  -- "$@"
