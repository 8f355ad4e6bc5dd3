"""Words in a URL that show where a redirect ended: at a gate, such as a login, or at the home page."""

from __future__ import annotations

import re
from typing import Literal

# A whole step of a path or host, so that /help/how-to-login is none of them.
GATES: dict[Literal["consent", "bot check", "maintenance", "login"], re.Pattern[str]] = {
    "consent": re.compile(
        r"(?:cookie|collect|privacy)?[-_]?consent|cookie-?wall|privacy-?gate|guce|age-?(?:gate|check)"
    ),
    "bot check": re.compile(
        r"(?:show|re|h|validate)?captcha|sorry|blocked|bot-?check|are-?you-?(?:a-?)?(?:human|robot)"
    ),
    "maintenance": re.compile(r"maintenance|wartung|mantenimiento|manutencao|manutenzione|onderhoud"),
    "login": re.compile(
        r"(?:wp-|user_?|service)?(?:log|sign)[-_]?(?:in|on)|sso|o?auth2?|authorize|authwall|anmelden|anmeldung|connexion"
        r"|iniciar-sesion|entrar|accedi|inloggen|logowanie|giris"
    ),
}
# The query parameter in which a gate keeps the page that was asked for.
WAY_BACK = re.compile(r"next|continue|return.*|redirect(?:_?(?:to|ur[il]))?|back(?:_?url)?|dest.*|callback.*|goto")
# The path of a home page, in any of a site's languages.
HOME = re.compile(r"(?:/[a-z]{2}(?:[-_][a-z]{2,4})?)?(?:/(?:index|default|home|top)(?:\.\w+)?)?/*", re.IGNORECASE)

# These read a query parameter's name in lower case, with `_` between its words. A list's page tokens open nothing.
CREDENTIAL = re.compile(
    r"(?!.*(?:page|next|continuation)_?token)\w*(?:token|secret|passw(?:or)?d|passphrase|signature|credentials?"
    r"|sess(?:ion)?_?id|(?:api|access|auth|app|client|secret|private|license|subscription)_?key)"
    r"|(?:\w+_)?(?:pass|pwd?|jwt|auth|authorization|bearer|hmac|otp)"
)
# As often a choice among a few things, as in `?sort_key=price`.
PERHAPS_CREDENTIAL = re.compile(r"(?:\w+_)?(?:key|sig|sid|session|ticket|app_?id|(?:auth|access)_?code)")
# What browsers and scrapers send for anyone. A site may call its key anything else.
PUBLIC_HEADER = re.compile(
    r"accept(?:-.+)?|sec-(?:ch|fetch|gpc).*|if-.+|user-agent|referer|origin|host|from|cache-control|pragma|dnt|te"
    r"|priority|connection|range|content-(?:type|length)|upgrade-insecure-requests|x-requested-with|x-forwarded-for"
)
