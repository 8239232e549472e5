"""What plain Java sources, Maven and Gradle share: finding the main class, and compiling with javac alone."""

import os
import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import SplitResult, urlsplit

from arena.bots.bot import Recipe
from arena.bots.program import has_main, named_program, not_there
from arena.bots.project import Project, is_test
from arena.build.workspace import Built, LacksDependencies, Workspace

FETCHED = "libs.arena"
# The JVM does not read TMPDIR, and a sandbox has no /tmp.
FOR_TOOLS = {"JAVA_TOOL_OPTIONS": "-Djava.io.tmpdir=. -Duser.home=. -XX:-UsePerfData"}

_SOURCES = re.compile(r"((?:[^/]+/)*?)src/main/java/")
_TOKENS = r"[{}]|\bpublic\b|\b(?:class|interface|enum|record)\s+([\w$]{1,100})|\bvoid\s+main\s*\("


class _Outline(NamedTuple):
    public: list[str]
    """The top-level types that are public."""
    around_main: list[str] | None
    """The types that enclose `main`, outermost first. Empty for a compact file, and None without a `main`."""


def _code(text: str) -> str:
    return re.sub(r"""//.*|/\*(?s:.*?)(?:\*/|\Z)|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?""", " ", text)


def _outline(text: str) -> _Outline:
    public, mains = [], []
    blocks: list[str] = []  # for each open brace, the type whose body it begins, or ""
    declared, is_public = "", False
    for token in re.finditer(_TOKENS, _code(text)):
        if token[0] == "{":
            blocks.append(declared)
            declared = ""
        elif token[0] == "}":
            del blocks[-1:]
        elif token[1]:
            declared = token[1]
            if is_public and not blocks:
                public.append(declared)
        elif token[0] != "public":
            mains.append(blocks.copy())
        is_public = token[0] == "public"
    return _Outline(public, min(mains, key=len, default=None))


def _package(text: str) -> str:
    """Return the file's package with a final dot, or ""."""
    package = re.search(r"\bpackage\s+([\w.]+)", _code(text))
    return f"{package[1]}." if package else ""


def main_class(text: str, stem: str) -> str:
    return _package(text) + "$".join(_outline(text).around_main or [stem])


def file_name(text: str, stem: str) -> str:
    """Return the file name that javac needs: the public type's, or any identifier for a compact file."""
    public, around_main = _outline(text)
    if around_main == []:
        return f"{stem}.java" if stem.isidentifier() else "CompactBot.java"
    return f"{public[0] if public else stem}.java"


def libraries(project: Project) -> list[str]:
    jars = project.ending_in(".jar")
    return [path for path in jars if re.match(r"([^/]+/)?(libs?|vendor)/", path) and "build/" not in path]


def recognise(project: Project, entry: str, kind: str, title: str, named: Sequence[str]) -> Recipe | None:
    """Return the recipe for a Maven or Gradle project, or None if it has no program.

    `named` lists the main classes that the project's own files name, the most likely first.
    """
    programs = {}
    for path in _sources(project):
        text = project.text(path)
        if _outline(text).around_main is not None:
            programs[main_class(text, PurePosixPath(path).stem)] = path
    for path in project.code(".kt"):
        if has_main(project, path):
            stem = PurePosixPath(path).stem
            programs[f"{_package(project.text(path))}{stem[0].upper()}{stem[1:]}Kt"] = path
    declared = [name for name in named if not name.startswith("$")]
    if declared and not entry and programs.keys().isdisjoint(declared):
        raise not_there(declared[0])
    name = named_program(programs, entry, *declared)
    if name is None:
        return None
    if not programs[name].endswith(".java"):
        return Recipe((), start=programs[name])
    return Recipe((), kind=kind, title=title, entry=name, start=programs[name], languages=("java",))


def build(workspace: Workspace, recipe: Recipe, declared: Sequence[str], fetch: Callable[[], None]) -> Built:
    """Compile the project with javac. `fetch` runs the project's tool to put `declared` into FETCHED."""
    project = workspace.project
    sources = _sources(project)
    workspace.write("sources.arena", "".join(f'"./{_escaped(path)}"\n' for path in sources))
    jars = [*libraries(project), f"{FETCHED}/*"]
    if declared and workspace.network:
        fetch()
    wants_network = bool(declared) and not workspace.network
    flags = ["-encoding", "UTF-8", "-d", "classes.arena", "-cp", ":".join(jars)]
    failure = workspace.attempt("javac", *flags, "@sources.arena")
    if failure:
        if wants_network and re.search(r"package \S+ does not exist", workspace.output):
            raise LacksDependencies(declared, "put their jars in a folder named lib", workspace.output)
        raise failure
    resources = dict.fromkeys(f"{module}src/main/resources" for module in sources.values())
    class_path = ":".join(["classes.arena", *resources, *jars])
    return Built(("java", "-cp", class_path, recipe.entry), recipe.entry, wants_network)


def poms(project: Project) -> list[str]:
    """Return the pom.xml files at the top and one folder down, with those of their modules at any depth."""
    found = [path for path in project.files if re.fullmatch(r"([^/]+/)?pom\.xml", path)]
    for path in found:
        for module in re.findall(r"<module>\s*([^<\s]+)", project.text(path)):
            other = posixpath.normpath(
                PurePosixPath(path).parent / module.removesuffix("pom.xml") / "pom.xml"
            )
            if other in project and other not in found:
                found.append(other)
    return found


def _sources(project: Project) -> dict[str, str]:
    """Return the files to compile, each with the folder of its module."""
    declared = {path.removesuffix("pom.xml") for path in poms(project)}
    sources = {}
    for path in project.ending_in(".java"):
        found = _SOURCES.match(path)
        if not found or path.endswith("module-info.java"):
            continue
        module = found[1]
        if (module.count("/") < 2 or module in declared) and not is_test(module):
            sources[path] = module
    return sources


def _setting(name: str) -> str:
    return os.environ.get(name) or os.environ.get(name.upper(), "")


def proxies() -> Iterator[tuple[str, SplitResult]]:
    """Yield each protocol with the user's proxy for it. The JVM does not read these variables."""
    for protocol in ("http", "https"):
        address = _setting(f"{protocol}_proxy")
        if address:
            yield protocol, urlsplit(address if "://" in address else f"http://{address}")


def hosts_without_proxy() -> str:
    """Return NO_PROXY as the JVM and Maven write it. There, a domain does not include its hosts."""
    hosts = []
    for written in _setting("no_proxy").split(","):
        domain = written.strip().lstrip("*.")
        if domain:
            hosts += [domain, f"*.{domain}"]
    return "|".join(hosts)


def _escaped(path: str) -> str:
    return re.sub(r'["\\]', r"\\\g<0>", path)
