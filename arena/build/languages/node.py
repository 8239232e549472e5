"""A package.json, in JavaScript or TypeScript."""

import json
import posixpath
import re
from dataclasses import replace
from pathlib import Path, PurePosixPath

from arena.bots.bot import Recipe
from arena.bots.files import found_in, is_file_within
from arena.bots.program import not_there
from arena.bots.project import Project, Unclear, is_configuration, suffix_of
from arena.build.workspace import CACHE, Built, LacksDependencies, NotRunnable, Workspace

SUFFIXES = (".js", ".mjs", ".cjs", ".ts", ".mts")

_COMPILED = {".ts": ".js", ".mts": ".mjs"}
_OWN_TSC = "node_modules/typescript/bin/tsc"
_STARTERS = r"\b(?:node|nodemon|ts-node(?:-esm|-dev)?|tsx|bun)\b([^&|;]*)"
# Only unindented imports count: the module cannot load without those.
_IMPORT = re.compile(
    r"""(?m)^(?!import\s+type\b|//|try\b)(?:\S.{0,300}?)??(?:\bfrom\s*|\bimport\s*|\brequire\s*\(\s*)["']([^"'\n]+)["']"""
)
_PRELOAD = re.compile(r"\s(-r|--require|--import|--loader|--watch-path)\s+\S+")
_PACKAGE = re.compile(r"(?:@[\w.-]+/)?[\w][\w.-]*")
# These overrule the project's own tsconfig.json. None takes a setting back.
_COMPILER_OPTIONS: dict[str, object] = {
    "outDir": None,
    "outFile": None,
    "rootDir": None,
    "declarationDir": None,
    "verbatimModuleSyntax": None,
    "allowImportingTsExtensions": None,
    "noEmit": False,
    "noEmitOnError": False,
    "emitDeclarationOnly": False,
    "declaration": False,
    "composite": False,
    "incremental": False,
    "allowJs": False,
    "module": "node16",
    "moduleResolution": "node16",
    "target": "es2022",
    "esModuleInterop": True,
    "skipLibCheck": True,
    "types": [],
}


def leftovers(folder: Path) -> list[str]:
    """Return patterns that leave out the parts of node_modules that the program cannot need.

    The development tools there are often far larger than the rest.
    """
    modules = folder / "node_modules"
    if not ((folder / "package.json").is_file() and modules.is_dir()):
        return []

    def names(package: Path, *keys: str) -> list[str]:
        file = package / "package.json"
        try:
            tables = Project({file.name: file} if is_file_within(folder, file) else {}).tables(file.name)
        except Unclear:
            return []
        return [name for key in keys for name in tables[key].names() if _PACKAGE.fullmatch(name)]

    kept = names(folder, "dependencies", "optionalDependencies")
    if not kept and not names(folder, "devDependencies"):
        return ["/node_modules/.*"]
    if (folder / "tsconfig.json").exists():
        kept.append("typescript")
    for name in kept:
        for package in (modules / name, *found_in(folder, f"node_modules/{name}/node_modules/*")):
            needs = names(package, "dependencies", "optionalDependencies", "peerDependencies")
            kept += [need for need in needs if need not in kept]

    patterns = ["/node_modules/*"]
    for scope in sorted({name.partition("/")[0] for name in kept if "/" in name}):
        patterns += [f"!/node_modules/{scope}", f"/node_modules/{scope}/*"]
    patterns += [f"!/node_modules/{name}" for name in kept]
    return [*patterns, "node_modules/.bin/"]


def recognise(project: Project, entry: str) -> Recipe | None:
    if "package.json" not in project:
        return None
    package = project.tables("package.json")
    words = _start_arguments(package["scripts"]["start"].text())
    commands = [package["bin"][name].text() for name in package["bin"].names()]
    only_command = commands[0] if len(commands) == 1 else package["bin"].text()
    for index, word in enumerate([*words, only_command, package["main"].text(), "index"]):
        is_a_file = word and word[0] != "-" and word != "."
        named = _resolve(project, posixpath.normpath(word)) if is_a_file else None
        if named and not is_configuration(named) and entry in ("", named):
            recipe = recipe_for(project, named, "a Node package")
            return replace(recipe, run=(*recipe.run, *words[index + 1 :]))
        if index < len(words) and suffix_of(word) in SUFFIXES and not (named or entry):
            raise not_there(word)
    return None


def _start_arguments(script: str) -> list[str]:
    """Return the words that a start script gives to its last call of Node, or of a tool like it."""
    calls = re.findall(_STARTERS, script)
    if not calls:
        return []
    return [word.strip("\"'") for word in _PRELOAD.sub("", calls[-1]).split()]


def recipe_for(project: Project, entry: str, title: str) -> Recipe:
    recipe = Recipe(("node", f"./{entry}"), kind="node", title=title, entry=entry, start=entry)
    suffix = suffix_of(entry)
    if suffix not in _COMPILED:
        return replace(recipe, languages=("javascript",))
    run = ("node", f"./{entry[: -len(suffix)]}{_COMPILED[suffix]}")
    title = "a TypeScript package" if "package.json" in project else title
    return replace(recipe, run=run, title=title, languages=("javascript", "typescript"))


def source_of(project: Project, path: str) -> str | None:
    """Return the TypeScript file that a JavaScript file is, or would be, compiled from, or None."""
    stem = re.sub(r"\.m?js$", "", path)
    if stem == path:
        return None
    inner = re.sub(r"^(dist|build|out|lib)/", "", stem)
    for start in (stem, f"src/{inner}", inner):
        for suffix in _COMPILED:
            if start + suffix in project:
                return start + suffix
    return None


def _resolve(project: Project, path: str) -> str | None:
    """Return the source file that Node would load for this path, or None."""
    for file in (path, f"{path}.js", f"{path}/index.js"):
        source = source_of(project, file)
        if source:
            return source
        if file in project and suffix_of(file) in SUFFIXES:
            return file
    return None


def build(workspace: Workspace, recipe: Recipe) -> Built:
    project = workspace.project
    package = project.tables("package.json")
    files, imported = _reach(project, recipe.entry)

    def not_installed(key: str) -> set[str]:
        return {name for name in package[key].names() if f"node_modules/{name}/package.json" not in project}

    absent = not_installed("dependencies")
    needed = imported & (absent | not_installed("devDependencies"))
    is_typed = suffix_of(recipe.entry) in _COMPILED
    if is_typed:
        _prepare(workspace, files)
    lacks_tsc = is_typed and not workspace.has("tsc") and not _has_own_tsc(workspace)
    wants_tools = (lacks_tsc and package["devDependencies"]["typescript"]) or needed - absent
    if workspace.network and (absent or wants_tools):
        if lacks_tsc:
            workspace.clear("node_modules/typescript")
        flags = [
            "--no-audit",
            "--no-fund",
            "--no-update-notifier",
            "--loglevel=error",
            f"--cache={CACHE}/npm",
        ]
        if not wants_tools:
            flags.append("--omit=dev")
        failure = workspace.attempt("npm", "install", *flags)
        if failure and needed:
            raise failure
    elif needed:
        raise LacksDependencies(list(needed), "run `npm install` in it and keep node_modules")
    if is_typed:
        _compile(workspace)
    return Built(recipe.run, recipe.entry, wants_network=bool(absent) and not workspace.network)


def _reach(project: Project, entry: str) -> tuple[list[str], set[str]]:
    """Return the entry point with the files that it imports, and the packages that it needs to start."""
    files, packages = [entry], set()
    for path in files:
        for name in _IMPORT.findall(project.text(path)):
            if name.startswith("."):
                own = _resolve(project, posixpath.normpath(PurePosixPath(path).parent / name))
                if own and own not in files:
                    files.append(own)
            else:
                packages.update(_PACKAGE.findall(name)[:1])
    return files, packages


def _prepare(workspace: Workspace, files: list[str]) -> None:
    """Write the settings for compiling the TypeScript files.

    Each file is compiled in its own folder, so that the program still finds data that is beside its sources.
    """
    project = workspace.project
    texts = {path: project.text(path) for path in files if suffix_of(path) in _COMPILED}
    code = "\n".join(texts.values())
    has_import_without_suffix = re.search(
        r"""\bfrom\s*["']\.[^"'\n]*(?<!\.js)(?<!\.ts)(?<!\.mjs)(?<!\.json)["']""", code
    )
    is_declared = project.tables("package.json")["type"].text() == "module"
    is_module = not has_import_without_suffix and bool(
        is_declared or re.search(r"(?m)\bimport\.meta\b|^(for )?await\b", code)
    )
    if is_module != is_declared:
        package = json.loads(project.text("package.json").rstrip("\x1a") or "{}")
        workspace.write(
            "package.json", json.dumps({**dict(package), "type": "module" if is_module else "commonjs"})
        )
    for path, text in texts.items():
        with_js_imports = re.sub(r"""(\bfrom\s*["']\.[^"'\n]*\.m?)ts(["'])""", r"\1js\2", text)
        if with_js_imports != text:
            workspace.write(path, with_js_imports)
    inherited = {"extends": "./tsconfig.json"} if "tsconfig.json" in project else {}
    settings = {**inherited, "compilerOptions": _COMPILER_OPTIONS, "files": list(texts), "include": []}
    workspace.write("tsconfig.arena.json", json.dumps(settings))
    for path in texts:
        workspace.clear(str(PurePosixPath(path).with_suffix(_COMPILED[suffix_of(path)])))


def _has_own_tsc(workspace: Workspace) -> bool:
    """Return whether node_modules has a compiler that runs. TypeScript 7 is made for one platform."""
    is_there = _OWN_TSC in workspace.files("node_modules/typescript/bin")
    return is_there and workspace.attempt("node", _OWN_TSC, "--version") is None


def _compile(workspace: Workspace) -> None:
    tsc = ("node", _OWN_TSC) if _has_own_tsc(workspace) else ("tsc",)
    failure = workspace.attempt(*tsc, "--project", "tsconfig.arena.json")
    # Only syntax errors count. Without the type packages, correct code has type errors, and tsc still
    # compiles it.
    errors = [
        line
        for line in workspace.output.splitlines()
        if re.search(r"^[^:]+\.m?ts\(\d+,\d+\): error TS1[01]\d\d:", line)
    ]
    if failure and (errors or "error TS" not in workspace.output):
        raise NotRunnable("build", str(failure), "\n".join(errors) or workspace.output)
    workspace.output = ""
