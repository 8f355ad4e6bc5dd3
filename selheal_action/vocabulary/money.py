"""What an amount of money looks like."""

from __future__ import annotations

import re

# Unicode's currency signs, and the ISO 4217 codes of currencies that shops often spell out.
_SIGN = r"[$¢-¥֏؋৳฿៛\u20a0-\u20c0﷼＄￠￡￥￦]"
_CODE = (
    "AED ARS AUD BDT BGN BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HUF IDR ILS INR ISK JPY KES KRW KZT MAD MXN "
    "MYR NGN NOK NZD PEN PHP PKR PLN QAR RMB RON RSD RUB SAR SEK SGD THB TRY TWD UAH USD VND ZAR"
).replace(" ", "|")
_BEFORE = rf"{_SIGN}|\b(?:{_CODE}|Rs|Rp|RM|Fr|[Kk]r)\.?"
_AFTER = rf"{_SIGN}|[円元원]|(?:{_CODE}|[Kk]r|zł|Kč|Ft|lei|TL|руб|грн|лв|đ)\b"
# In the class of an element that a style sheet raises or shrinks.
CENTS_CLASS = re.compile(r"(?<![a-z])(?:cents?|decimals?|fraction|sup|superscript)(?![a-z])")
MINOR_UNIT = re.compile(r"[pc]\b| ?(?:[¢￠]|(?:ct|cents?|pence)\b)", re.IGNORECASE)
AMOUNT = re.compile(rf"(?:{_BEFORE})\s?\d[\d.,]*|(?<![\d.,])\d[\d.,]*(?:[-–]\s?|\s?)(?:{_AFTER})")
