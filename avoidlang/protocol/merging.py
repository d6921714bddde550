"""Laying one tree over another: `extends`, `like`, and overrides from the command line."""

from avoidlang.protocol import limits
from avoidlang.protocol.conforming import conform
from avoidlang.protocol.mistakes import Mistakes
from avoidlang.protocol.names import setting_names
from avoidlang.protocol.shapes import CLAIMS, PROTOCOL, REMOVE
from avoidlang.syntax.diagnostics import Diagnostic, LimitError, listing, mistake, nearest, suggest
from avoidlang.syntax.document import Entry, Mapping, Node, Text, is_blank, read_yaml
from avoidlang.syntax.source import Source, Span

# The sections whose parts can be `like` one another, with the word for one part.
COPIED = {"trials": "trial", "schedules": "schedule", "phases": "phase"}


def extend(base: Mapping, child: Mapping, mistakes: Mistakes) -> Mapping:
    inherited = {key: entry for key, entry in base.entries.items() if key not in CLAIMS}
    own = {key: entry for key, entry in child.entries.items() if child.get(key) and key != "extends"}
    merged = _merge(Mapping(base.span, inherited), Mapping(child.span, own), (), mistakes)
    if phases := merged.entries.get("phases"):
        merged.entries["phases"] = Entry(phases.key, _place(merged.section("phases"), mistakes))
    return merged


def _merge(base: Mapping, child: Mapping, path: tuple[str, ...], mistakes: Mistakes) -> Mapping:
    merged = Mapping(child.span, dict(base.entries))
    copies = len(path) == 2 and path[0] in COPIED and (child.text("like") or base.text("like"))
    for key, entry in child.entries.items():
        # What `like` will bring is not here yet, so its removal waits.
        if _removes(entry.value) and not (copies and key != "like"):
            if merged.entries.pop(key, None) is None:
                remedy = suggest(key, base.entries, if_none="Delete this line.")
                cause = f"there is no `{key}` here to remove"
                mistakes.report(Diagnostic(cause, entry.key.span, remedy))
        elif isinstance(entry.value, Mapping) and not (len(path) == 2 and path[0] in ("trials", "schedules")):
            merged.entries[key] = Entry(
                entry.key, _merge(base.section(key), entry.value, (*path, key), mistakes)
            )
        else:
            merged.entries[key] = entry
    return merged


def _removes(node: Node) -> bool:
    return isinstance(node, Text) and node.text == REMOVE


def _place(phases: Mapping, mistakes: Mistakes) -> Mapping:
    order = list(phases.entries)
    for name in phases.entries:
        if before := phases.section(name).text("before"):
            del phases.section(name).entries["before"]
            if before.text in order and before.text != name:
                order.remove(name)
                order.insert(order.index(before.text), name)
            else:
                remedy = suggest(before.text, (other for other in order if other != name))
                mistakes.report(
                    Diagnostic(f"there is no other phase named `{before.text}`", before.span, remedy)
                )
    return Mapping(phases.span, {name: phases.entries[name] for name in order})


def resolve_like(section: Mapping, name: str, noun: str) -> Mapping:
    """One trial, schedule or phase, with what it copies."""
    chain = [name]
    while like := section.section(chain[-1]).text("like"):
        if like.text in chain:
            ring = [other for other in section.entries if other in chain[chain.index(like.text) :]]
            cause = f"{listing(ring)} copy each other" if len(ring) > 1 else f"`{like.text}` copies itself"
            first = section.section(ring[0]).entries["like"].value
            raise mistake(cause, first.span, "Write one out in full, without `like`.")
        if like.text not in section.entries:
            remedy = suggest(
                like.text, (other for other in section.entries if other != chain[-1]), "Or remove `like`."
            )
            raise mistake(f"there is no {noun} named `{like.text}`", like.span, remedy)
        if len(chain) > limits.EXTENDS:
            cause = f"this is a copy of a copy more than {limits.EXTENDS} times over"
            raise LimitError(cause, like.span, "Make each one `like` the first.")
        chain.append(like.text)
    entries: dict[str, Entry] = {}
    for link in reversed(chain):
        for key, entry in section.section(link).entries.items():
            if _removes(entry.value):
                # It may have been there before `extends`, so only a near miss is sure to be a slip.
                if (
                    entries.pop(key, None) is None
                    and noun != "phase"
                    and (near := nearest(key, entries, 0.85))
                ):
                    remedy = f"Did you mean `{near}`?"
                    raise mistake(f"there is no state `{key}` here to remove", entry.key.span, remedy)
            elif key != "like":
                entries[key] = entry
    return Mapping(section.entries[name].key.span, entries)


def override(document: Mapping, name: str, value: str, mistakes: Mistakes) -> Mapping:
    """The document with `--set name=value` applied."""
    source = Source("--set", f"{name}: {value}")
    key = Text(name, Span(source, 0, len(name)))
    if len(source.text) > limits.FILE_BYTES or name.count(".") > 8:
        raise mistake("this setting is too long", key.span, "Write it in the protocol.")
    written, found = read_yaml(source)
    mistakes.report(*found)
    entries = list(written) if isinstance(written, Mapping) else []
    if len(entries) != 1 or is_blank(node := entries[0].value):
        raise mistake(f"`{name}` needs one value", key.span, "Write it as NAME=VALUE.")
    parameters = document.section("parameters").entries
    path = ["parameters", name] if name in parameters else name.split(".")
    if path[0] not in PROTOCOL.keys or path[0] == "extends":
        remedy = suggest(name, [*parameters, "step"], "Or give a dotted path, such as `learner.temperature`.")
        if name in setting_names():
            remedy = f"For the learner's setting, write `learner.{name}`."
        elif name in ("subjects", "seed"):
            remedy = f"Use `--{name}`."
        raise mistake(f"there is no parameter named `{name}`", key.span, remedy)
    if len(path) > 1 and PROTOCOL.keys[path[0]].named and path[0] != "learner":
        known = document.section(path[0]).entries
        if path[1] not in known:
            raise mistake(f"there is no `{path[1]}` under `{path[0]}`", key.span, suggest(path[1], known))
    if path[:3] == ["design", "factors", "learner"]:
        path[2:] = [".".join(path[2:])]
    if _removes(node) and path[0] in ("design", "learner") and len(path) == 2 + (path[0] == "design"):
        holder = (
            document.section(path[0]).section(path[1]) if path[0] == "design" else document.section(path[0])
        )
        if path[-1] not in holder.entries and path[-1] not in ("model", "respond", *setting_names()):
            remedy = suggest(path[-1], holder.entries, if_none="Leave this `--set` out.")
            raise mistake(f"there is no `{path[-1]}` here to remove", key.span, remedy)
    patch = node
    for part in reversed(path):
        patch = Mapping(key.span, {part: Entry(Text(part, key.span), patch)})
    assert isinstance(patch, Mapping)
    return _patch(document, conform(patch, mistakes), len(path))


def _patch(document: Mapping, patch: Mapping, depth: int) -> Mapping:
    patched = Mapping(document.span, dict(document.entries))
    for key, entry in patch.entries.items():
        value = entry.value
        if depth > 1 and isinstance(value, Mapping):
            value = _patch(document.section(key), value, depth - 1)
        if _removes(value) and not (document.text("like") and key != "like"):
            patched.entries.pop(key, None)
        else:
            patched.entries[key] = Entry(document.entries.get(key, entry).key, value)
    return patched
