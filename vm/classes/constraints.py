"""Loading constraints (JVMS 5.3.4): two loaders that share a member must agree on the classes in its descriptor."""

from __future__ import annotations

from typing import TYPE_CHECKING
from weakref import WeakSet

from pyjava.vm.classes.descriptions import kind_of, where_is
from pyjava.vm.classfile.descriptors import split_method_descriptor

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.loader import Loader


class Constraint:
    """Loaders in which one name must denote one class. It keeps none of them alive."""

    def __init__(self, loader: Loader) -> None:
        self.loaders = WeakSet((loader,))

    def agreed_class(self, name: str) -> JavaClass | None:
        return next((loader.classes[name] for loader in self.loaders if name in loader.classes), None)


def impose_constraints(first: Loader, second: Loader, descriptor: str) -> str | None:
    """Tie the two loaders together for each class in a descriptor. Gives a name on which they already differ."""
    if first is second:
        return None
    parameters, result = split_method_descriptor(descriptor) if descriptor[0] == "(" else ((), descriptor)
    for each in (*parameters, result):
        name = each.lstrip("[")[1:-1]
        # Only the boot and platform loaders can define a class in java.*, and they share no package.
        if name and not name.startswith("java/") and not _impose(first, second, name):
            return name
    return None


def _impose(first: Loader, second: Loader, name: str) -> bool:
    if (known := first.classes.get(name)) and second.classes.get(name) is known:
        return True
    with first.vm.classes.lock:
        kept, merged = (each.constraints.get(name) or Constraint(each) for each in (first, second))
        if kept is merged:
            return True
        one, other = kept.agreed_class(name), merged.agreed_class(name)
        if one and other and one is not other:
            return False
        if len(kept.loaders) < len(merged.loaders):
            kept, merged = merged, kept
        for loader in (first, second, *merged.loaders):
            kept.loaders.add(loader)
            loader.constraints[name] = kept
        return True


def rivals_for(name: str, *loaders: Loader) -> dict[Loader, JavaClass | None]:
    """The class that the name denotes in each loader, or that its constraints bind it to."""
    return {each: each.constraints.get(name, Constraint(each)).agreed_class(name) for each in loaders}


def record_initiating_loader(loader: Loader, klass: JavaClass) -> JavaClass:
    """Gives the class that the name denotes in `loader` from now on."""
    with loader.vm.classes.lock:
        constraint = loader.constraints.get(klass.name)
        other = constraint.agreed_class(klass.name) if constraint else None
        if other is None or other is klass:
            return loader.classes.setdefault(klass.name, klass)
    raise loader.vm.exceptions.new(
        "java/lang/LinkageError",
        f"loader constraint violation: loader {loader.description} wants to load {kind_of(klass)} {klass.java_name}. "
        f"A different {kind_of(other)} with the same name was previously loaded by {other.loader.description}. "
        f"({where_is(other, with_parent=True)})",
        rivals={loader: klass, other.loader: other},
    )


def record_defining_loader(klass: JavaClass) -> JavaClass:
    loader = klass.loader
    recorded = loader.classes.get(klass.name) or record_initiating_loader(loader, klass)
    if recorded is not klass and loader.object:
        raise loader.vm.exceptions.new(
            "java/lang/LinkageError",
            f"loader {loader.description} attempted duplicate {kind_of(klass)} definition for {klass.java_name}. "
            f"({where_is(klass, with_parent=True)})",
            duplicates=(recorded, klass),
        )
    return recorded
