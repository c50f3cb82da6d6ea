#!/bin/sh
# docker.sh FOLDER COMMAND [ARGUMENT...]
# NOT RUN by the tests: written from Docker's documentation of bind mounts.
# FOLDER is the tree, or TREE/customers/cust_<id> for one customer. Its path must hold no comma.
set -eu
folder=$(cd "$1" && pwd -P)
shift

exec docker run --rm -i --network none --read-only --cap-drop ALL --security-opt no-new-privileges \
  --user "$(id -u):$(id -g)" --tmpfs /tmp \
  --mount "type=bind,src=$folder,dst=/data,readonly" --workdir /data \
  debian:stable-slim "$@"
