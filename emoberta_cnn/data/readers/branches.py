"""A chat with an assistant is a tree, since editing a message starts a branch. One branch was kept."""

from collections.abc import Mapping
from typing import Any

from emoberta_cnn.data.readers.file import File, Record


def chatgpt(chat: Record, _: File) -> list[Record]:
    return _path(chat["mapping"], "parent", chat.get("current_node"))


def claude(chat: Record, _: File) -> list[Record]:
    messages = chat["chat_messages"]
    if not any(message.get("parent_message_uuid") for message in messages[1:]):
        return messages
    nodes = {message["uuid"]: message for message in messages}
    return _path(nodes, "parent_message_uuid", chat.get("current_leaf_message_uuid"))


def _path(nodes: Mapping[str, Record], parent: str, leaf: Any) -> list[Record]:
    """From the root to `leaf`, or to the last leaf if the export names none."""
    if leaf not in nodes:
        parents = {node.get(parent) for node in nodes.values()}
        leaf = next((key for key in reversed(list(nodes)) if key not in parents), None)
    path: dict[str, Record] = {}
    while leaf in nodes and leaf not in path:
        path[leaf] = nodes[leaf]
        leaf = nodes[leaf].get(parent)
    return list(path.values())[::-1]
