"""Make the font that the HTML pages carry: a subset of Latin Modern Math, renamed as its licence asks.

    pip install fonttools brotli
    python scripts/math_font.py latinmodern-math.otf

Debian's fonts-lmodern has that file.
"""

import sys
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont

TARGET = Path(__file__).parents[1] / "certify/report/templates/math.woff2"
NAME = "Certify Math"
PRIMES = (0x2032, 0x2033, 0x2034)
RANGES = [
    "20-7E,A0,A7,AC,AF,B0,B1,B7,D7,F7,131,237,2C6-2DC,300-338",  # ASCII and accents
    "391-3F5,2016,2020-2026,2032-2034,203E,2061-2064,20D6-20D7,2100-214F",  # Greek, marks and letterlike symbols
    "2190-2195,21A6,21D0-21D4,27F5-27FC",  # arrows
    "2200-22FF,2308-230B,23B4-23B5,23DC-23DF,25A0-25B3,27C2,27E6-27E9,2A00-2A06,2A7D-2A86,2AAF-2AB0",  # operators
    "1D400-1D4CF,1D504-1D56B",  # bold, italic, script, Fraktur and double-struck letters
    "1D6A4-1D755,1D7CE-1D7E1",  # bold and italic Greek, and bold and double-struck digits
]


def main(source: str) -> None:
    font = TTFont(source, recalcTimestamp=False)
    # Browsers raise a prime themselves, so it must be the one that is drawn for scripts.
    primes = {code: font.getBestCmap()[code] + ".st" for code in PRIMES}
    for table in font["cmap"].tables:
        if table.isUnicode():
            table.cmap |= primes
    # Browsers measure this from the foot of a letter too, as TeX does not, so g and y would have sunken subscripts.
    font["MATH"].table.MathConstants.SubscriptBaselineDropMin.Value = 0
    subsetter = subset.Subsetter(subset.Options(layout_features=[], hinting=False, desubroutinize=True))
    subsetter.populate(unicodes=subset.parse_unicodes(",".join(RANGES)))
    subsetter.subset(font)  # which keeps the MATH table, with each kept sign's larger sizes
    for record in font["name"].names:
        if record.nameID in (1, 3, 4, 6):
            record.string = NAME.replace(" ", "") if record.nameID == 6 else NAME
    outlines = font["CFF "].cff
    outlines.fontNames = [NAME.replace(" ", "")]
    outlines.topDictIndex[0].FullName = outlines.topDictIndex[0].FamilyName = NAME
    font.flavor = "woff2"
    font.save(TARGET)


if __name__ == "__main__":
    main(sys.argv[1])
