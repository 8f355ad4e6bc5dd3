"""What walls say, in lower case. Words name a wall's kind, but only structure shows that a page is thin enough."""

from __future__ import annotations

import re
from typing import Literal

WallKind = Literal["bot check", "consent", "login", "maintenance", "script-only shell", "error page", "redirect"]

# Phrases that speak to the visitor, and so mean a wall anywhere on a page that holds little else.
_PHRASES: dict[WallKind, str] = {
    "bot check": """
        you are human|you are a human|you're human|you're a human|are you human|are you a human|are you a robot
        not a robot|not a bot|you were a bot|checking your browser|verifying your browser|checking if the site
        unusual traffic|automated queries|automated requests|automated access|complete the security check
        you have been blocked|request was blocked|request blocked|request unsuccessful|too many requests|press & hold
        press and hold|pardon our interruption|human verification|rate limit exceeded|characters you see
        solve the captcha|complete the captcha|requested url was rejected|kein roboter|sie ein mensch
        browser wird überprüft|pas un robot|êtes un humain|êtes humain|vérification de votre navigateur
        no eres un robot|no soy un robot|eres humano|es un ser humano|não é um robô|não sou um robô|você é humano
        non sei un robot|essere umano|geen robot|een mens bent|nie jesteś robotem|jesteś człowiekiem|не робот
        вы человек|проверка браузера|robot olmadığ|insan olduğunuzu|bukan robot|không phải là robot|لست روبوت
        ロボットではありません|ロボットではない|人間であることを|ブラウザを確認|人机验证|人機驗證|不是机器人
        请完成安全验证|访问过于频繁|로봇이 아닙니다|사람인지 확인
    """,
    "maintenance": """
        under maintenance|down for maintenance|undergoing maintenance|scheduled maintenance|some maintenance
        maintenance mode|be back soon|be back shortly|be right back|site is temporarily|service is temporarily
        service unavailable|service temporarily unavailable|you are now in line|you are in the queue|wartungsarbeiten
        wartungsmodus|bald wieder da|en maintenance|maintenance en cours|en mantenimiento|volvemos pronto
        em manutenção|in manutenzione|in onderhoud|onderhoudswerkzaamheden|przerwa techniczna|prace serwisowe
        технические работы|техническое обслуживание|технічні роботи|bakım çalışması|dalam pemeliharaan|đang bảo trì
        تحت الصيانة|メンテナンス中|メンテナンスを|アクセスが集中|系统维护|网站维护|正在维护|系統維護|점검 중|점검중
        시스템 점검
    """,
    "login": """
        log in to continue|login to continue|sign in to continue|please log in|please login|please sign in
        must be logged in|must log in|must sign in|need to log in|need to sign in|login required|sign in required
        sign in to view|log in to view|sign in to your account|log in to your account|session has expired
        session expired|authentication required|bitte melden sie sich an|anmeldung erforderlich
        veuillez vous connecter|connectez-vous pour|inicia sesión para|inicie sesión para|faça login para
        accedi per continuare|log in om|zaloguj się, aby|войдите, чтобы|требуется авторизация|ログインしてください
        ログインが必要|请先登录|請先登入|로그인이 필요
    """,
    "consent": """
        we use cookies|uses cookies|accept all|accept cookies|we value your privacy|before you continue
        and our partners|your consent|your privacy choices|verwenden cookies|nutzen cookies|alle akzeptieren
        ihre zustimmung|ihre einwilligung|bevor sie|utilisons des cookies|tout accepter|votre consentement
        avant de continuer|usamos cookies|utilizamos cookies|aceptar todo|aceitar tudo|antes de continuar
        utilizziamo i cookie|accetta tutt|gebruiken cookies|alles accepteren|używamy plików cookie|akceptuj wszystk
        använder cookies|godkänn alla|используем cookie|файлы cookie|çerezleri kabul|cookieを使用|クッキーを使用
        すべて同意|使用 cookie|全部接受|쿠키를 사용
    """,
    "script-only shell": """
        enable javascript|javascript is required|javascript is disabled|requires javascript|javascript enabled
        turn on javascript|aktivieren sie javascript|activer javascript|activez javascript|habilita javascript
        включите javascript|javascriptを有効|启用 javascript|启用javascript
    """,
    "error page": """
        page not found|404 not found|error 404|internal server error|bad gateway|gateway timeout|gateway time-out
        something went wrong|an error occurred|an error has occurred|unexpected error|database connection|fatal error
        application error|page could not be found|page can't be found|page doesn't exist|page does not exist
        account has been suspended|domain is for sale|domain has expired|welcome to nginx|available in your country
        available in your region|don't have permission to access|seite nicht gefunden|fehler ist aufgetreten
        page introuvable|une erreur est survenue|página no encontrada|ha ocurrido un error|página não encontrada
        ocorreu um erro|pagina non trovata|pagina niet gevonden|nie znaleziono strony|страница не найдена
        произошла ошибка|sayfa bulunamadı|ページが見つかりません|エラーが発生しました|页面不存在|页面未找到
        페이지를 찾을 수 없
    """,
}
# Words that mean a wall only as a whole heading.
_HEADINGS: dict[WallKind, str] = {
    "bot check": """
        just a moment|one moment, please|one more step|attention required|access denied|access blocked|captcha
        robot check|security check|verification required|ddos-guard|einen moment|zugriff verweigert
        sicherheitsüberprüfung|un instant|accès refusé|un momento|acceso denegado|acesso negado|доступ запрещен
        しばらくお待ちください|安全验证|请稍候
    """,
    "maintenance": "maintenance|temporarily unavailable|wartung|mantenimiento|manutenção|manutenzione|メンテナンス",
    "login": """
        log in|login|sign in|sign-in|members only|anmelden|anmeldung|connexion|se connecter|iniciar sesión|entrar
        accedi|inloggen|logowanie|logga in|вход|войти|giriş yap|masuk|đăng nhập|تسجيل الدخول|ログイン|登录|登入|로그인
    """,
    "consent": "cookie consent|cookie settings|privacy settings|consent|datenschutzeinstellungen|age verification",
    "error page": "error|server error|not found|forbidden|403 forbidden|oops|fehler|erreur|ошибка|エラー|错误|오류",
}
_HEADING_PARTS = re.compile(r"\s[-–—·•]\s|[|｜:：]")
# "Sorry, you have been blocked" is mostly its phrase, and "Why sites ask whether you are human" is not.
_HEADING_SHARE = 0.5
_LONGEST_HEADING = 300


def _split(phrases: str) -> list[str]:
    return [phrase for line in phrases.strip().splitlines() for phrase in line.strip().split("|")]


PHRASES = {phrase: kind for kind, phrases in _PHRASES.items() for phrase in _split(phrases)}
HEADINGS = {phrase: kind for kind, phrases in _HEADINGS.items() for phrase in _split(phrases)}


def heading_kind(heading: str) -> WallKind | None:
    """The kind of wall that a title or heading announces, and does not merely mention."""
    folded = _fold(heading[:_LONGEST_HEADING])
    phrases = [phrase for phrase in PHRASES if phrase in folded]
    for part in _HEADING_PARTS.split(folded):
        part = part.strip(" .!?…。！")
        if part in HEADINGS:
            return HEADINGS[part]
        for phrase in phrases:
            if phrase in part and len(phrase) >= _HEADING_SHARE * len(part):
                return PHRASES[phrase]
    return None


def text_kind(text: str) -> WallKind | None:
    folded = _fold(text)
    return next((kind for phrase, kind in PHRASES.items() if phrase in folded), None)


def _fold(text: str) -> str:
    return " ".join(text.lower().replace("’", "'").split())
