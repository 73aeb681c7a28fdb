"""The messages in Telegram's and WhatsApp's exports, without senders, dates and notices."""

import re
from collections.abc import Iterator, Sequence

from more_itertools import split_before

from treecreeper.annotator.sources.posts import REPLY, Post, digest_id
from treecreeper.annotator.sources.reading import NOTICES, PRIVATE_POSTS, FileReading, Record, at, read_id
from treecreeper.ud.text import addresses

_DIRECT_CHATS = ("personal_chat", "bot_chat", "saved_messages", "replies", "verification_codes")
_MARKED = ("mention", "mention_name", "link")
_MARKED_IF_MISSED = ("phone", "email", "bank_card")

# The date and the time are written as the phone's locale has them: by iOS in brackets, by Android before a dash.
_TIME = (
    r"\d{1,4}[./-] ?\d\d?[./-] ?\d{1,4}\.?[,،]?\s[^\d\n]{0,12}\d\d?[:.]\d\d(?:[:.]\d\d)?(?:\s?[^\d\s:\]-]{1,6}){0,2}"
)
_STAMP = re.compile(rf"(?P<flag>\u200e)?\u200f?(?:\[{_TIME}\]|{_TIME} [-–]) ")
# A notice has no sender, but may quote a group's name with a colon in it.
_SENDER = re.compile(r"""[^:"“”„«\n]{1,80}:(?:\s|$)""")
# iOS puts this mark before all that the app itself writes.
_APP_MARK = "\u200e"
# Such as <Media omitted> and <This message was edited>, in any language.
_APP_WORDS = re.compile(r"\u200e?<[^\W\d][^<>\n]{0,40}[ :][^<>\n]{0,80}>$")
_ATTACHED = re.compile(r"^.{1,120}\.(?:jpe?g|png|webp|gif|mp[34]|opus|m4a|aac|pdf|vcf|docx?|xlsx?|zip) \([^()\n]+\)")
_ANDROID_NOTICE = re.compile(
    r"(?:null|This message was deleted|You deleted this message|Waiting for this message|Missed (?:voice|video) call"
    r"|live location shared|\w+: https://maps\.google\.com/\S+|POLL:\n.*)\.?",
    re.DOTALL,
)
_MENTION = re.compile(r"@\u2068[^\u2069\n]{1,80}\u2069|@\d{7,}")


def _telegram_post(line: int, chat: Record, message: Record) -> Post:
    parts = message["text"] if isinstance(message["text"], list) else [message["text"]]
    text, marked = "", []
    for part in parts:
        kind, shown = ("plain", part) if isinstance(part, str) else (part["type"], part["text"])
        if kind == "mention_name":
            # Of someone who has no handle.
            shown = f"@{shown}"
        if kind in _MARKED or (kind in _MARKED_IF_MISSED and not any(addresses(shown, phones=True))):
            marked.append(shown)
        text += shown

    def id_of(number: str) -> str:
        """Each chat numbers its messages from 1, and a channel's id would name the author."""
        return digest_id(f"telegram {chat.get('id') or chat.get('name')} {read_id(number)}")

    is_reply = "reply_to_message_id" in message and "reply_to_peer_id" not in message
    ties = {REPLY: id_of(message["reply_to_message_id"])} if is_reply else {}
    return Post(line, text, id_of(message["id"]), ties, marked=tuple(filter(None, marked)))


def is_telegram(value: Record) -> bool:
    is_chat = isinstance(value.get("messages"), list) and {"type", "id"} <= value.keys()
    return is_chat or isinstance(at(value, "chats", "list"), list)


def from_telegram(line: int, export: Record, reading: FileReading) -> Iterator[Post]:
    """A closed group is read only if it was exported alone, and a chat of two never."""
    is_alone = "messages" in export
    for chat in [export] if is_alone else [*export["chats"]["list"], *(at(export, "left_chats", "list") or [])]:
        is_open = chat["type"].startswith("public_") or (is_alone and chat["type"] not in _DIRECT_CHATS)
        for message in chat["messages"]:
            if message.get("type") != "message":
                reading.passed_over[NOTICES] += 1
            elif not is_open:
                reading.passed_over[PRIVATE_POSTS] += 1
            else:
                yield _telegram_post(line, chat, message)


def is_whatsapp(opening: Sequence[str]) -> bool:
    stamped = [bool(_STAMP.match(line)) for line in opening if line.strip()]
    return any(stamped[:1]) or (sum(stamped) > 1 and 2 * sum(stamped) >= len(stamped))


def _own_words(message: str) -> str:
    """What the sender wrote, if anything."""
    stamp = _STAMP.match(message)
    if not stamp or not (sender := _SENDER.match(message, stamp.end())):
        return ""
    text = message[sender.end() :].strip()
    if stamp["flag"] or text.startswith(_APP_MARK):
        text = text.partition(_APP_MARK)[0]
    return "" if _ANDROID_NOTICE.fullmatch(text) else _ATTACHED.sub("", _APP_WORDS.sub("", text)).strip()


def from_whatsapp(lines: Iterator[str], reading: FileReading) -> Iterator[Post]:
    for group in split_before(enumerate(lines, 1), lambda item: bool(_STAMP.match(item[1]))):
        message = "".join(line for _, line in group)
        if text := _own_words(message):
            yield Post(group[0][0], text, marked=tuple(_MENTION.findall(text)))
        elif message.strip():
            reading.passed_over[NOTICES] += 1
