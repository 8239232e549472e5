"""C#. Without packages, the SDK's compiler is called directly: MSBuild is far slower and needs NuGet."""

import html
import json
import posixpath
import re
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from arena.bots.bot import Recipe
from arena.bots.files import found_in
from arena.bots.program import has_main, named_program
from arena.bots.project import Project, is_test
from arena.build.workspace import CACHE, TOOL_CACHE, Built, LacksDependencies, NotRunnable, Workspace
from arena.process.toolchains import find_toolchain

SUFFIXES = (".cs", ".csproj")

_MOST_ITEMS = 300
_COMPILER_FLAGS = (
    "-nologo -noconfig -nostdlib -optimize -unsafe -nullable:annotations -warn:0 -langversion:latest"
)
_USINGS = ("", ".Collections.Generic", ".IO", ".Linq", ".Net.Http", ".Threading", ".Threading.Tasks")


def leftovers(folder: Path) -> list[str]:
    return ["bin/", "obj/"] if found_in(folder, "*.csproj", "*/*.csproj", "*/*/*.csproj") else []


def recognise(project: Project, entry: str) -> Recipe | None:
    programs = [path for path in project.ending_in(".csproj") if _is_program(project, path)]
    if entry and not entry.lower().endswith(".csproj"):
        around = [path for path in programs if PurePosixPath(path).parent in PurePosixPath(entry).parents]
        chosen = max(around, key=len, default=None)
    else:
        chosen = named_program({path: path for path in programs}, entry)
    return recipe_for(chosen, "a C# project", entry or chosen) if chosen else None


def _is_program(project: Project, path: str) -> bool:
    text = project.text(path)
    is_for_tests = is_test(path) or "Microsoft.NET.Test.Sdk" in text
    return bool(re.search(r"(?i)<OutputType>\s*(Win)?Exe", text)) and not is_for_tests


def recipe_for(entry: str, title: str, start: str) -> Recipe:
    return Recipe((), kind="dotnet", title=title, entry=entry, start=start, languages=("csharp",))


def build(workspace: Workspace, recipe: Recipe) -> Built:
    workspace.require("csharp")
    project = workspace.project
    files = _with_references(project, recipe.entry) if recipe.entry.endswith(".csproj") else []
    settings = "\n".join(_settings(project, path) for path in files)
    packages = re.findall(r'<PackageReference\s[^>]*?Include="([^"]+)"', settings)
    if packages and workspace.network:
        return _publish(workspace, recipe.entry, files)
    return _compile(workspace, recipe, files, settings, packages)


def _publish(workspace: Workspace, entry: str, files: list[str]) -> Built:
    """Build with MSBuild, which fetches the packages. `files` are the project files."""
    # Landlock shows only the first process its folder in /proc. A second .NET process cannot start
    # without its own folder there.
    if workspace.sandbox.kind == "landlock":
        message = "NuGet packages cannot be fetched under Landlock. Use bubblewrap, or put them in lib"
        raise NotRunnable("build", message, lacks_toolchain=True)
    project = workspace.project
    installed = f"<TargetFramework>net{find_toolchain('csharp').release}.0</TargetFramework>"
    for path in files:
        workspace.write(path, re.sub(r"<(TargetFrameworks?)>[^<]*</\1>", installed, project.text(path)))
    # Without this mark, NuGet takes a lock in /tmp, whatever TMPDIR says.
    workspace.write(f"{TOOL_CACHE}/data/NuGet/Migrations/1", "")
    flags = ["-c", "Release", "-o", "out.arena", "-p:UseAppHost=false", "--disable-build-servers", "-v:quiet"]
    env = {"NUGET_PACKAGES": f"{CACHE}/nuget", "XDG_DATA_HOME": f"{CACHE}/data"}
    workspace.run("dotnet", "publish", f"./{entry}", *flags, env=env)
    named = re.search(r"<AssemblyName>([^<$]+)<", project.text(entry))
    name = named[1] if named else PurePosixPath(entry).stem
    return Built(("dotnet", f"out.arena/{name}.dll"), entry)


def _compile(
    workspace: Workspace, recipe: Recipe, files: list[str], settings: str, packages: list[str]
) -> Built:
    """Build with the compiler alone. `settings` is the text of the project files, `files`."""
    project, toolchain = workspace.project, find_toolchain("csharp")
    sdk = Path(toolchain.programs["dotnet"]).parent
    compiler = max(sdk.glob(f"sdk/{toolchain.release}.*/Roslyn/bincore/csc.dll"))
    system = max(sdk.glob(f"packs/Microsoft.NETCore.App.Ref/{toolchain.release}.*/ref/*"))
    libraries = project.ending_in(".dll")
    vendored = [path for path in libraries if PurePosixPath(path).name in settings or path.startswith("lib/")]
    folder = PurePosixPath(recipe.entry).parent if files else PurePosixPath()
    program = folder / "bot.arena.dll"

    arguments = [f"-out:{program}"]
    arguments += [f"-reference:{path}" for path in (*system.glob("*.dll"), *vendored)]
    sources = _sources(project, files)
    if recipe.start in sources:
        sources = [path for path in sources if path == recipe.start or not has_main(project, path)]
    else:
        declared_main = re.findall(r"<StartupObject>([\w.]+)<", project.text(recipe.entry))
        arguments += [f"-main:{name}" for name in declared_main]
    arguments += _resources(project, files)
    arguments += [f"./{path}" for path in sources]
    arguments.append("usings.arena.cs")
    arguments += [f"-define:{name}" for name in _constants(settings, toolchain.release)]

    is_implicit = not files or bool(re.search(r"(?i)<ImplicitUsings>\s*(enable|true)", settings))
    workspace.write("usings.arena.cs", _global_usings(settings, is_implicit=is_implicit))
    workspace.write("csc.arena", "".join(_quoted(argument) + "\n" for argument in arguments))
    framework = {"name": "Microsoft.NETCore.App", "version": f"{toolchain.release}.0.0"}
    runtime_config = json.dumps({"runtimeOptions": {"framework": framework}})
    workspace.write(f"{folder}/bot.arena.runtimeconfig.json", runtime_config)
    # The runtime finds a library beside the program.
    for path in vendored:
        beside = str(folder / PurePosixPath(path).name)
        if beside not in project:
            workspace.clear(beside).write_bytes(project.files[path].read_bytes())

    failure = workspace.attempt("dotnet", str(compiler), *_COMPILER_FLAGS.split(), "@csc.arena")
    if failure:
        if packages and re.search("CS0246|CS0234|CS0103", workspace.output):
            raise LacksDependencies(packages, "put their .dll files in a folder named lib", workspace.output)
        raise NotRunnable("build", "the C# compiler refused it", failure.output)
    return Built(("dotnet", f"./{program}"), recipe.entry, wants_network=bool(packages))


def _settings(project: Project, path: str) -> str:
    """Return a project file without its comments, and without the groups that are only for debugging."""
    text = re.sub(r"(?s)<!--.*?(-->|\Z)", "", project.text(path))
    return re.sub(
        r"(?s)<(\w+Group)\s+Condition=\"[^\"]{0,200}==\s*'Debug[^\"]{0,200}\"\s*>.*?(</\1>|\Z)", "", text
    )


def _items(settings: str, name: str) -> list[dict[str, str]]:
    """Return the attributes of each item with this name. Raises NotRunnable if there are too many."""
    tags = re.findall(rf"<{name}\s([^<>]{{1,2000}})>", settings)
    if sum(1 + tag.count(";") for tag in tags) > _MOST_ITEMS:
        raise NotRunnable(
            "build", f"its projects list over {_MOST_ITEMS} {name} items. Use wildcards, or a bot.toml"
        )
    return [dict(re.findall(r'\b(\w+)\s*=\s*"([^"]*)"', tag)) for tag in tags]


def _global_usings(settings: str, *, is_implicit: bool) -> str:
    usings = [f"System{name}" for name in _USINGS] if is_implicit else []
    for item in _items(settings, "Using"):
        removed = item.get("Remove", "").split(";")
        usings = [using for using in usings if using not in removed]
        start = "static " if item.get("Static", "").lower() == "true" else ""
        if "Alias" in item:
            start += f"{item['Alias']} = "
        included = re.split(r"(?<!&[lg]t);", item.get("Include", ""))
        usings += [start + html.unescape(name) for name in included if name]
    return "".join(f"global using {using};\n" for using in dict.fromkeys(usings))


def _constants(settings: str, release: int) -> list[str]:
    """Return the symbols that `#if` sees in a release build."""
    own = "TRACE"
    for value in re.findall(r"<DefineConstants>([^<]{0,2000})<", settings):
        own = value.replace("$(DefineConstants)", own)[:10_000]
    frameworks = [f"NET{major}_0_OR_GREATER" for major in range(5, release + 1)]
    return [
        *re.findall(r"(?<![$(\w])[A-Za-z_]\w*", own),
        "RELEASE",
        "NET",
        "NETCOREAPP",
        f"NET{release}_0",
        *frameworks,
    ]


def _removed_sources(project: Project, file: str) -> set[str]:
    """Return the sources that the project's `Compile Remove` leaves out, and no later `Include` adds."""
    folder = PurePosixPath("/", file).parent
    sources = project.ending_in(".cs")
    removed: set[str] = set()
    for item in _items(_settings(project, file), "Compile"):
        removed |= _matching(sources, item.get("Remove", ""), folder)
        removed -= _matching(sources, item.get("Include", ""), folder)
    return removed


def _matching(paths: list[str], patterns: str, folder: PurePosixPath) -> set[str]:
    """Return the paths that fit any of MSBuild's patterns, which start from `folder`."""
    matching = set()
    for written in patterns.split(";"):
        if not written.strip():
            continue
        pattern = posixpath.normpath(folder / written.strip().replace("\\", "/"))
        for path in paths:
            # Without `/**/`, a star stays within one folder in MSBuild, and crosses folders in fnmatch.
            has_its_depth = "**" in pattern or path.count("/") + 1 == pattern.count("/")
            if has_its_depth and fnmatchcase(f"/{path}", pattern.replace("**/", "*")):
                matching.add(path)
    return matching


def _quoted(argument: str) -> str:
    """Return an argument as a line of the compiler's response file."""
    found = re.match(r"-\w+:", argument)
    flag = found[0] if found else ""
    value = argument.removeprefix(flag)
    parts = value.rsplit(",", 1) if flag == "-resource:" else [value]
    return flag + ",".join(f'"{part}"' for part in parts)


def _with_references(project: Project, entry: str) -> list[str]:
    files = [entry]
    for path in files:
        for name in re.findall(r'<ProjectReference\s[^>]*?Include="([^"]+)"', project.text(path)):
            other = posixpath.normpath(PurePosixPath(path).parent / name.replace("\\", "/"))
            if other in project and other not in files:
                files.append(other)
    return files


def _sources(project: Project, files: list[str]) -> list[str]:
    """Return the C# sources of the projects in `files`. A source belongs to the nearest project above it."""
    if not files:
        return project.code(".cs")
    owners = {PurePosixPath(path).parent: path for path in [*project.ending_in(".csproj"), *files]}
    removing = [file for file in files if re.search(r"<Compile\s+Remove", project.text(file))]
    # The limit on items holds for all the projects together.
    _items("".join(_settings(project, file) for file in removing), "Compile")
    removed: set[str] = set()
    for file in removing:
        removed |= _removed_sources(project, file)

    sources = []
    for path in project.ending_in(".cs"):
        above = [owners[folder] for folder in PurePosixPath(path).parents if folder in owners]
        is_own = above and above[0] in files
        # Projects are compiled together here, and their attributes would clash.
        would_clash = path.endswith("/AssemblyInfo.cs") and len(files) > 1
        if is_own and not (path in removed or is_test(path) or would_clash):
            sources.append(path)
    return sources


def _resources(project: Project, files: list[str]) -> list[str]:
    """Return the compiler flags that embed the projects' resources, named as MSBuild names them."""
    flags = []
    for file in files:
        text, folder = project.text(file), PurePosixPath(file).parent
        named = re.search(r"<RootNamespace>([\w.]+)<", text)
        namespace = named[1] if named else PurePosixPath(file).stem
        for written in re.findall(r'<EmbeddedResource\s[^>]*?Include="([^"]+)"', text):
            pattern = str("/" / folder / written.replace("\\", "/"))
            for path in project.files:
                if PurePosixPath("/", path).match(pattern):
                    name = ".".join(PurePosixPath(path).relative_to(folder).parts)
                    flags.append(f"-resource:{path},{namespace}.{name}")
    return flags
