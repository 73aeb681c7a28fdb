"""The text-free form: the labels stay readable, and all that could spell the text is sealed with the post as the key.

Only someone who has the post can open a seal, and a seal that opens is known to be whole (AES-SIV, RFC 5297).
"""

import hashlib
import re
import unicodedata
import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESSIV

from treecreeper.ud import conllu
from treecreeper.ud.editing.numbering import enhanced_arcs, nodes, set_enhanced_arcs
from treecreeper.ud.tree import BLANK, NO_SPACE, Tree, universal

SEAL, SOURCE = "seal", "tweet_id"
_LABEL = re.compile(r"[A-Z][A-Z$]*")
_FEATURE = re.compile(r"[A-Z][A-Za-z]*(\[[a-z]+\])?=[A-Z0-9][A-Za-z0-9,]*")


def _cipher(post: str) -> AESSIV:
    return AESSIV(hashlib.sha512("".join(unicodedata.normalize("NFC", post).split()).encode()).digest())


def seal(sentence: Tree, post: str, source_id: str) -> Tree:
    shown = sentence.copy()
    for node in [*(node for _, node in nodes(shown)), *(token.cells for token in shown.multiwords)]:
        # Some tagsets use the word itself as its tag, and enhanced relations hold lemmas.
        node.xpos = node.xpos if _LABEL.fullmatch(node.xpos) and node.xpos != node.form.upper() else BLANK
        node.feats = "|".join(filter(_FEATURE.fullmatch, node.feats.split("|"))) or BLANK
        set_enhanced_arcs(node, [(head, universal(deprel)) for head, deprel in enhanced_arcs(node)])
        node.form, node.lemma, node.misc = BLANK, BLANK, BLANK if node.space_after else NO_SPACE
    sealed = _cipher(post).encrypt(zlib.compress(conllu.write(sentence).encode()), None)
    shown.comments = ["# newdoc"] if sentence.starts_document else []
    for key, value in (("sent_id", sentence.comment("sent_id")), (SOURCE, source_id), ("text", shown.spelling())):
        shown.set_comment(key, value)
    shown.set_comment(SEAL, urlsafe_b64encode(sealed).decode())
    return shown


def unseal(sentence: Tree, post: str) -> str | None:
    """The sentence's block, or None where this is not the post that sealed it."""
    try:
        return zlib.decompress(_cipher(post).decrypt(urlsafe_b64decode(sentence.comment(SEAL) or ""), None)).decode()
    except (InvalidTag, ValueError):
        return None
