"""With the network, each ecosystem's tool fetches from an index on loopback. The bot then needs none."""

import io
import json
import subprocess
import tarfile
import threading
import zipfile
from functools import partial
from hashlib import sha1, sha256
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest

from arena.build.workspace import LacksDependencies, NotRunnable
from tests import needs
from tests.build.projects import CARGO, CSPROJ, lay_out, run_files

pytestmark = pytest.mark.edge


@pytest.fixture
def index(tmp_path, monkeypatch):
    folder = tmp_path / "index"
    folder.mkdir()
    for name in ("HTTP_PROXY", "HTTPS_PROXY", "PIP_INDEX_URL", "NPM_CONFIG_REGISTRY"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.lower(), raising=False)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        yield SimpleNamespace(url=f"http://127.0.0.1:{server.server_port}", put=partial(lay_out, folder))
        server.shutdown()


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for path, text in files.items():
            archive.writestr(path, text)
    return packed.getvalue()


def tarred(files):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        for path, text in files.items():
            entry = tarfile.TarInfo(path)
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    return packed.getvalue()


def plays_only_with_the_network(files, tmp_path, sandbox):
    with pytest.raises(LacksDependencies):
        run_files(files, tmp_path, sandbox)
    return run_files(files, tmp_path, sandbox, network=True) == "plays"


def test_pip(index, current_sandbox, tmp_path, monkeypatch):
    wheel = {
        "words.py": "WORD = 'plays'",
        "words-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: words\nVersion: 1\n",
        "words-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "words-1.dist-info/RECORD": "",
    }
    index.put({"words/words-1-py3-none-any.whl": zipped(wheel)})
    monkeypatch.setenv("PIP_INDEX_URL", index.url)
    files = {"bot.py": "import words; print(words.WORD)", "requirements.txt": "words==1\n"}
    assert plays_only_with_the_network(files, tmp_path, current_sandbox)
    vendored = files | {"vendor/words-1-py3-none-any.whl": zipped(wheel)}
    assert run_files(vendored, tmp_path, current_sandbox) == "plays"


def test_npm(index, current_sandbox, tmp_path, monkeypatch):
    needs.program("npm")
    about = {"name": "words", "version": "1.0.0"}
    package = tarred(
        {"package/package.json": json.dumps(about), "package/index.js": "exports.word = 'plays'"}
    )
    version = about | {"dist": {"tarball": f"{index.url}/words.tgz", "shasum": sha1(package).hexdigest()}}
    listing = {"name": "words", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": version}}
    index.put({"words": json.dumps(listing), "words.tgz": package})
    monkeypatch.setenv("NPM_CONFIG_REGISTRY", index.url)
    files = {
        "index.js": 'console.log(require("words").word);',
        "package.json": '{"dependencies": {"words": "1"}}',
    }
    assert plays_only_with_the_network(files, tmp_path, current_sandbox)


def test_go(index, current_sandbox, tmp_path, monkeypatch):
    needs.toolchain("go")
    module = {"go.mod": "module example.org/words\n", "words.go": 'package words\nconst Word = "plays"\n'}
    packed = zipped({f"example.org/words@v1.0.0/{path}": text for path, text in module.items()})
    release = {"mod": module["go.mod"], "zip": packed, "info": '{"Version": "v1.0.0"}'}
    index.put({f"example.org/words/@v/v1.0.0.{ending}": data for ending, data in release.items()})
    monkeypatch.setenv("GOPROXY", index.url)
    monkeypatch.setenv("GOSUMDB", "off")
    files = {
        "main.go": 'package main\nimport "example.org/words"\nfunc main() { println(words.Word) }\n',
        "go.mod": "module ada\n\ngo 1.18\n\nrequire example.org/words v1.0.0\n",
    }
    assert plays_only_with_the_network(files, tmp_path, current_sandbox)


def test_cargo(index, current_sandbox, tmp_path):
    needs.program("cargo")
    crate = tarred(
        {
            "words-0.1.0/Cargo.toml": CARGO.replace("ada", "words"),
            "words-0.1.0/src/lib.rs": 'pub const WORD: &str = "plays";',
        }
    )
    entry = {"name": "words", "vers": "0.1.0", "deps": [], "features": {}, "cksum": sha256(crate).hexdigest()}
    settings = json.dumps({"dl": index.url + "/{crate}.crate"})
    index.put({"config.json": settings, "wo/rd/words": json.dumps(entry), "words.crate": crate})
    files = {
        "Cargo.toml": CARGO + '[dependencies]\nwords = { version = "0.1", registry = "own" }\n',
        ".cargo/config.toml": f'[registries.own]\nindex = "sparse+{index.url}/"\n',
        "src/main.rs": 'fn main() { println!("{}", words::WORD); }',
    }
    assert plays_only_with_the_network(files, tmp_path, current_sandbox)


def test_cmake(index, current_sandbox, tmp_path):
    needs.toolchain("cmake")
    index.put({"words.tgz": tarred({"words/words.h": '#define WORD "plays"'})})
    files = {
        "CMakeLists.txt": f"""cmake_minimum_required(VERSION 3.14)
            project(ada C)
            include(FetchContent)
            FetchContent_Declare(words URL {index.url}/words.tgz)
            FetchContent_MakeAvailable(words)
            add_executable(ada src/play.c)
            target_include_directories(ada PRIVATE ${{words_SOURCE_DIR}})
            """,
        "src/play.c": '#include <stdio.h>\n#include "words.h"\nint main(void) { puts(WORD); }',
    }
    assert plays_only_with_the_network(files, tmp_path, current_sandbox)


def test_gradle(index, current_sandbox, tmp_path):
    needs.toolchain("gradle")
    source = 'package words; public class W { public static String word() { return "plays"; } }'
    lay_out(tmp_path, {"W.java": source})
    subprocess.run([needs.toolchain("java").programs["javac"], tmp_path / "W.java"], check=True)
    pom = """<project><modelVersion>4.0.0</modelVersion>
        <groupId>edu</groupId><artifactId>words</artifactId><version>1</version></project>"""
    jar = zipped({"words/W.class": (tmp_path / "W.class").read_bytes()})
    index.put({"edu/words/1/words-1.pom": pom, "edu/words/1/words-1.jar": jar})
    files = {
        "build.gradle": f"""apply plugin: 'java'
            repositories {{ maven {{
                url = '{index.url}'
                if (delegate.hasProperty('allowInsecureProtocol')) allowInsecureProtocol = true
            }} }}
            dependencies {{ implementation 'edu:words:1' }}""",
        "src/main/java/Main.java": "import words.W;"
        "class Main { public static void main(String[] w) { System.out.println(W.word()); } }",
    }
    assert plays_only_with_the_network(files, tmp_path, current_sandbox)


def test_nuget(index, tmp_path):
    needs.toolchain("csharp")
    about = """<package><metadata><id>words</id><version>1.0.0</version><authors>a</authors>
        <description>d</description></metadata></package>"""
    package = {
        "words.nuspec": about,
        "contentFiles/cs/any/Words.cs": 'static class Words { public const string Word = "plays"; }',
    }
    service = {
        "version": "3.0.0",
        "resources": [{"@id": f"{index.url}/", "@type": "PackageBaseAddress/3.0.0"}],
    }
    index.put(
        {
            "index.json": json.dumps(service),
            "words/index.json": '{"versions": ["1.0.0"]}',
            "words/1.0.0/words.1.0.0.nupkg": zipped(package),
        }
    )
    source = f'<add key="own" value="{index.url}/index.json" allowInsecureConnections="true" />'
    items = """<PropertyGroup><TargetFramework>net8.0</TargetFramework></PropertyGroup>
        <ItemGroup><PackageReference Include="words" Version="1.0.0" /></ItemGroup>"""
    files = {
        "Ada.csproj": CSPROJ.format(items),
        "nuget.config": f"<configuration><packageSources><clear />{source}</packageSources></configuration>",
        "Program.cs": "Console.WriteLine(Words.Word);",
    }
    with pytest.raises(NotRunnable, match="Use bubblewrap") as caught:
        run_files(files, tmp_path, needs.sandbox("landlock"), network=True)
    assert caught.value.lacks_toolchain
    assert plays_only_with_the_network(files, tmp_path, needs.sandbox("bubblewrap"))


def pom(name, *parts):
    names = f"<groupId>edu</groupId><artifactId>{name}</artifactId><version>1</version>"
    return f"<project><modelVersion>4.0.0</modelVersion>{names}{''.join(parts)}</project>"


def needing(name):
    names = f"<groupId>edu</groupId><artifactId>{name}</artifactId><version>1</version>"
    return f"<dependencies><dependency>{names}</dependency></dependencies>"


def test_maven_with_modules(index, current_sandbox, tmp_path):
    """Debian's repository stands in for Maven Central, as the source of the plug-in that fetches."""
    needs.toolchain("maven")
    plugins = Path("/usr/share/maven-repo/org/apache/maven/plugins/maven-dependency-plugin")
    if not plugins.exists():
        pytest.skip("needs Debian's libmaven-dependency-plugin-java")
    for folder in plugins.parents[4].iterdir():
        (tmp_path / "index" / folder.name).symlink_to(folder)
    source = 'package words; public class W { public static String word() { return "plays"; } }'
    lay_out(tmp_path, {"W.java": source})
    subprocess.run([needs.toolchain("java").programs["javac"], tmp_path / "W.java"], check=True)
    jar = zipped({"words/W.class": (tmp_path / "W.class").read_bytes()})
    index.put({"edu/words/1/words-1.pom": pom("words"), "edu/words/1/words-1.jar": jar})
    central = f"<id>central</id><url>{index.url}</url>"
    sources = (
        f"<repositories><repository>{central}</repository></repositories>"
        f"<pluginRepositories><pluginRepository>{central}</pluginRepository></pluginRepositories>"
        f"<build><plugins><plugin><artifactId>{plugins.name}</artifactId>"
        f"<version>{min(plugins.iterdir()).name}</version></plugin></plugins></build>"
    )
    modules = "<packaging>pom</packaging><modules><module>app</module><module>libs/core</module></modules>"
    files = {
        "pom.xml": pom("all", modules, sources),
        "app/pom.xml": pom("app", needing("core"), sources),
        "app/src/main/java/Main.java": "class Main { public static void main(String[] w) { Core.say(); } }",
        "libs/core/pom.xml": pom("core", needing("words"), sources),
        "libs/core/src/main/java/Core.java": "import words.W;"
        "class Core { static void say() { System.out.println(W.word()); } }",
    }
    assert plays_only_with_the_network(files, tmp_path, current_sandbox)


@pytest.mark.parametrize("tool", ["maven", "gradle"])
def test_java_tools_ask_the_users_proxy_and_print_no_password(
    tool, index, current_sandbox, tmp_path, monkeypatch
):
    needs.toolchain(tool)
    asked = []

    def refuse(request):
        asked.append(request.path)
        request.send_error(502)

    monkeypatch.setattr(SimpleHTTPRequestHandler, "do_CONNECT", refuse, raising=False)
    monkeypatch.setenv("HTTPS_PROXY", index.url.replace("//", "//ann:sesame@"))
    central = "<id>central</id><url>https://index.invalid</url>"
    projects = {
        "maven": {
            "pom.xml": pom(
                "a",
                needing("words"),
                f"<pluginRepositories><pluginRepository>{central}</pluginRepository></pluginRepositories>",
            )
        },
        "gradle": {
            "build.gradle": "apply plugin: 'java'\nrepositories { maven { url = 'https://index.invalid' } }\n"
            "dependencies { implementation 'edu:words:1' }"
        },
    }
    main = "import words.W; class Main { public static void main(String[] w) {} }"
    with pytest.raises(NotRunnable) as failure:
        run_files(projects[tool] | {"src/main/java/Main.java": main}, tmp_path, current_sandbox, network=True)
    assert "index.invalid:443" in asked
    assert "sesame" not in failure.value.output
