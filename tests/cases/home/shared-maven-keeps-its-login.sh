#!/bin/bash
# A Maven that is shared starts, and its settings' passwords stay outside, with no --registry too.
source "$CASE_LIB"
need mvn
new_repo
cp -rL "$(dirname "$(readlink -f "$(command -v mvn)")")/.." "$HOME/maven" 2>/dev/null || test -x "$HOME/maven/bin/mvn"
secret=$(token "" 24)
echo "<settings><servers><server><id>a</id><password>$secret</password></server></servers></settings>" \
	>"$HOME/maven/conf/settings.xml"
echo '<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>b</artifactId><version>1</version></project>' >pom.xml
git config wsfs.sandbox.share "$HOME/maven"
exits 0 wsfs run a -- sh -ec 'cat ~/maven/conf/settings.xml; ~/maven/bin/mvn -B -o -q validate'
absent "$secret" "$T/out"
