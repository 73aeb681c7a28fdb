"""Invented addresses of many shapes, planted in real tweets, and what an import leaves of both."""

import random
import re
import string
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

# NAME and CODE are drawn anew for each, and # is a digit. No tweet has a word that starts as they do.
HANDLES = ("@NAME", "＠NAME", "@NAME_##", "@NAME.bsky.social", "@NAME.bsky.team", "@NAME.NAME.xyz", "@NAME@mas.to")
OTHER_NAMES = ("@NAME.NAME@mastodon.social", "u/NAME", "/u/NAME-##", "NAME@gmail.com", "NAME.NAME+tag@uni-bonn.de")
MAILS = ("NAME@münchen.example", "NAME_##@mail.co.uk", "NAME[at]gmail.com")
LINKS = (
    *("https://t.co/CODE", "http://t.co/CODE", "pic.twitter.com/CODE", "bit.ly/CODE", "amzn.to/CODE", "youtu.be/CODE"),
    *("linktr.ee/NAME", "t.me/NAME", "instagram.com/NAME", "medium.com/@NAME/CODE", "wa.me/44##########"),
    *("NAME.com", "NAME.co.uk", "NAME.de", "NAME.io", "NAME.shop", "NAME.github.io", "www.NAME.it", "WWW.NAME.COM"),
    *("https://NAME.org", "https://NAME.net/a/CODE.html?q=NAME&n=CODE", "https://en.wikipedia.org/wiki/NAME_(NAME)"),
    *("http://NAME.example:8080/CODE", "https://NAME.fr/caf%C3%A9/CODE", "https://NAME.ru/птица/CODE"),
)
PHONES = (
    *("415-555-01#1", "(212) 555-01#1", "212.555.01#1", "1-800-555-01#1", "+1 415 555 01#1", "41555501#1"),
    *("+44 20 7946 0###", "+44 (0)20 7946 0###", "(020) 7946 0###", "07700 900###", "0044 20 7946 0###"),
    *("030/1234####", "+49 30 1234####", "06.12.##.##.##", "06 12 ## ## ##", "98765 ####1", "+9198765####1"),
    *("090-1234-####", "612 34# ##1", "333 123###1", "(11) 91234-###1", "8 (912) 345-##-##", "138 0013 ###1"),
)
# These cannot be told from words and numbers. The preview must list them.
AMBIGUOUS = ("NAME.it", "NAME.in", "@NAME.NAME", "@иванNAME", "NAME dot com", "32 12 ## ##")
SHAPES = (*HANDLES, *OTHER_NAMES, *MAILS, *LINKS, *PHONES)
# What is written before and after an address. Half of the addresses stand between spaces.
SURROUNDINGS = (
    *(("(", ")"), ("“", "”"), ("", "."), ("", "!"), ("", ",read"), ("", "...so"), ("", "—worth"), ("", "😀")),
    *(
        ("look...", ""),
        ("here:", ""),
        ("詳細は", "。明日も雨"),
        ("看这个", "，真的很好笑"),
        ("", "에서"),
        ("見て", "から"),
    ),
)
_MARK = "zq"
_PSEUDONYM = re.compile(r"@USER\d+|URL\d+|user\d+@example\.org|PHONE\d+")
_WORD = re.compile(r"\w+")


class Planted(NamedTuple):
    text: str
    address: str
    # What was put in with the address, and must stay.
    around: str


def _invent(shape: str, chance: random.Random) -> str:
    def drawn(match: re.Match[str]) -> str:
        if match[0] == "#":
            return chance.choice(string.digits)
        letters = string.ascii_lowercase if match[0] == "NAME" else string.ascii_letters + string.digits
        return _MARK + "".join(chance.choices(letters, k=8))

    address = re.sub("NAME|CODE|#", drawn, shape)
    return address.upper() if shape.startswith("WWW") else address


def plant(tweets: Sequence[str], shapes: Sequence[str]) -> list[Planted]:
    """One address in each tweet, at a random place between its words."""
    chance, planted = random.Random(1), []
    for number, tweet in enumerate(tweets):
        shape = shapes[number % len(shapes)]
        before, after = chance.choice(SURROUNDINGS) if chance.random() < 0.5 else ("", "")
        if shape in HANDLES[:3] and chance.random() < 0.2:
            before = "thanks"
        address, words = _invent(shape, chance), tweet.split()
        words.insert(chance.randint(0, len(words)), before + address + after)
        planted.append(Planted(" ".join(words), address, f"{before} {after}"))
    return planted


def _words(text: str) -> Counter[str]:
    return Counter(_WORD.findall(_PSEUDONYM.sub(" ", text)))


def outcome(planted: Planted, stored: str, stored_without: str) -> tuple[bool, list[str]]:
    """Whether any part of the address is left, and the words that are lost.

    `stored_without` is the same tweet as it is stored when nothing is planted in it.
    """
    expected, found = _words(f"{stored_without} {planted.around}"), _words(stored)
    surplus = found - expected
    is_left = any(part in word for word in surplus for part in _WORD.findall(planted.address))
    # A word that is still joined to a part of the address is not lost.
    lost = [word for word in (expected - found).elements() if not any(word in other for other in surplus)]
    return is_left, lost
