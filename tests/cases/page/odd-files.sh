#!/bin/bash
# Whatever an agent names or writes stays text or an inert image, and no file is too much for the page.
# timeout: 300
source "${CASE_LIB%/*}/page/lib.sh"
new_repo
seq 500000 >large.txt
printf 'one\r\ntwo\r\n' >dos.txt
commit more
cd "$(wsfs fork $'<i>w\xff#%41')"
echo '<script>alert(1)</script>' >'<img src=x onerror=alert(1)>.html'
echo "<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9' onload='alert(1)'><script>alert(2)</script><image href='http://other.example/x'/></svg>" >drawing.svg
printf 'if (admin\u202e) {\u200b\x1b[2J caf\xe9\n' >$'bidi\u202etxt.js'
echo latin >$'caf\xe9\nname'
echo twin >'caf\xe9'$'\nname'
ln -s /etc/passwd link
head -c 50M /dev/zero | tr '\0' x | fold -w 1000 >huge.txt
head -c 1M /dev/zero | tr '\0' y >line.txt
seq 20000 >long.txt
sed -i 's/^250000$/middle/' large.txt
printf 'one\r\ntwo\n' >dos.txt
cd "$REPO"
browse
