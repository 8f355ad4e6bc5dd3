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
