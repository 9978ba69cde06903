#!/bin/bash
# run says once how to reach a service that .env names and that listens, and how to reveal its
# password. The commands that it gives work, and it never prints the password.
source "$CASE_LIB"
need python3 curl
new_repo
password=$(token '' 24)
serve db
db=${ADDRESS#*:}
serve cache
cache=${ADDRESS#*:}
serve app
app=${ADDRESS#*:}
cat >.env <<END
DATABASE_URL=postgres://app:$password@localhost:$db/app
REDIS_HOST=127.0.0.1
REDIS_PORT=$cache
REDIS_PASSWORD=$(token '' 24)
STRIPE_SECRET=$(token '' 24)
APP_URL=http://localhost:$app
QUEUE_URL=amqp://localhost:1
FAR_URL=postgres://db.example.com:$app/app
END
# advised: the values of the settings that the last run has named.
advised() { grep -o 'git config --add [^#]*' "$T/out" | cut -d' ' -f5 | paste -sd ' '; }
exits 0 wsfs run a -- true
same "$db DATABASE_URL $cache REDIS_PASSWORD" "$(advised)" "the advice"
absent "$password" "$T/out"
same "" "$(cat "$T"/{db,cache}.log)$(wsfs run a -- true 2>&1)" "requests to the services, and what a second run says"
cp "$T/out" "$T/advice"

exits 0 wsfs run b --forward "$db" --forward "4000:localhost:$cache" -- true
same "" "$(advised)" "the advice with forwards"

git config wsfs.reveal .env
exits 0 wsfs run c -- true
same "$db $cache" "$(advised)" "the advice for a revealed file"
git config --unset wsfs.reveal

eval "$(grep -o 'git config .*' "$T/advice")"
wsfs update a >/dev/null
exits 0 wsfs run a -- sh -c "grep -q '$password' .env && curl -fs localhost:$db/reached"
same "" "$(advised)" "the advice once it was followed"

# The agent's own .env asks for nothing, and a file without any secret counts.
wsfs run a -- sh -c "echo OTHER_URL=redis://localhost:$app | tee -a .env >.env.local"
same "" "$(wsfs run a -- true 2>&1)" "what is said of the agent's file"
echo "SEARCH_URL=http://127.0.0.1:$app" >.env
exits 0 wsfs run d -- true
same "$app" "$(advised)" "the advice for a file without secrets"

# A server on every address of both families, as Node's are.
python3 -c 'import socket, time
both = socket.has_dualstack_ipv6()
server = socket.create_server(("", 0), family=socket.AF_INET6 if both else socket.AF_INET, dualstack_ipv6=both)
print(server.getsockname()[1], flush=True)
time.sleep(60)' >"$T/port" &
until [ -s "$T/port" ]; do sleep 0.05; done
echo "SEARCH_URL=http://localhost:$(<"$T/port")" >.env
exits 0 wsfs run e -- true
same "$(<"$T/port")" "$(advised)" "the advice for a server on every address"
