"""Finds methods and stages by name. Plugins are imported on first use, and fail alone."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import MISSING, dataclass, replace
from functools import cache, cached_property
from importlib.metadata import Distribution, EntryPoint, entry_points
from inspect import isfunction
from typing import Any

import pluggy

from ..errors import OptionError, PluginError, suggest
from . import hookspecs
from .method import STAGE_KINDS, Method
from .options import declared
from .stages import Stage

HOOKS = {
    "method": "graphroles_methods",
    "features": "graphroles_features",
    "walks": "graphroles_walks",
    "encoder": "graphroles_encoders",
}
REGISTERED = "graphroles.register"
BUILT_IN = "graphroles"
RESERVED = {
    "method": "coane degree mirand node2vec resd rolx rosane signature struc2vec",
    "features": "attributes degree refex rings statistics",
    "walks": "biased fused informative margin multilayer",
    "encoder": "nmf ppmi projection skipgram vae",
}
"""The built-in names of the first release. Others may have been a user's first, and give way."""


@dataclass(frozen=True)
class Offer:
    """A method or stage, and the distribution that it came from."""

    item: Any
    provider: str
    version: str | None = None

    def gives_way(self) -> bool:
        kind, name = _key(self.item)
        return self.provider == BUILT_IN and name not in RESERVED[kind].split()


class Registry:
    def __init__(self) -> None:
        self.offers: dict[tuple[str, str], list[Offer]] = defaultdict(list)
        self._failures: dict[EntryPoint, str | None] = {}

    @cached_property
    def _entry_points(self) -> list[EntryPoint]:
        return list(entry_points(group="graphroles"))

    def find(self, kind: str, name: str) -> Any:
        namesakes = [point for point in self._entry_points if point.name == name]
        for point in namesakes:
            if failure := self._load(point):
                raise PluginError(failure)
        if not (offers := self.in_force(kind, name)):
            self.load_all()
        elif offers[0].gives_way():
            for point in self._entry_points:
                if _provider(point) != BUILT_IN:
                    self._load(point)
        if not (offers := self.in_force(kind, name)):
            raise OptionError(self._unknown(kind, name))
        if len(offers) > 1:
            raise PluginError(_clash(kind, name, offers))
        return offers[0].item

    def in_force(self, kind: str, name: str) -> list[Offer]:
        """The loaded offers of a name, less a built-in one that has given way to another."""
        offers = self.offers.get((kind, name), [])
        return [offer for offer in offers if not offer.gives_way()] or offers

    def versions(self, items: Sequence[Method | Stage]) -> dict[str, str]:
        """The version of each distribution that offers one of the items."""
        return {
            offer.provider: offer.version
            for offers in self.offers.values()
            for offer in offers
            if offer.version and any(_same(item, offer.item) for item in items)
        }

    def names(self, kind: str) -> list[str]:
        """The names of one kind that are loaded so far."""
        return sorted(name for (each, name), found in self.offers.items() if each == kind and found)

    def installed(self, stage: Stage) -> bool:
        """Whether a distribution provides the stage, so that another process has it too."""
        self.load_all()
        offers = self.offers.get((stage.kind, stage.name), [])
        return any(each.provider != REGISTERED and _same(stage, each.item) for each in offers)

    def load_all(self) -> list[str]:
        """Import every plugin, and return what is wrong with any of them."""
        failures = [failure for point in self._entry_points if (failure := self._load(point))]
        rivals = {key: self.in_force(*key) for key in self.offers}
        return failures + [_clash(*key, each) for key, each in rivals.items() if len(each) > 1]

    def add(
        self, items: Sequence[Method | Stage], provider: str, version: str | None = None
    ) -> None:
        for key, item in _keyed(items):
            offers = self.offers[key]
            # Methods that share a stage, each with its own options, don't compete for its name.
            if not any(_same(item, offer.item) for offer in offers):
                offers.append(Offer(item, provider, version))

    def option_hint(self, name: str, known: Iterable[str]) -> str:
        """The remedy for an option that isn't among those `known`. Another stage may have it."""
        self.load_all()
        owners = [
            f"--{kind} {stage}"
            for (kind, stage), offers in sorted(self.offers.items())
            if kind != "method" and any(name in declared(offer.item) for offer in offers)
        ]
        return f"It goes with {' or '.join(owners)}." if owners else suggest(name, known)

    def _unknown(self, kind: str, name: str) -> str:
        what = kind if kind in ("method", "encoder") else f"{kind} stage"
        message = f"There is no {what} named {name!r}. {suggest(str(name), self.names(kind))}"
        if broken := sorted({_provider(point) for point, why in self._failures.items() if why}):
            message += f" A plugin of {', '.join(broken)} can't be loaded: see graphroles methods."
        return message

    def _load(self, point: EntryPoint) -> str | None:
        if point not in self._failures:
            provider = _provider(point)
            version = _name_and_version(point.dist)[1] if point.dist else None
            try:
                self.add(_collect(point.load()), provider, version)
                self._failures[point] = None
            except (Exception, SystemExit) as error:
                kind = "" if isinstance(error, PluginError) else f"{type(error).__name__}: "
                cause = " ".join(f"{kind}{error}".split())
                stop = "" if cause.endswith("?") else "."
                self._failures[point] = (
                    f"The plugin {point.name!r} from {provider} can't be loaded: {cause}{stop} "
                    f"Repair or uninstall {provider}."
                )
        return self._failures[point]


def _provider(point: EntryPoint) -> str:
    return _name_and_version(point.dist)[0] if point.dist else point.value


@cache  # each reading parses the whole README
def _name_and_version(distribution: Distribution) -> tuple[str, str]:
    metadata = distribution.metadata
    return metadata["Name"], metadata["Version"]


def _collect(plugin: object) -> list[Any]:
    manager = pluggy.PluginManager("graphroles")
    manager.add_hookspecs(hookspecs)
    manager.register(plugin, "plugin")
    _check_hooks(plugin, {caller.name for caller in manager.get_hookcallers(plugin) or ()})
    items = []
    for kind, hook in HOOKS.items():
        for result in getattr(manager.hook, hook)():
            if not isinstance(result, Iterable):
                raise PluginError(f"{hook} must return a list")
            for item in result:
                if _key(item)[0] != kind:
                    raise PluginError(
                        f"{hook} returned {item.name!r}, which belongs in another hook"
                    )
                items.append(item)
    return items


def _check_hooks(plugin: object, marked: set[str]) -> None:
    """pluggy passes over a misspelt or unmarked hook without a word."""
    meant = {name for name in dir(plugin) if name.startswith("graphroles_")}
    for name in sorted(marked | {name for name in meant if isfunction(getattr(plugin, name))}):
        if name not in HOOKS.values():
            remedy = suggest(name, HOOKS.values()).removesuffix(".")
            raise PluginError(f"there is no hook {name!r}. {remedy}")
        if name not in marked:
            raise PluginError(f"{name} is not marked with @graphroles.hookimpl")
    if not marked:
        raise PluginError("it has no function marked with @graphroles.hookimpl")


def _keyed(items: Sequence[Method | Stage]) -> list[tuple[tuple[str, str], Any]]:
    """The items, and the stages that the methods among them hold, each with its kind and name."""
    methods = [item for item in items if isinstance(item, Method)]
    held = [getattr(method, kind) for method in methods for kind in STAGE_KINDS]
    stages = [_with_defaults(stage) for stage in held if not isinstance(stage, str | None)]
    return [(_key(item), item) for item in [*items, *stages]]


def _with_defaults(stage: Any) -> Any:
    """One method's options for a stage must not reach the others that use it by name."""
    if not isinstance(stage, Stage):
        return stage
    defaults = {name: field.default for name, field in declared(stage).items()}
    return replace(stage, **{name: each for name, each in defaults.items() if each is not MISSING})


def _key(item: object) -> tuple[str, str]:
    if isinstance(item, Method):
        return "method", item.name
    if isinstance(item, Stage) and hasattr(item, "name"):
        return item.kind, item.name
    raise PluginError(f"{item!r} is neither a Method nor an instance of a stage with a name")


def _same(item: object, other: object) -> bool:
    return item is other or (isinstance(item, Stage) and type(item) is type(other))


def _clash(kind: str, name: str, offers: list[Offer]) -> str:
    providers = " and ".join(offer.provider for offer in offers)
    return f"The {kind} {name!r} is provided by {providers}. Rename or remove one of them."


plugins = Registry()


def register(*items: Method | Stage) -> None:
    """Make methods or stages known by name in this process, without packaging them."""
    plugins.load_all()
    for (kind, name), item in _keyed(items):
        for offer in plugins.offers[kind, name]:
            if not (offer.provider == REGISTERED or offer.gives_way() or _same(item, offer.item)):
                raise PluginError(f"{offer.provider} has the {kind} {name!r}. Rename yours.")
    unregister(*items)  # running a notebook cell again replaces its earlier definition
    plugins.add(items, REGISTERED)


def unregister(*items: Method | Stage) -> None:
    """Undo `register`."""
    for key, _ in _keyed(items):
        plugins.offers[key] = [each for each in plugins.offers[key] if each.provider != REGISTERED]
