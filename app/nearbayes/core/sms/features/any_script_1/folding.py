"""Folding each character to what a reader takes it for: plain letters, digits and spaces."""

import re
import unicodedata

# From Unicode's confusables.txt (UTS #39): the letters that pass for one of ASCII's.
_LOOK_ALIKES = """
    AΑАᎪᗅꓮ BΒВᏴᗷꓐꞴ CСᏟⲤꓚ DᎠᗞᗪꓓ EΕЕᎬꓰ FϜᖴꓝꞘ GԌᏀᏳꓖ HΗНᎻᕼⲎꓧ IƖΙІӀⲒ JͿЈᎫᒍꓙꞲ KΚКᏦⲔꓗ LᏞᒪⳐꓡ MΜϺМᎷᗰⲘꓟ
    NΝⲚꓠ OΟОՕⲞꓳ PΡРᏢᑭⲢꓑ RƦᎡᏒᖇꓣ SЅՏᏕᏚꓢ TΤТᎢⲦꓔ UՍᑌꓴ VѴᏙᐯꓦ WԜᎳᏔꓪ XΧХⲬꓫꞳ YΥУҮᎩᎽⲨꓬ ZΖᏃꓜ
    aɑαа bƄЬᏏᏼᑲᖯ cсⲥꮯ dԁᏧᑯꓒ eеҽꬲ fքẝꞙꬵ gƍɡցᶃ hһհᏂ iıɩιіӏᎥꙇꭵ jϳј kκⲕꮶ lǀꓲ nոռ oοσоօᴑⲟꬽ pρрⲣ
    qԛգզ rгᴦⲅꭇꭈꮁ sƽѕꮪ uʋυսꞟꭎꭒ vνѵꮩ wɯѡԝաꮃ xхᕁᕽ yɣγуүᶌỿꭚ zꮓ
"""
_SAME = {each: group[0] for group in _LOOK_ALIKES.split() for each in group[1:]}
_SAME |= dict(zip("‘’ʼ“”‐‑–—−。\u2800يىك", "'''\"\"-----. ییک", strict=True))
_SAME |= {"ß": "ss", "æ": "ae", "œ": "oe"}
# Controls, accents, vowel points and fillers. The vowel signs of India and Thailand are letters.
_UNSEEN = re.compile(
    "[\x00-\x1f\x7f-\x9f\u0300-\u036f\u0483-\u0489\u0591-\u05c7\u0640\u064b-\u065f\u0670\u093c"
    "\u09bc\u115f\u1160\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\u3099\u309a\ufe00-\ufe2f"
    "\U000e0000-\U000e0fff]"
)
_STYLED_LETTER = re.compile(r"LATIN (SMALL |CAPITAL )?LETTER (?:SMALL CAPITAL )?([A-Z])(?: WITH|$)")
LAST_CHARACTER = "\U0001ffff"  # stands for all later ones, which are rare ideographs
_MOST_GROWTH = 3
_MOST_REMEMBERED = 20_000


def _folded(character: str) -> str:
    if character.isspace():
        return " "
    if _UNSEEN.match(character) or unicodedata.category(character) in ("Cf", "Cs"):
        return ""
    if character.isascii() or "가" <= character <= "힣":  # Hangul would fall apart into jamo
        return character
    if character.isdecimal():
        return str(int(character))
    if (parts := unicodedata.normalize("NFKD", character)) != character:
        whole = "".join(map(_folded, parts))
        return whole if len(whole) <= _MOST_GROWTH else character
    # In every script, so that a word is the same whichever alphabets it was typed in.
    for form in (character, character.lower(), character.upper()):
        if form in _SAME:
            return _SAME[form] if character.isupper() else _SAME[form].lower()
    if styled := _STYLED_LETTER.search(unicodedata.name(character, "")):
        return styled[2] if styled[1] == "CAPITAL " else styled[2].lower()
    return min(character.lower(), LAST_CHARACTER)


class _Folds(dict[int, str]):
    """A table for `str.translate`, filled as characters are met."""

    def __missing__(self, code: int) -> str:
        folded = _folded(chr(code))
        if len(self) < _MOST_REMEMBERED:
            self[code] = folded
        return folded


_FOLDS = _Folds()
_NOT_PLAIN = re.compile(r"[^ -~][^!-~]*+")


def fold(text: str) -> str:
    """Capitals stay only where they become ASCII's."""
    if text.isascii() and text.isprintable():
        return text
    return _NOT_PLAIN.sub(lambda stretch: stretch[0].translate(_FOLDS), text)
