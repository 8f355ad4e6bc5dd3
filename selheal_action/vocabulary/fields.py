"""The words that name common kinds of field, in markup, labels and several languages."""

from __future__ import annotations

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
    "company": "company employer brand vendor manufacturer marke marque marca firma "
    "hersteller empresa entreprise 会社 企業 公司",
    "price": "price cost amount salary preis precio prix preço prezzo cena pris цена 価格 値段 料金 价格 가격",
    "former": "was old original regular strike strikethrough compare msrp rrp uvp statt antes 通常 定価 原价",
    "rating": "rating score star point vote bewertung valoración рейтинг 評価 评分 평점",
    "comments": "comment reply replie kommentar comentario commentaire коммент コメント 评论 댓글",
    "place": "location address city place venue county adresse ort standort ubicación lieu адрес 住所 場所 地址 주소",
    "number": "number no id sku ean gtin upc mpn docket isbn reference artikelnummer "
    "nummer número numéro номер 番号 编号 번호",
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
    "availability": "availability available stock instock inventory lieferbar verfügbar verfügbarkeit lagerbestand "
    "disponibilité disponible disponibilidad disponibilità voorraad dostępność наличие 在庫 库存 재고",
    "breadcrumb": "breadcrumb breadcrum crumb trail brotkrumen ariane migas パンくず 面包屑",
    "reviews": "review bewertungen rezension avis opiniones reseña recensioni отзыв レビュー 评价 리뷰",
    "seller": "seller merchant shop store agent dealer verkäufer anbieter vendeur vendedor продавец 販売 卖家 판매",
    "discount": "discount saving save percent rabatt ersparnis remise réduction descuento sconto скидка 割引 折扣 할인",
    "area": "sqft sqm surface fläche wohnfläche superficie площадь 面積 面积 면적",
    "colour": "colour farbe couleur colore kleur цвет カラー 颜色 색상",
    "rank": "rank position platz rang posición 順位 排名 순위",
    "difficulty": "difficulty skill level schwierigkeit dificultad difficulté difficoltà 難易度",
}
ROLE_WORDS = {role: text.split() for role, text in _VOCABULARY.items()}
ROLES = tuple(ROLE_WORDS)
# In `updated_date` and `author_link`, the other word decides.
BROAD_ROLES = frozenset({"title", "body", "date", "number", "image", "former"})
PLURAL_ROLES = frozenset({"ingredients", "steps", "tags", "subheading"})
# A page is likely to show other values of these kinds, and of just the same shape.
CROWDED_ROLES = frozenset({"price", "date", "updated", "author", "total_time", "prep_time", "cook_time", "next"})
# For a role, what its opposite is called and the words that mark it. Shops also call an unreduced price `regular`.
OPPOSITES = {
    "date": ("updated", frozenset(ROLE_WORDS["updated"])),
    "next": ("previous", frozenset("prev previous back zurück précédent anterior назад".split())),
    "price": ("former", frozenset(ROLE_WORDS["former"]) - {"regular"}),
}

BUY_WORDS = frozenset("cart basket bag buy atc warenkorb panier carrito cesta carrello winkelwagen koszyk".split())
ITEM_WORDS = frozenset({"item", "card", "row", "result"})
BODY_WORDS = frozenset({"body", "content", "article", "text", "entry", "story"})
FILLER_WORDS = frozenset("the of each an in on is was to or and for one per that it its".split())
