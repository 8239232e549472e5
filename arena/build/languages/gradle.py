"""A Gradle build. Gradle is run only to fetch dependencies: its wrapper and plug-ins all need the network."""

import re
import shlex
from pathlib import Path
from urllib.parse import unquote

from arena.bots.bot import Recipe
from arena.bots.project import Project
from arena.build.languages import java
from arena.build.workspace import CACHE, Built, NotRunnable, Workspace
from arena.process.toolchains import version_of

SUFFIXES = (".java", ".kt")

_FIRST_WITH_KOTLIN = 5
_DEPENDENCY = re.compile(
    r"(?m)^[ \t]*(?:dependencies\s*\{\s*)?(?:implementation|api|compile|compileOnly|runtimeOnly)\b"
    r"""[\s(]*+(?!project|file)['"]?([\w.:-]+)"""
)
_FETCH = f"""
allprojects {{ project ->
    project.plugins.withId('java') {{
        project.task('fetchForArena', type: Copy) {{
            from project.configurations.compileClasspath, project.configurations.runtimeClasspath
            into new File(project.rootDir, '{java.FETCHED}')
            duplicatesStrategy = DuplicatesStrategy.EXCLUDE
        }}
    }}
}}
"""


def leftovers(folder: Path) -> list[str]:
    patterns = ["/build/*", "!/build/libs", "/*/build/*", "!/*/build/libs", "/out/", "/bin/", "/*/bin/"]
    return patterns if any(folder.glob("*.gradle")) or any(folder.glob("*.gradle.kts")) else []


def recognise(project: Project, entry: str) -> Recipe | None:
    scripts = _scripts(project)
    if not scripts or "pom.xml" in project:
        return None
    named = re.findall(
        r"""(?:mainClass(?:Name)?|Main-Class['"]\]?)\s*(?:=|:|to|\.set\()\s*['"]([\w.$]+)""", scripts
    )
    return java.recognise(project, entry, "gradle", "a Gradle project", named)


def build(workspace: Workspace, recipe: Recipe) -> Built:
    declared = _DEPENDENCY.findall(_scripts(workspace.project))
    workspace.write("fetch.arena.gradle", _FETCH)

    def fetch() -> None:
        _require_kotlin_scripts(workspace)
        flags = [
            "--no-daemon",
            "--quiet",
            f"--gradle-user-home={CACHE}/gradle",
            "--init-script=fetch.arena.gradle",
        ]
        workspace.run(
            "gradle", *flags, "fetchForArena", env=java.FOR_TOOLS | {"GRADLE_OPTS": _proxy_options()}
        )

    return java.build(workspace, recipe, declared, fetch)


def _require_kotlin_scripts(workspace: Workspace) -> None:
    """Raise NotRunnable if the project's script is in Kotlin, which an old Gradle silently passes over."""
    if workspace.has("gradle") and workspace.project.ending_in(".kts"):
        release = re.search(r"(\d+)\.[\d.]+", version_of("gradle"))
        if release and int(release[1]) < _FIRST_WITH_KOTLIN:
            message = (
                f"Gradle {release[0]} is too old to read build.gradle.kts. "
                f"That needs Gradle {_FIRST_WITH_KOTLIN} or later"
            )
            raise NotRunnable("build", message, lacks_toolchain=True)


def _proxy_options() -> str:
    """Return the user's proxies for GRADLE_OPTS. The JVM would print JAVA_TOOL_OPTIONS, with any password."""
    options = {"http.nonProxyHosts": java.hosts_without_proxy()}
    for protocol, proxy in java.proxies():
        options |= {
            f"{protocol}.proxyHost": proxy.hostname or "",
            f"{protocol}.proxyPort": str(proxy.port or 80),
            f"{protocol}.proxyUser": unquote(proxy.username or ""),
            f"{protocol}.proxyPassword": unquote(proxy.password or ""),
        }
    return shlex.join(f"-D{key}={value}" for key, value in options.items() if value)


def _scripts(project: Project) -> str:
    paths = (path for path in project.files if re.fullmatch(r"([^/]+/)?build\.gradle(\.kts)?", path))
    return re.sub(r"(?m)^[ \t]*//.*", "", "\n".join(project.text(path) + "\n" for path in paths))
