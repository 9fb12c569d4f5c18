"""Signals and anti-patterns for languages other than English, and language detection."""

import re

from truelore.text.writing_systems import KANA

JAPANESE_SIGNALS = {
    "decision": (
        r"(?:こと|方針|方向|形)(?:に|と|で)(?:し(?:た|まし)|する|します|な(?:った|りまし)|決|進め"
        r"|合意)",
        r"(?:採用|選定|選択|決定|合意|廃止|却下|統一|移行|一本化|不採用)(?:を決|に決"
        r"|し(?:た|まし|ない|て)|する|します|とし|とする|。|$|（)",
        r"に決め|に決ま|を選んだ|を選びまし|見送(?:る|った|り)|今後は|でいく|で行く|をやめ"
        r"|に切り替え",
    ),
    "rule": (
        r"必ず|必須|禁止|厳禁|不可|義務|なければ(?:なら|いけ|なり)|て(?:は|も)(?:いけ|なら|なり)"
        r"|ではならない",
        r"(?:する|しない|行う|使う|得る|残す|書く|通す|取る|ける|れる|ない)こと(?:。|$|（)"
        r"|(?:もの)?とする(?:。|$)|べき(?:だ|である|。|$)",
        r"(?:承認|同意|許可|レビュー|決裁|確認)(?:が|を)(?:必要|要する|得)"
        r"|必要(?:がある|があります|です|。|$)",
        r"(?:のみ|だけ|に限り|に限る|しか).{0,20}(?:可能|できる|できない|許可|認め|使|行|受け付)"
        r"|ルール|規定|規約|対象外",
    ),
    "limit": (
        r"\d[\d,.]*\s?[万千億]?(?:円|日|営業日|年|か月|ヶ月|時間|件|名|人|%|％|秒|ms)間?"
        r"(?:以内|以上|以下|未満|まで|を超え|保[存管持])|締め|上限|下限",
    ),
    "principle": (
        r"原則|方針|設計思想|を優先(?:する|し)|より.{0,30}(?:優先|重視)|あえて|意図的|トレードオフ",
    ),
    "quality": (
        r"完了(?:の定義|条件|基準|とみな|とする|とは)|品質基準|レビュー(?:基準|観点)"
        r"|受け入れ(?:条件|基準)|合格(?:基準|条件)",
    ),
    "practice": (
        r"(?:使う|使用する|使わない|利用する|保存する|管理する|行わない|しない|にする|持たせない"
        r"|避ける)(?:。|$|（)",
    ),
    "reason": (r"ため|ので|だから|から(?:だ|です|である|、|。)|理由|なぜなら|により|上、",),
    "observation": (r"(?:顧客|お客様|ユーザー|利用者).{0,30}(?:好む|求め|重視|傾向|解約|期待)",),
}
JAPANESE_ANTI_PATTERNS = {
    "question": (r"[?？]\W*$|(?:だろう|でしょう|です|ます|べき|の)か(?:。|$)",),
    "to-do": (
        r"TODO|やること|宿題|要確認|要対応|確認しておく|予定(?:だ|です|。|$)"
        r"|までに(?:対応|確認|提出|連絡|送)|あとで|後で|依頼する|連絡する",
    ),
    "status": (
        r"明日|明後日|来週|今週|先週|次回|今夜|午後は|とりあえず|一旦|いったん|進捗|休み|休暇",
        r"(?:対応|作業|実行|調査|確認|検討|レビュー|実装|テスト)中|待ち(?:。|$)|済み(?:。|$)",
        r"(?:修正|対応|完了|実施|参加|マージ|デプロイ|リリース|確認|共有|作成)(?:した|しました)"
        r"(?:。|$)",
    ),
    "meeting": (
        r"出席者|欠席|参加者|議題|会議を|定例を|ランチ|昼食|飲み会|懇親会|持ち越|保留|未定|未決"
        r"|延期",
    ),
    "opinion": (
        r"と思う|と思い|かも|気がする|かな(?:。|$)|たい(?:。|$|です)|好き|個人的|検討する|らしい"
        r"|そうだ(?:。|$)",
    ),
    "shortcut": (r"(?i:ctrl|cmd|alt|shift)\s?[-+＋]|⌘|ショートカット|キーバインド",),
    "AI tip": (r"^(?!.*(?:採用|個人情報|顧客|機密)).*(?:ChatGPT|Claude|Copilot|LLM|プロンプト)",),
    "common knowledge": (
        r"ベストプラクティス|(?:大事|大切|重要)(?:だ|です|である)?(?:。|$)|わかりやすい(?:変数)?名",
    ),
    "needs its note": (
        r"^(?:これ|それ|あれ|この件|その|上記|前者|後者|また、|しかし|ただし|なぜなら|理由)"
        r"|案[A-Z1-9Ａ-Ｚ１-９]|[A-Z]案|[:：、]$",
    ),
}
JAPANESE_GIVES_REASON = r"^(?:なぜなら|理由|これは.*ため)|(?:ため|から)(?:だ|です|である)?。?$"

# Chinese, Korean, German, French, Spanish and Portuguese: the commonest forms alone.
OTHER_SIGNALS = {
    "decision": (
        r"(?<![的个個一解])[决決]定(?![了性论着])|(?:我们|团队|统一|最终)\w{0,4}(?:采用|选择)",
        r"결정|채택|하기로",
        r"\b(?:entschieden|beschlossen|décidé|choisi|decidimos|decidido|elegimos|acordamos"
        r"|escolhemos|optamos)\b",
    ),
    "rule": (
        r"必须|必須|禁止|不得(?![不已了])|不允许|一律|반드시|금지|해야 (?:한다|합니다)",
        r"\b(?:muss|müssen|darf|dürfen|niemals|verboten|doit|doivent|interdit|obligatoire|jamais"
        r"|deben?|prohibido|obligatorio|nunca|devem?|proibido|obrigatório)\b",
    ),
    "reason": (
        r"因为|由于|以免|때문|\b(?:weil|damit|denn|parce qu|car|afin d|porque|ya que|para evitar"
        r"|pois)",
    ),
}
OTHER_ANTI_PATTERNS = {
    "question": (r"[?？]\W*$",),
    "status": (
        r"明天|下周|本周|正在|待办|내일|다음 주|진행 중",
        r"\b(?:todo|morgen|heute|nächste woche|demain|aujourd'hui|semaine prochaine|mañana|hoy"
        r"|amanhã|hoje)\b",
    ),
    "opinion": (
        r"也许|可能|我(?:觉得|认为|个人)|哈哈|吧[，。！]",
        r"\b(?:vielleicht|ich (?:denke|glaube|muss)|peut-être|je (?:pense|dois)|quizás?|creo que"
        r"|talvez|acho que)\b",
    ),
    "needs its note": (
        r"^(?:[”’）]|[其这那它他她但]|所以|因此|而且|另外)|[，,、:：]$|[上下]文|如下",
    ),
}
OTHER_NAMES = "Chinese, Korean, German, French, Spanish and Portuguese"

_FOREIGN_WORD = re.compile(
    r"\b(?:der|die|das|und|nicht|wir|ist|weil|müssen|muss|werden|les?|la|des|nous|est|une|pour"
    r"|doit|doivent|el|los|las|que|por|porque|para|deben?|una|não|uma|devem?|em|de|del|het|een|och"
    r"|att|di|che)\b"
)
_SIMPLIFIED = re.compile("[这们个为发说时读问]")  # Chinese, though it may quote a word in kana.
_ENGLISH_WORD = re.compile(r"\b(?:the|and|is|are|we|to|of|for|with|must|be|not|because|that|it)\b")


def detect_language(text: str) -> str:
    """Return "en", "ja" or "other"."""
    if not text.isascii():
        if re.search(f"[{KANA}]", text) and not _SIMPLIFIED.search(text):
            return "ja"
        if len(re.findall(r"[^\W\x00-\u024f]", text)) * 5 > len(text):
            return "other"
    lower = text.lower()
    foreign = len(_FOREIGN_WORD.findall(lower))
    return "other" if foreign > len(_ENGLISH_WORD.findall(lower)) else "en"
