"""Source files with no project file: which of them could be the bot, and the commands for the one that is."""

import re
import sys
from dataclasses import replace
from pathlib import PurePosixPath

from arena.base.errors import BadInput
from arena.base.text import one_line, quoted, some_of
from arena.bots.bot import Recipe
from arena.bots.program import SeveralPrograms, has_main, is_named_as_bot, plain_program, with_imports
from arena.bots.project import Project, Unclear, is_dependency, is_test, suffix_of
from arena.build.languages import dotnet, java, node, prebuilt, python
from arena.build.workspace import Built, Workspace
from arena.process.languages import LANGUAGES, SUFFIXES, TOOLCHAINS, language_of_file

_INSTEAD = {
    (".rar",): "Pack it as zip or tar.",
    (".zip", ".7z", ".tar", ".gz", ".tgz"): "Give one archive by itself.",
    (".class", ".exe", ".pyc", ".pdf", ".doc", ".docx", ".odt", ".rtf", ".html"): "Give the source code.",
}
_COMPILED = [
    suffix for name, row in LANGUAGES.items() if row.build or name == "java" for suffix in row.suffixes
]


def program_of(project: Project) -> str:
    """Return the file that plays. Raises BadInput if there is none, and Unclear if there are several."""
    # JavaScript that was compiled from TypeScript is not a second candidate.
    code = [path for path in project.code(*SUFFIXES) if not node.source_of(project, path)]
    if not project.code(*_COMPILED):
        others = list(project.files)
        if code:
            others = [path for path in others if is_named_as_bot(path) or suffix_of(path) == ".jar"]
        code += prebuilt.programs_among(project, others, with_libraries=not code)
    if code:
        return plain_program(project, code)
    # A bot may have a name like a test's, such as test_bot.py.
    match project.ending_in(*SUFFIXES):
        case []:
            raise BadInput(_without_source(list(project.files)))
        case [only]:
            return only
        case several:
            raise SeveralPrograms(several)


def recipe_for(project: Project, entry: str) -> Recipe:
    name = language_of_file(entry)
    if name is None:
        return prebuilt.recipe_for(project, entry)
    if name not in LANGUAGES:
        return Recipe(
            (), kind="plain", title=f"{TOOLCHAINS[name].title} source", entry=entry, languages=(name,)
        )
    if name == "typescript":
        return node.recipe_for(project, entry, "TypeScript source")
    if name == "csharp":
        return dotnet.recipe_for(entry, "C# source", entry)
    sources = [path for path in project.ending_in(*SUFFIXES) if path == entry or _belongs(project, path)]
    recipe = recipe_of_sources(project, entry, sources)
    if name == "python":
        return python.importable(project, entry, recipe)
    if name == "javascript" and "package.json" in project and not recipe.rename:
        return node.recipe_for(project, entry, "a Node package")
    jars = java.libraries(project) if name == "java" else []
    if jars:
        javac, *arguments = recipe.build
        run = ("java", "-cp", ":".join(["classes", *jars]), recipe.run[-1])
        return replace(recipe, build=(javac, "-cp", ":".join(jars), *arguments), run=run)
    if name in ("c", "cpp") and any(path.startswith("include/") for path in project.files):
        return replace(recipe, build=(*recipe.build, "-Iinclude"))
    return recipe


def build(workspace: Workspace, recipe: Recipe) -> Built:
    """Refuse a language that is installed, but whose commands the arena does not know."""
    workspace.require(recipe.languages[0])
    raise Unclear(
        f"{one_line(recipe.entry)} is {recipe.title}, whose commands the arena does not know. "
        'Add a bot.toml with run = "…", and with build = "…" if it must be compiled'
    )


def recipe_of_sources(project: Project, main: str, sources: list[str]) -> Recipe:
    """Return the recipe for `main`, with those of `sources` that are compiled with it."""
    name = language_of_file(main) or ""
    language = LANGUAGES[name]
    text, here = project.text(main), PurePosixPath(main)
    proper = str(here.with_name(_proper_name(here, text)))
    rename = (main, proper) if proper != main and proper not in sources else None
    file = proper if rename else main
    others = [path for path in sources if path != main and suffix_of(path) in language.suffixes]
    if name == "go":
        package = [path for path in others if PurePosixPath(path).parent == here.parent]
        others = [path for path in package if not path.endswith("_test.go")]
    imported = with_imports(project, main)[:-1] if "{imported}" in language.build else []
    meanings = {"{file}": [file], "{sources}": [file, *others], "{imported}": [*imported, file]}

    def command(template: str) -> tuple[str, ...]:
        words: list[str] = []
        for word in template.split():
            if word in meanings:
                # "./" keeps a file's name from being read as a flag.
                words += [f"./{path}" for path in meanings[word]]
            else:
                words.append(word.replace("{folder}", f"./{here.parent}"))
        return tuple(words)

    run, compiling = command(language.run), command(language.build)
    if name == "java":
        run = ("java", "-cp", "classes", java.main_class(text, PurePosixPath(file).stem))
        compiling = command("javac -encoding UTF-8 -d classes {sources}")
    return Recipe(run, compiling, rename=rename, title="plain source files", entry=main, start=main)


def _belongs(project: Project, path: str) -> bool:
    """Return whether a file may be compiled into another's program. Only Java allows a second `main`."""
    if is_test(path) or (path.startswith(".") and is_dependency(path)):
        return False
    return suffix_of(path) not in _COMPILED or suffix_of(path) == ".java" or not has_main(project, path)


def _proper_name(path: PurePosixPath, text: str) -> str:
    """Return a name for the main file that its toolchain accepts.

    Hand-ins are often renamed after their author, and some toolchains refuse such a name.
    """
    stem, suffix = path.stem, path.suffix.lower()
    if suffix == ".java":
        return java.file_name(text, stem)
    if suffix == ".go":
        return "main.go"
    if suffix == ".py" and stem in sys.stdlib_module_names:
        return f"{stem}_bot.py"
    if suffix == ".js" and re.search(r"^import\s", text, re.MULTILINE):
        return f"{stem}.mjs"
    if suffix in (".ml", ".kt") and not (stem.isascii() and stem.isidentifier()):
        return f"arena_bot{suffix}"
    return path.name if suffix == ".r" else stem + suffix


def _without_source(paths: list[str]) -> str:
    if not paths:
        return "it holds no file. Put the bot's source code in it."
    found = some_of(list(map(quoted, paths)), 3)
    problem = f"it has no source file, only {found}."
    for endings, advice in _INSTEAD.items():
        if any(suffix_of(path) in endings for path in paths):
            return f"{problem} {advice}"
    return f"{problem} Put a program of another kind in a folder with a bot.toml."
