"""A Maven project. Maven is run only to fetch dependencies: even to compile, it would download plug-ins."""

import re
from pathlib import Path
from urllib.parse import unquote

from arena.bots.bot import Recipe
from arena.bots.project import Project
from arena.build.languages import java
from arena.build.workspace import CACHE, Built, Workspace
from arena.process.job import FOLDER

SUFFIXES = (".java", ".kt")

_DEPENDENCY = re.compile(r"(?s)<dependency>.*?(?:</dependency>|\Z)")


def leftovers(folder: Path) -> list[str]:
    patterns = [
        "/target/*",
        "!/target/*.jar",
        "/*/target/*",
        "!/*/target/*.jar",
        "/*/*/target/",
        "/out/",
        "/.classpath",
        "/.project",
    ]
    return patterns if (folder / "pom.xml").exists() else []


def recognise(project: Project, entry: str) -> Recipe | None:
    if "pom.xml" not in project:
        return None
    poms = _poms(project)
    named = re.findall(r"<[\w.]*main[.-]?class>\s*([^<\s]+)", poms, re.IGNORECASE)
    for name in re.findall(r"(?i)class>\s*\$\{([\w.-]+)\}", poms):
        named += re.findall(rf"<{re.escape(name)}>\s*([^<\s]+)", poms)
    return java.recognise(project, entry, "maven", "a Maven project", named)


def build(workspace: Workspace, recipe: Recipe) -> Built:
    project = workspace.project
    # The modules are compiled together, so none of them needs to be fetched.
    modules = set()
    for path in java.poms(project):
        without_parent = re.sub(r"(?s)<parent>.*?(</parent>|\Z)", "", project.text(path))
        modules.add(_artifact(without_parent))
    declared = []
    poms = re.sub(r"(?s)<(plugins|dependencyManagement)>.*?</\1>", "", _poms(project))
    for dependency in _DEPENDENCY.findall(poms):
        name = _artifact(dependency)
        if name and name not in modules and not re.search(r"<scope>\s*test\s*<", dependency):
            declared.append(name)
    return java.build(workspace, recipe, declared, lambda: _fetch(workspace, modules))


def _fetch(workspace: Workspace, modules: set[str]) -> None:
    """Run Maven to fetch the dependencies, except for the project's own modules."""

    def unless_own(dependency: re.Match[str]) -> str:
        return "" if _artifact(dependency[0]) in modules else dependency[0]

    if len(modules) > 1:
        for path in java.poms(workspace.project):
            workspace.write(path, _DEPENDENCY.sub(unless_own, workspace.project.text(path)))
    settings, secrets = _proxy_settings()
    workspace.write("settings.arena.xml", settings)
    flags = ["--batch-mode", "--quiet", f"-Dmaven.repo.local={CACHE}/maven", "--settings=settings.arena.xml"]
    goals = ["dependency:copy-dependencies", f"-DoutputDirectory={FOLDER}/{java.FETCHED}"]
    for scope in ("compile", "runtime"):
        workspace.run("mvn", *flags, *goals, f"-DincludeScope={scope}", env=java.FOR_TOOLS | secrets)


def _artifact(text: str) -> str:
    named = re.search(r"<artifactId>\s*([^<\s]+)", text)
    return named[1] if named else ""


def _proxy_settings() -> tuple[str, dict[str, str]]:
    """Return a settings.xml, and the variables that it refers to. The bot can read the file later."""
    proxies, env = "", dict[str, str]()
    for protocol, proxy in java.proxies():
        values = {
            "id": protocol,
            "protocol": protocol,
            "host": proxy.hostname,
            "username": unquote(proxy.username or ""),
            "password": unquote(proxy.password or ""),
            "nonProxyHosts": java.hosts_without_proxy(),
        }
        fields = ""
        for key, value in values.items():
            if value:
                variable = f"PROXY_{protocol}_{key}".upper()
                env[variable] = value
                fields += f"<{key}>${{env.{variable}}}</{key}>"
        proxies += f"<proxy>{fields}<port>{proxy.port or 80}</port></proxy>"
    return f"<settings><proxies>{proxies}</proxies></settings>", env


def _poms(project: Project) -> str:
    return re.sub(r"(?s)<!--.*?(-->|\Z)", "", "\n".join(map(project.text, java.poms(project))))
