"""The JSON that apps export. They differ in where the fields are, which JMESPath expressions say."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from emoberta_cnn.data.readers import branches, messenger, slack, speech
from emoberta_cnn.data.readers.file import File

EACH = "to_array(@)"  # a list's items, or the one object


@dataclass(frozen=True)
class Export:
    """Of a file's value, `conversations` gives the conversations, and of each of those `turns` gives the turns.

    Without `conversations` the value itself has the turns, and `conversation` is read from each of them.
    """

    when: str = ""  # true of a conversation of this app, and of no other
    text: str = "text"
    conversations: str | None = EACH
    conversation: str | None = None
    turns: str = EACH
    keep: str | None = None  # false for a notice
    speaker: str | None = None
    role: str | None = None
    time: str | None = None  # orders the turns, which otherwise keep their order
    label: str | None = None
    prepare: Callable[[Any, File], Any] | None = None  # what no expression can do; `turns` is read from its result
    markup: bool = False  # the texts are HTML
    files: str | None = None  # the names of the chats' files in the app's folder or zip


EXPORTS = {
    "ChatGPT": Export(
        when="mapping.*.children",
        conversations=f"conversations || {EACH}",
        conversation="conversation_id || id",
        prepare=branches.chatgpt,
        turns="[].message",
        keep="contains(['user', 'assistant'], author.role) && (recipient || 'all') == 'all'"
        " && !(metadata.is_visually_hidden_from_conversation)",
        text="content.parts",
        speaker="author.role",
        role="author.role",
        files=r"conversations(-\d+)?\.json",
    ),
    "Claude": Export(
        when="chat_messages[0].sender",
        conversation="uuid",
        prepare=branches.claude,
        text="content[?type == 'text'].text || text",
        speaker="sender",
        role="sender",
        files=r"conversations(-\d+)?\.json",
    ),
    "OpenAI response": Export(
        when="object == 'response' || object == 'chat.completion'",
        conversations=f"{EACH}[].not_null(response.body, @)",
        conversation="id",
        turns="output[?type == 'message'] || choices[:1].message",
        text="content[].not_null(text, refusal) || content || refusal",
        speaker="role",
        role="role",
    ),
    "Intercom": Export(
        when="conversation_parts.conversation_parts || conversation_message || (type == 'conversation' && source)",
        conversations=f"conversations || {EACH}",
        conversation="id",
        turns="[source || conversation_message, conversation_parts.conversation_parts][]",
        keep="part_type != 'note'",
        text="body",
        speaker="author.name || author.id",
        role="author.type",
        markup=True,
    ),
    "Messenger or Instagram": Export(
        when="messages[0].sender_name && messages[0].timestamp_ms",
        conversation="title",
        prepare=messenger.repair,
        turns="messages[::-1]",
        keep="!is_unsent && call_duration == null && !contains(['Call', 'Subscribe', 'Unsubscribe'], type)",
        text="content",
        speaker="sender_name",
        time="timestamp_ms",
        files=r"message_\d+\.json",
    ),
    "Messenger, end-to-end encrypted": Export(
        when="threadName && messages[0].senderName",
        conversation="threadName",
        turns="messages",
        keep="!isUnsent && type != 'placeholder'",
        speaker="senderName",
        time="timestamp",
    ),
    "Slack": Export(
        when=f"(messages || {EACH})[:20] | [?ts && type == 'message']",
        conversations=None,
        conversation="thread",
        prepare=slack.with_names,
        keep="!subtype || contains(['bot_message', 'file_share', 'me_message', 'thread_broadcast'], subtype)",
        speaker="speaker",
        role="role",
        time="ts",
        files=r"\d{4}-\d\d-\d\d\.json",
    ),
    "DiscordChatExporter": Export(
        when="guild && channel && messages[0].author",
        conversation="channel.name",
        turns="messages",
        keep="contains(['Default', 'Reply', 'ChatInputCommand', '0', '19', '20'], to_string(type || 'Default'))",
        text="content",
        speaker="author.nickname || author.name",
        role="author.isBot && 'bot' || 'user'",
    ),
    "Discord API": Export(
        when=f"{EACH}[0] | channel_id && author.username && timestamp",
        conversations=None,
        conversation="channel_id",
        keep="contains(`[null, 0, 19, 20]`, type)",
        text="content",
        speaker="author.global_name || author.username",
        role="author.bot && 'bot' || 'user'",
        time="timestamp",
    ),
    "Discord data package": Export(
        when=f"{EACH}[0] | ID && Timestamp && Contents != null",
        conversations=None,
        text="Contents",
        time="Timestamp",
        files=r"messages\.json",
    ),
    "Telegram": Export(
        when="id && type && messages[0].date && contains(['message', 'service'], messages[0].type)",
        conversations=f"([chats.list, left_chats.list][] | [?messages]) || {EACH}",
        conversation="name || id",
        turns="messages",
        keep="type == 'message'",
        text="join('', to_array(text || '')[].not_null(text, @))",
        speaker="from || from_id",
        files=r"result\.json",
    ),
    "Teams chat": Export(
        when=f"(value || {EACH})[0] | messageType && createdDateTime && body.contentType",
        conversations=None,
        conversation="chatId",
        turns=f"value || {EACH}",
        keep="messageType == 'message'",
        text="body.content",
        speaker="from.user.displayName || from.application.displayName",
        role="from.application && 'bot' || 'user'",
        time="createdDateTime",
        markup=True,
    ),
    "Whisper": Export(
        when="(segments || chunks || transcription)[0] | text != null && not_null(start, timestamp, offsets) != null",
        turns="segments || chunks || transcription",
        speaker="speaker",
    ),
    "Deepgram": Export(
        when="results.utterances[].transcript || results.channels[0].alternatives",
        prepare=speech.deepgram,
        speaker="speaker",
    ),
    "AWS Transcribe": Export(
        when="results.transcripts && (results.items || results.channel_labels)",
        prepare=speech.aws,
        speaker="speaker",
    ),
    "AWS Call Analytics": Export(
        when="Transcript[0].Content && Transcript[0].BeginOffsetMillis != null",
        turns="Transcript",
        text="Content",
        speaker="ParticipantRole || ParticipantId",
        role="ParticipantRole",
        time="BeginOffsetMillis",
    ),
}
