#!/usr/bin/env bash
# PostgreSQL, Temporal and an S3 server (seaweedfs) on 127.0.0.1, for trying and testing a cluster. Not for production.
set -euo pipefail

usage="Usage: scripts/services.sh COMMAND
  start [NAME]     install what is missing and start all servers, or one: postgres, temporal, s3
  stop [NAME]      stop them; their data stays
  env              print the variables that lead to them, for eval
  run COMMAND...   run a command with fresh servers, then stop them and remove their data
GREPPABLE_SERVICES names the folder for their data, GREPPABLE_SERVICE_PROGRAMS the one for the programs."

fail() { echo "error: $*" >&2; exit 1; }
is_root() { [ "$(id -u)" = 0 ]; }

# PostgreSQL refuses to run as root, and the user it runs as instead may not be allowed into this checkout.
if is_root; then home=/var/tmp/greppable-services; else home="$(cd "$(dirname "$0")/.." && pwd)/.services"; fi
programs="${GREPPABLE_SERVICE_PROGRAMS:-$home/programs}"
data="${GREPPABLE_SERVICES:-$home/data}"
bin="$programs/bin"

own_folder() {
  (umask 022 && mkdir -p "$1")
  [ -O "$1" ] && [ ! -L "$1" ] || fail "$1 belongs to someone else. Remove it, or name another folder."
}

install_programs() {
  case "$programs:$data" in *"$home"/*) own_folder "$home" ;; esac
  [ -x "$bin/pg_ctl" ] && [ -x "$bin/temporal" ] && [ -x "$bin/weed" ] && return
  command -v micromamba >/dev/null ||
    fail "micromamba is needed to install the servers from conda-forge. Install it (https://mamba.readthedocs.io), or set GREPPABLE_SERVICE_PROGRAMS to a folder whose bin/ has PostgreSQL's programs, temporal and weed."
  echo "Installing the servers from conda-forge into $programs (about 170 MB)." >&2
  (umask 022 && micromamba create --yes --quiet --prefix "$programs" --override-channels --channel conda-forge \
    postgresql temporalio-cli seaweedfs >&2)
}

# Free ports and new passwords, chosen once for a data folder.
write_settings() {
  own_folder "$data"
  [ -f "$data/settings" ] && return
  (umask 077 && node --input-type=module >"$data/settings" <<'JS'
import { randomBytes, randomInt } from 'node:crypto';
import { createServer } from 'node:net';
const free = (port) => new Promise((answer) => {
  const server = createServer().on('error', () => answer(false));
  server.listen(port, '127.0.0.1', () => server.close(() => answer(true)));
});
let port;
do port = randomInt(20000, 30000);
while ((await Promise.all(Array.from({ length: 10 }, (_, step) => free(port + step)))).includes(false));
console.log(`port=${port}\npg_password=${randomBytes(16).toString('hex')}\ns3_secret=${randomBytes(16).toString('hex')}`);
JS
  )
}

read_settings() {
  [ -f "$data/settings" ] || fail "No servers have been started in $data. Run: scripts/services.sh start"
  source "$data/settings"
}

print_env() {
  printf 'export %s=%q\n' \
    GREPPABLE_SERVICES "$data" \
    POSTGRES_URL "postgres://greppable@127.0.0.1:$port/postgres" PGPASSWORD "$pg_password" \
    TEMPORAL_ADDRESS "127.0.0.1:$((port + 1))" \
    AWS_ENDPOINT_URL_S3 "http://127.0.0.1:$((port + 2))" AWS_REGION us-east-1 \
    AWS_ACCESS_KEY_ID greppable AWS_SECRET_ACCESS_KEY "$s3_secret" AWS_SESSION_TOKEN '' AWS_EC2_METADATA_DISABLED true
}

# A saved process id counts only while that process still names this data folder, since ids are used again.
pid_of() {
  local pid
  pid="$(head -n 1 "$1" 2>/dev/null)" && [[ "$(ps -ww -o args= -p "$pid" 2>/dev/null)" == *"$data/"* ]] && echo "$pid"
}
pid_file() { if [ "$1" = postgres ]; then echo "$data/postgres/postmaster.pid"; else echo "$data/$1.pid"; fi; }
running() { pid_of "$(pid_file "$1")" >/dev/null; }

launch() {
  local name="$1"
  shift
  # In a process group of its own, so that Ctrl-C in this terminal does not reach it.
  (set -m; cd "$data"; "$@" >>"$data/$name.log" 2>&1 </dev/null & echo $! >"$data/$name.pid")
}

await() {
  local name="$1" deadline=$((SECONDS + 180))
  shift
  until "$@" >/dev/null 2>&1; do
    sleep 0.3
    running "$name" && [ "$SECONDS" -lt "$deadline" ] && continue
    tail -n 20 "$data/$name.log" >&2
    fail "$name did not start. The end of its log is above."
  done
}

as_postgres() {
  if is_root; then (cd / && setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups "$@"); else "$@"; fi
}

start_postgres() {
  local folder="$data/postgres"
  if [ ! -f "$folder/PG_VERSION" ]; then
    mkdir -p -m 700 "$folder"
    (umask 077 && echo "$pg_password" >"$data/password" && touch "$data/postgres.log")
    if is_root; then chmod 711 "$data" && chown nobody "$folder" "$data/password" "$data/postgres.log"; fi
    as_postgres "$bin/initdb" --pgdata "$folder" --username greppable --pwfile "$data/password" \
      --auth scram-sha-256 --encoding UTF8 --no-locale --no-sync >/dev/null
    rm "$data/password"
  fi
  as_postgres "$bin/pg_ctl" start --silent --wait --timeout 180 --pgdata "$folder" --log "$data/postgres.log" \
    --options "-c listen_addresses=127.0.0.1 -c port=$port -c unix_socket_directories=''" </dev/null
}

start_temporal() {
  launch temporal env TEMPORAL_VERSION_CHECK_DISABLED=1 "$bin/temporal" server start-dev --headless \
    --ip 127.0.0.1 --port $((port + 1)) --db-filename "$data/temporal.sqlite" --log-level error \
    --dynamic-config-value frontend.enableServerVersionCheck=false
}

start_s3() {
  mkdir -p -m 700 "$data/s3"
  (umask 077 && cat >"$data/s3.json") <<JSON
{ "identities": [{ "name": "greppable", "actions": ["Admin", "Read", "Write", "List"],
  "credentials": [{ "accessKey": "greppable", "secretKey": "$s3_secret" }] }] }
JSON
  # It would take keys in the environment for its own.
  launch s3 env -u AWS_ACCESS_KEY_ID -u AWS_SECRET_ACCESS_KEY \
    "$bin/weed" server -dir="$data/s3" -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false \
    -s3 -s3.config="$data/s3.json" -s3.port=$((port + 2)) -s3.port.grpc=$((port + 3)) -s3.port.iceberg=0 \
    -master.port=$((port + 4)) -master.port.grpc=$((port + 5)) -master.volumeSizeLimitMB=1024 \
    -volume.port=$((port + 6)) -volume.port.grpc=$((port + 7)) -volume.max=100 -volume.preStopSeconds=0 \
    -filer.port=$((port + 8)) -filer.port.grpc=$((port + 9)) \
    -filer.localSocket="$data/s3/filer.sock" -s3.localSocket="$data/s3/s3.sock"
}

make_bucket() {
  curl --silent --noproxy '*' --max-time 20 --output /dev/null --write-out '%{http_code}' --request PUT \
    --aws-sigv4 aws:amz:us-east-1:s3 --header 'x-amz-content-sha256: UNSIGNED-PAYLOAD' --config - \
    "http://127.0.0.1:$((port + 2))/greppable" <<<"user = greppable:$s3_secret" | grep -qE '200|409'
}

start() {
  install_programs
  write_settings
  read_settings
  for name in "$@"; do running "$name" || "start_$name"; done
  for name in "$@"; do
    case "$name" in
      temporal) await temporal "$bin/temporal" operator namespace describe --namespace default --address "127.0.0.1:$((port + 1))" ;;
      s3) await s3 make_bucket ;;
    esac
  done
}

stop() {
  local pid
  for name in "$@"; do
    pid="$(pid_of "$(pid_file "$name")")" || continue
    kill -INT "$pid"
    for _ in $(seq 150); do running "$name" && sleep 0.1 || continue 2; done
    kill -KILL "$pid"
  done
}

command="${1:-}"
shift || true
case "$command:${1:-}" in
  start: | stop:) "$command" s3 temporal postgres ;;
  start:postgres | start:temporal | start:s3 | stop:postgres | stop:temporal | stop:s3) "$command" "$1" ;;
  env:) read_settings && print_env ;;
  run:?*)
    data="$(mktemp -d /tmp/greppable-services.XXXXXX)"
    trap 'stop s3 temporal postgres; rm -rf "$data"' EXIT
    trap 'exit 130' INT TERM
    start s3 temporal postgres
    eval "$(print_env)"
    "$@"
    ;;
  *) echo "$usage" >&2; exit 2 ;;
esac
