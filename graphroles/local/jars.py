"""Neo4j's jars, fetched from Maven Central once for each user."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import BadZipFile, ZipFile

from filelock import FileLock
from platformdirs import user_cache_path

from ..compute.progress import track
from ..errors import DatabaseError

DOWNLOADS = 8
TIMEOUT_SECONDS = 120


def jar_folder(version: str) -> Path:
    """The folder appears only when every jar in it is whole."""
    folder = user_cache_path("graphroles") / f"neo4j-{version}"
    if folder.is_dir():
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"), TemporaryDirectory(dir=folder.parent) as scratch:
            if not folder.is_dir():
                _download(version, Path(scratch)).rename(folder)
    except (OSError, RuntimeError, SyntaxError, BadZipFile) as error:
        raise DatabaseError(
            f"Can't fetch Neo4j {version} from Maven Central into {folder.parent}: {error}. "
            "Check the network and try again."
        ) from None
    return folder


def _download(version: str, scratch: Path) -> Path:
    from jgo.maven import MavenContext

    # A repository of our own: jgo trusts whatever file an interrupted download left in one.
    maven = MavenContext(repo_cache=scratch / "repository", timeout=TIMEOUT_SECONDS)
    with track(f"Finding the parts of Neo4j {version} (first start only)"):
        server, needed = maven.resolver.resolve(
            [maven.create_dependency(f"org.neo4j:neo4j:jar:{version}:compile")]
        )
    parts = server + [part for part in needed if part.scope in ("compile", "runtime")]
    (jars := scratch / "jars").mkdir()
    with track("Downloading Neo4j", len(parts)) as advance, ThreadPoolExecutor(DOWNLOADS) as pool:
        for path in pool.map(lambda part: part.artifact.resolve(), parts):
            if path.suffix == ".jar":
                _check(path)
                path.rename(jars / path.name)
            advance(1)
    return jars


def _check(path: Path) -> None:
    with ZipFile(path) as jar:
        if jar.testzip():
            raise BadZipFile(f"{path.name} arrived damaged")
