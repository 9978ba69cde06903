#!/bin/bash
# Comments on lines reach an agent that had ended, its reply comes back, and the next round shows only
# what it has changed since.
# timeout: 300
source "${CASE_LIB%/*}/page/lib.sh"
need tmux
new_repo
cat >src/agent <<'EOF2'
#!/bin/sh
if [ $# = 0 ]; then
	sed -i 's/^5$/five/; s/^30$/thirty/' a.txt && seq 200 220 >fresh.txt && echo more >>../README
else
	mkdir ../build && printf %s "$2" >../build/prompt
	sed -i s/five/FIVE/ a.txt && echo appended >>fresh.txt
	wsfs comments --reply "$(wsfs comments --json | grep -o '[0-9a-f]\{8\}' | head -n1)" '<b>Now it shouts.</b>'
fi
EOF2
chmod +x src/agent
commit agent
git config --global wsfs.agent.mine.command ./agent
git config --global wsfs.agent.mine.resume "./agent --again"
(cd src && wsfs run a --agent mine)
browse
