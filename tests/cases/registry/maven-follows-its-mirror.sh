#!/bin/bash
# --registry maven follows the mirrors and profiles of settings.xml, and a credential supplies a login.
# shellcheck source=tests/cases/registry/lib.sh
source "${CASE_LIB%/*}/registry/lib.sh"
need mvn
# An installation of the case's own, since the machine's may name a mirror.
maven=$T/opt/java/tools/maven
mkdir -p "$maven/bin" "$maven/conf"
printf '#!/bin/sh\nexec %s -gs %s "$@"\n' "$(command -v mvn)" "$maven/conf/settings.xml" >"$maven/bin/mvn"
chmod +x "$maven/bin/mvn"
echo '<settings/>' >"$maven/conf/settings.xml"
git config wsfs.sandbox.share "$T/opt"
PATH=$maven/bin:$PATH
mirror corp
maven_artifact own
touch "$T/corp.private"
corp=$URL
git config wsfs.credential.corp.host "${URL#*//}"
git config wsfs.credential.corp.env CORP_TOKEN
export CORP_TOKEN=$SECRET
mirror public
maven_artifact parent
export MIRROR=$LOGIN_URL
mkdir ~/.m2
cat >~/.m2/settings.xml <<END
<?xml version="1.0" encoding="UTF-8"?>
<settings xmlns="http://maven.apache.org/SETTINGS/1.0.0">
  <servers>
    <server><id>mine</id><username>me</username><password>$SECRET</password></server>
    <server><id>corp</id><username>me</username><password>\${env.CORP_TOKEN}</password></server>
  </servers>
  <mirrors>
    <!-- <mirror><url>https://old.invalid/$SECRET</url></mirror> -->
    <mirror><id>far</id><mirrorOf>snapshots</mirrorOf><url>s3://bucket/$SECRET</url></mirror>
    <mirror><url> \${env.MIRROR}/ </url><id>mine</id><mirrorOf>*,!corp</mirrorOf></mirror>
  </mirrors>
  <profiles><profile>
    <id>work &amp; play</id>
    <properties><signing>$SECRET</signing></properties>
    <repositories><repository><id>corp</id><url><![CDATA[$corp]]></url></repository></repositories>
  </profile></profiles>
  <activeProfiles><activeProfile>work &amp; play</activeProfile></activeProfiles>
</settings>
END
cat >pom.xml <<'END'
<project><modelVersion>4.0.0</modelVersion><artifactId>app</artifactId>
  <parent><groupId>test</groupId><artifactId>parent</artifactId><version>1</version></parent>
  <dependencyManagement><dependencies><dependency><groupId>test</groupId><artifactId>own</artifactId>
    <version>1</version><type>pom</type><scope>import</scope></dependency></dependencies></dependencyManagement>
</project>
END
exits 0 wsfs run a --registry maven -- mvn -B validate
has "'far' is left out" "the warning of a mirror that is no web address" <"$T/out"
has "GET /test/parent/1/parent-1.pom" "the mirror's log" <"$T/public.log"
has "GET /test/own/1/own-1.pom" "the log of the profile's repository" <"$T/corp.log"
has "Basic $(printf me:%s "$SECRET" | base64 -w0)" "the login that the proxy supplies" <"$T/corp.log"
same "" "$(allowed maven repo.maven.apache.org old.invalid)" "other hosts beside a mirror"

# An installation's own settings count too, and the sandbox sees that directory.
mv ~/.m2/settings.xml "$maven/conf/settings.xml"
guarded maven "$maven/conf"
has "$URL/</url>" "the installation's mirror" <"$T/inside"

echo "<settings><password>$SECRET</settings>" >~/.m2/settings.xml
exits 125 wsfs run a --registry maven -- true
has "$HOME/.m2/settings.xml: line 1" "the error" <"$T/out"
absent "$SECRET" "$T/out"
