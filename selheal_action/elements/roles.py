"""General knowledge of common fields: the words that name them, in markup, labels and several languages."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

from selheal_action.elements.names import Naming, words

_VOCABULARY = {
    "title": "title headline hed heading titel titre titulo título titolo tytuł rubrik "
    "überschrift заголовок タイトル 見出し 題名 件名 商品名 标题 標題 제목",
    "summary": "summary dek deck subtitle subhed subheadline standfirst lead lede intro excerpt abstract description "
    "desc snippet synopsis perex chapo chapeau strapline tagline vorspann untertitel beschreibung resumen subtitulo "
    "entradilla descripción resumo sommario ingress "
    "описание 概要 要約 説明 リード 摘要 简介 요약",
    "subheading": "subheading subheadline subhead crosshead intertitle zwischentitel zwischenüberschrift "
    "小見出し 小标题",
    "body": "body content text paragraph para prose richtext inhalt contenu texte cuerpo contenido texto corpo testo "
    "текст 本文 内容 正文 본문",
    "author": "author byline by writer contributor creator reporter journalist autor auteur autore von par por "
    "författare forfatter yazar автор 著者 筆者 作者 記者 執筆 저자 기자",
    "date": "date published publish pubdate posted timestamp datetime dateline created filed decided released issued "
    "when datum veröffentlicht fecha publicado publié dato tarih дата "
    "日付 日時 公開 投稿日 配信 掲載 日期 发布 날짜 입력",
    "updated": "updated update modified edited revised aktualisiert geändert actualizado modifié atualizado aggiornato "
    "обновлено 更新 수정",
    "image": "image img photo picture thumbnail thumb hero poster cover figure logo bild foto imagen imagem "
    "immagine изображение 画像 写真 图片 사진",
    "caption": "caption figcaption credit copyright bildunterschrift légende leyenda キャプション",
    "tags": "tag topic keyword themen thema schlagwort stichwort etiqueta tema sujet теги タグ キーワード 标签 태그",
    "section": "section category rubric kicker eyebrow channel genre kategorie ressort categoría catégorie rubrique "
    "категория カテゴリ ジャンル 分类",
    "publisher": "publisher source provider outlet verlag quelle fuente éditeur 配信元 出版社 提供 媒体 来源",
    "company": "company employer brand vendor seller manufacturer firma hersteller empresa entreprise 会社 企業 公司",
    "price": "price cost amount salary preis precio prix preço prezzo cena pris цена 価格 値段 料金 价格 가격",
    "former": "was old original regular strike strikethrough compare msrp rrp uvp statt antes 通常 定価 原价",
    "rating": "rating score star point vote bewertung valoración рейтинг 評価 评分 평점",
    "comments": "comment reply replie kommentar comentario commentaire коммент コメント 评论 댓글",
    "place": "location address city place venue county adresse ort standort ubicación lieu адрес 住所 場所 地址 주소",
    "number": "number no id sku docket isbn reference nummer número numéro номер 番号 编号 번호",
    "link": "link url href permalink enlace lien ссылка リンク 链接",
    "next": "next weiter nächste siguiente suivant далее 次 下一",
    "ingredients": "ingredient zutat ingrédient ingrediens składnik ингредиент 材料 食材 재료",
    "steps": "instruction direction step method preparation procedure zubereitung anleitung preparación preparo "
    "préparation étape preparazione bereiding fremgangsmåte приготовление 作り方 手順 步骤",
    "total_time": "total ready duration runtime gesamt dauer duración durée 合計 所要",
    "prep_time": "prep active vorbereitung arbeitszeit 準備",
    "cook_time": "cook cooking bake kochzeit cuisson cocción cottura 調理",
    "yield": "yield serving serve make portion porsjon porcion porç personen personne persone rendimento порци "
    "人分 人前",
    "difficulty": "difficulty skill level schwierigkeit dificultad difficulté difficoltà 難易度",
}
ROLES = tuple(_VOCABULARY)
_WORDS = {role: text.split() for role, text in _VOCABULARY.items()}
_ROLE_OF = {word: tuple(r for r in ROLES if word in _WORDS[r]) for found in _WORDS.values() for word in found}
# Short Latin words hide inside others ("date" in "candidate"), so only long ones count as part of a compound.
_COMPOUND = re.compile(
    "|".join(sorted((w for w in _ROLE_OF if len(w) > 4 or not w.isascii()), key=lambda w: (-len(w), w)))
    + r"|^(?:date|body|tag|prep|cook|step)(?=\w{3})|(?<=\w{3})(?:body|text)$"
)
_ASIDE = re.compile(
    r"related|recommend|recirc|sidebar|^aside|^side$|^rail|footer|^nav|menu|promo|teaser|advert|^ads?$|sponsor|"
    r"newsletter|subscri|signup|popular|trending|ranking|^more$|readmore|latest|share|sharing|social|breadcrumb|"
    r"cookie|consent|modal|popup|dropdown|widget|carousel|outbrain|taboola|pagination|pager|^comment|^bio$|login|toolbar"
)


@lru_cache(maxsize=16_384)
def roles_in(found: frozenset[str]) -> frozenset[str]:
    """The roles that these words name."""
    roles = {role for word in found for role in _roles_of(word)}
    if "sub" in found and "title" in roles:
        roles = roles - {"title"} | {"summary"}
    return frozenset(roles)


@lru_cache(maxsize=16_384)
def _roles_of(word: str) -> tuple[str, ...]:
    return _ROLE_OF.get(word) or tuple(role for part in _COMPOUND.findall(word) for role in _ROLE_OF[part])


@lru_cache(maxsize=16_384)
def is_aside(found: frozenset[str]) -> bool:
    """Whether these words name something beside a page's own content."""
    return any(_ASIDE.search(word) for word in found)


def vocabulary(role: str | None) -> list[str]:
    return _WORDS.get(role or "", [])


def vocabulary_has(word: str) -> bool:
    return word in _ROLE_OF


def is_former(named: Naming) -> bool:
    """Whether markup says that a price is no longer asked. Shops also call an unreduced price `regular`."""
    return "line-through" in named.classes or "former" in roles_in(named.words - {"regular"})


def role_of(name: str, description: str, hints: Iterable[frozenset[str]]) -> str | None:
    """A field's role: by its name, or else by the first hint that names just one, or else by its description."""
    named = roles_in(words(name))
    if named:
        # In `updated_date` and `author_link` the narrower word decides. The description settles a word with two senses.
        meant = roles_in(words(description))
        return min(named, key=lambda role: (role != "link", role in _BROAD, role not in meant, ROLES.index(role)))
    described = (roles_in(words(word)) for word in description.split())
    return next((next(iter(roles)) for roles in (*hints, *described) if len(roles) == 1), None)


_BROAD = frozenset({"title", "body", "date", "number", "image", "former"})
