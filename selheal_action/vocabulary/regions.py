"""What the parts of a page that are not its own content are called."""

from __future__ import annotations

import re

ASIDE_TAGS = frozenset({"nav", "footer", "aside"})
CONTROL_TAGS = frozenset({"button", "select", "dialog"})

# The site's frame, which every page has. A wall keeps it, and has nothing else.
_FRAME = "nav navbar navigation menu footer sidebar contentinfo".split()
FRAME_NAME = re.compile(rf"(?:^|\s)(?:site-|global-|main-)?(?:{'|'.join(_FRAME)})(?:\s|$)")
BANNER_NAME = re.compile(
    r"cookie(?!s?-(?:recipe|card|item))|consent|gdpr|onetrust|didomi|sp_message|\bcmp\b|usercentrics"
)
# Searched for in each word of a name.
ASIDE_WORD = re.compile(
    "|".join(f"^{word}" if word.startswith("nav") else word for word in _FRAME)
    + r"|related|recommend|recirc|^aside|^side$|^rail|promo|teaser|advert|^ads?$|sponsor|newsletter|subscri|signup|"
    r"popular|trending|ranking|^more$|readmore|latest|share|sharing|social|breadcrumb|cookie|consent|modal|popup|"
    r"dropdown|widget|carousel|outbrain|taboola|pagination|pager|^comment|^bio$|login|toolbar"
)
# Within an article, but not its text.
INSET_WORDS = frozenset(
    "caption credit byline author meta date dateline timestamp tag gallery slideshow video photo "
    "copyright disclaimer cta banner".split()
)
PAID_WORDS = frozenset({"subscriber", "paywall", "premium"})
HIDING_CLASS = re.compile(r"(?:u-|is-)?(?:hidden|hide|d-none|sr-only|visually-?hidden|screen-reader\S*)$")

RECOMMENDATIONS = re.compile(
    r"also like|recommend|popular|related|similar|best.?sell|recently viewed|most read|trending|empf[oe]hl|beliebt|"
    r"ähnlich|recomm?[ae]nd|aimerez|gustar|consigliat|похож|рекоменд|おすすめ|人気|関連|ランキング|推荐|热门|추천|인기",
    re.IGNORECASE,
)
NO_RESULTS = re.compile(
    r"\b(?:no|0) \w*\s?(?:results|matches|\w+ (?:were )?(?:found|match))|nothing (?:found|match|here yet)|none found|"
    r"\bno (?:items|products|posts|jobs|stories|articles|events|open)|is empty|keine (?:treffer|ergebnisse)|"
    r"aucun résultat|(?:sin|no hay) resultados|nessun risultato|nenhum resultado|geen resultaten|brak wyników|"
    r"не найдено|見つかりません|(?<!\d)0件|該当する\w+はありません|没有找到|暂无|결과가 없",
    re.IGNORECASE,
)
