"""Every word that the reading rules know. Each is matched whole and, but for units, in any letter case."""

import re
import unicodedata

_HAN = "\u3400-\u9fff"


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(f"^(?:{pattern})$", re.IGNORECASE)


def plain(name: str) -> str:
    """A name without the differences of width, spacing and punctuation that do not change its meaning."""
    text = re.sub(r"[_.:\s]+|(?<=[a-z]{2})(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return re.sub(f"(?<=[{_HAN}]) (?=[{_HAN}])", "", text).strip()


def says(name: str, pattern: re.Pattern[str]) -> bool:
    """Also when a unit follows in brackets, or the heading is given in Chinese and in English."""
    bare = re.sub(r" ?[(\[].*[)\]]$", "", plain(name)) or plain(name)
    halves = re.fullmatch(f"([{_HAN}]+)[ /]([A-Za-z ]+)", bare)
    return any(map(pattern.match, [bare, *(halves.groups() if halves else ())]))


# Cells
_GAP_WORDS = ("na", "n/a", "n.a.", "nan", "null", "none", "missing", "#n/a", "#null!", "缺失", "缺测", "未测", "未测定")
MISSING = (*_GAP_WORDS, "-", "--", "---", "–", "—", "——", ".", "..", "...", "…", "?", "/", "\\")
BELOW_LIMIT = r"^(?:n\.?d\.?|bdl|bql|blq|notdetected|未检出|低于检出限|[<≤]=?(?:lod|loq|dl|mdl|lor|rl|检出限))$"
# Meant as a number, but not usable as one: >100, 1.2*, 3.5 ± 0.2, 1.2(3), 1.2×10-3, 12..5.
FLAWED_NUMBER = r"^(?:[>≥~≈]=?\d[\d.,]*|-?\d[\d.,]*(?:\*+|±.*|\(\d+\)|×10.*)|\d+(?:\.\.|,,)\d+)$"
DATE = _words(r"\d{1,4}[-/.年]\d{1,2}([-/.月]\d{1,4}日?|月)?([ T]+\d{1,2}:\d\d.*)?|\d{1,2}:\d\d(:\d\d.*)?")
QUANTITY = _words(rf"[-+]?\d[\d.,]*\s*([a-zµμ°%/]+\S*|[{_HAN}]{{1,3}})")
_SYMBOL = (
    r"(?:[kmcdnpµμuM]?(?:g|l|L|m|mol|M|s|Pa|V|W|J|Hz|Bq|eq)|min|h|d|ha|pp[mbt]|NTU|a\.?u\.?|cal|-"
    r"|[万亿千百]?(?:元|人|人次|吨|个|户|公顷|亩|克|米|公里|平方公里|平方米))(?:\^?[-−⁻]?[123¹²³])?"
)
UNIT = re.compile(rf"^(?:[(\[（].*[)\]）]|[%°‰℃]\S*|[a-zµμ\d{_HAN}]{{1,4}}[SL]?/[^(（]+|{_SYMBOL}(?:[ ·.]{_SYMBOL})*)$")
UNIT_ROW = _words(r"units?|单位|计量单位")

# Columns
IDENTIFIER = _words(
    r"(.* )?(id|name|code)|(sample|specimen|subject|patient|case|obs|lot|run|well) ?(id|no|nr|number|name|code|#)?"
    r"|samples|nom|probe|.+ (no|nr)|unnamed \d+|(?-i:[Nn]o|Nr|S/?N)|#|n°|index|serial"
    r"|.*(编号|序号|代码|编码|学号|名称|批号)|样[品本]号?|姓名"
)
SERIAL = _words(r"|(.* )?(no|num|number|index|idx|row|seq|order|#)|.*号")
RANK = _words(r"rank|ranking|.*(排名|排序|名次)")
YEAR = _words(r"year|yr|année|annee|jahr|año|年|年份|年度")
TIME = _words(r"(.* )?(date|datetime|timestamp)|time|.*(日期|时间)")
CLASS = _words(
    r"(.* )?(class|group|type|label|category|cluster|batch|species|cultivar|variety|treatment)"
    r"|sex|gender|target|site|region|replicate|rep|month"
    r"|.*(类别|类型|分类|分组|组别|批次|品种|性别|产地|功能区|月份)|组|类|标签"
)
SPSS_SCORE = _words(r"fac\d+ \d+")
SAVED_SCORE = _words(r"(pc|rc|f|factor|dim|comp) ?\d+|.*(主成分|因子)(\d|得分).*|第.(主成分|因子).*")
TOTAL = _words(
    r".*(total|\bsum|\bmean|\baverage|\bavg|\bmoy|\brange\b|amplitude|[合总小]计|总[和分量额]|平均|均值|极差).*"
)
BARE_TOTAL = _words(r"(grand |sub ?)?total( score)?|sum|[合总小]计|总和|总得?分")
COMPANION = _words(r"(.+?) ?\(?(error|err|r?sd|std|se|sem|cv|sigma|uncertainty|rate|误差|标准差|率)\)?")
MAIN_VALUE = re.compile(r" ?(mean|avg|平均值|均值)$", re.IGNORECASE)

# How a note begins, or a label with its colon, or a ruled line. Matched by polars.
NOTE = (
    r"(?i)^[*#※(（]|^(?:notes?|sources?|remarks?)\b|^(?:注|备注|说明|(?:资料|数据)?来源)"
    r"|[:：](?:\D|$)|\D[:：]|^[-=_]{3,}$"
)

# Rows. These are matched by polars, on names without spaces or a bracketed ending.
SUM_ROW = r".*totale?s?|total(?:of|for).*|sum|summe|gesamt|.*(?:[合总小]计|汇总|总和)"
MEAN_ROW = r".*(?:mean|average)s?|avg|overall|ensemble|moyenne|mittelwert|.*(?:平均[值数]?|均值)|全[国省市]|总体"
STATISTIC_ROW = (
    r"%?r?sd%?|std(?:dev)?|stdev|standarddeviation|cv%?|var(?:iance)?|median|min(?:imum)?|max(?:imum)?|n|count"
    r"|(?:相对)?标准偏?差|方差|中位数|最[大小]值|变异系数"
)
LIMIT_ROW = r"lod|loq|mdl|.*(?:detection|upper|lower)limits?|.*(?:检出限|定量限|限值|标准值|背景值)"

# Orientation
AXIS = _words(
    r"wave ?(length|number)s?|wl|λ|raman ?shift|chemical shift|m/z|ppm|nm|1/cm|cm\^?[-−]1|2 ?(theta|θ)"
    r"|波长|波数|拉曼位移|化学位移"
)
LABEL_ROW = _words(r"labels?|class(es)?|groups?|分组|组别|类别")
VARIABLE = _words(
    r"(variable|feature|parameter|analyte|metabolite|gene|element|indicator)s?( name| id)?|变量|元素|指标"
)
NUMBERED_SAMPLE = _words(r"(sample|specimen|样[品本]) ?[-#]?([a-z]?\d+[a-z]?|[a-z])|\d+[号#]样[品本]?")
MAYBE_SAMPLE = _words(r"s-?\d+")
