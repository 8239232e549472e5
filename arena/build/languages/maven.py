"""A Maven project. Maven is run only to fetch dependencies: even to compile, it would download plug-ins."""

import re
from pathlib import Path

from arena.bots.bot import Recipe
from arena.bots.project import Project
from arena.build.languages import java
from arena.build.workspace import CACHE, Built, Workspace
from arena.process.job import FOLDER

SUFFIXES = (".java",)


def leftovers(folder: Path) -> list[str]:
    patterns = [
        "/target/*",
        "!/target/*.jar",
        "/*/target/*",
        "!/*/target/*.jar",
        "/out/",
        "/.classpath",
        "/.project",
    ]
    return patterns if (folder / "pom.xml").exists() else []


def recognise(project: Project) -> Recipe | None:
    if "pom.xml" not in project:
        return None
    poms = _poms(project)
    named = re.findall(r"<[\w.]*main[.-]?class>\s*([^<\s]+)", poms, re.IGNORECASE)
    for name in re.findall(r"(?i)class>\s*\$\{([\w.-]+)\}", poms):
        named += re.findall(rf"<{re.escape(name)}>\s*([^<\s]+)", poms)
    return java.recognise(project, "maven", "a Maven project", named)


def build(workspace: Workspace, recipe: Recipe) -> Built:
    poms = re.sub(r"(?s)<(plugins|dependencyManagement)>.*?</\1>", "", _poms(workspace.project))
    declared = [
        name
        for dependency in re.findall(r"(?s)<dependency>(.*?)</dependency>", poms)
        if not re.search(r"<scope>\s*test\s*<", dependency)
        for name in re.findall(r"<artifactId>\s*([^<\s]+)", dependency)[:1]
    ]
    flags = ["--batch-mode", "--quiet", f"-Dmaven.repo.local={CACHE}/maven"]
    goals = ["dependency:copy-dependencies", f"-DoutputDirectory={FOLDER}/{java.FETCHED}"]

    def fetch() -> None:
        for scope in ("compile", "runtime"):
            workspace.run("mvn", *flags, *goals, f"-DincludeScope={scope}", env=java.FOR_TOOLS)

    return java.build(workspace, recipe, declared, fetch)


def _poms(project: Project) -> str:
    paths = (path for path in project.files if re.fullmatch(r"([^/]+/)?pom\.xml", path))
    return re.sub(r"(?s)<!--.*?(-->|\Z)", "", "\n".join(map(project.text, paths)))
