#!/bin/bash
# --registry gradle puts the mirror that an init script names first, and leaves the script outside.
# shellcheck source=tests/cases/registry/lib.sh
source "${CASE_LIB%/*}/registry/lib.sh"
need gradle
mirror public
maven_artifact tiny
mkdir -p ~/.gradle/init.d
cat >~/.gradle/init.d/mirror.gradle <<END
// url 'https://old.invalid/'
allprojects {
    repositories {
        all { if (it.url.toString().startsWith('https://asked.invalid/') || it.url == "https://compared.invalid") remove it }
        maven {
            url = uri("$URL/")
            credentials { username 'me'; password '$SECRET' }
        }
    }
}
END
cat >build.gradle <<'END'
repositories { maven { url = 'https://project.invalid/' } }
configurations { needed }
dependencies { needed 'test:tiny:1@pom' }
task fetch { doLast { println configurations.needed.singleFile.name } }
END
exits 0 wsfs run a --registry gradle -- gradle --no-daemon -q fetch
has tiny-1.pom "what Gradle fetched" <"$T/out"
guarded gradle
same "" "$(allowed gradle {old,asked,compared,project}.invalid)" "hosts that are no mirror"
