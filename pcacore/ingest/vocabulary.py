"""Every word that the reading rules know. Each is matched whole, in any letter case."""

import re
import unicodedata


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(f"^(?:{pattern})$", re.IGNORECASE)


def plain(name: str) -> str:
    """A name without the differences of width, spacing and punctuation that do not change its meaning."""
    return " ".join(re.sub(r"[_.:]", " ", unicodedata.normalize("NFKC", name)).split())


# Cells
_GAP_WORDS = ("na", "n/a", "n.a.", "nan", "null", "none", "missing", "#n/a", "#null!", "缺失", "缺测", "未测")
MISSING = (*_GAP_WORDS, "-", "--", "---", "–", "—", "——", ".", "..", "...", "…", "?", "/", "\\")
BELOW_LIMIT = r"^(?:n\.?d\.?|bdl|bql|blq|notdetected|未检出|低于检出限|[<≤]=?(?:lod|loq|dl|mdl|lor|rl|检出限))$"
DATE = _words(r"\d{1,4}[-/.年]\d{1,2}([-/.月]\d{1,4}日?|月)?([ T]+\d{1,2}:\d\d.*)?|\d{1,2}:\d\d(:\d\d.*)?")
QUANTITY = re.compile(r"^[-+~≈>]?\d[\d.,]*\s*(±.*|[a-zµμ°%/]+\S*|[\u3400-\u9fff]{1,3})$", re.IGNORECASE)
UNIT = _words(
    r"[(\[（].*[)\]）]|.*[/%°‰℃].*|units?|单位|pp[mbt]|[kmcdnµμu]?(g|l|m|mol|s|pa|v|w|j|hz)[23²³]?|min|h|k|-"
    r"|ntu|a\.?u\.?|[万亿千百]?(元|人|吨|个|公顷|克|米)"
)

# Columns
IDENTIFIER = _words(
    r"(.* )?(id|name|code)|(sample|specimen|subject|patient|case|obs|lot|run|well)s? ?(id|no|nr|number|name|code|#)?"
    r"|nom|probe|.*(编号|序号|代码|编码|学号|名称|批号)|样[品本]号?|姓名"
)
SERIAL = _words(r"|(.* )?(no|nr|num|number|index|idx|row|serial|seq|order|#|n°)|s/?n|unnamed \d+|.*号")
RANK = _words(r"rank|ranking|.*排名|名次")
YEAR = _words(r"year|yr|année|annee|jahr|año|年|年份|年度")
TIME = _words(r"(.* )?(date|datetime|timestamp)|time|日期|时间|.*日期")
CLASS = _words(
    r"(.* )?(class|group|type|label|category|cluster|batch|species|cultivar|variety|treatment|sex|gender|target"
    r"|site|region|replicate|rep|month)|.*(类别|类型|分类|分组|组别|批次|品种|性别|产地|功能区|月份)|组|类|标签"
)
SAVED_SCORE = _words(r"(fac|pc|rc|f|factor|dim|comp) ?\d+( \d+)?|.*(主成分|因子).*")
TOTAL = re.compile(
    r"total|\bsum|\bmean|\baverage|\bavg|\bmoy|\brange\b|amplitude|合计|总计|小计|总[和分量额]|平均|均值|极差",
    re.IGNORECASE,
)
BARE_TOTAL = _words(r"(grand |sub ?)?total|sum|合计|总计|小计|总和|总分")
COMPANION = re.compile(r"^(.+?) ?\(?(error|err|sd|std|se|sigma|uncertainty|rate|误差|标准差|率)\)?$", re.IGNORECASE)

# Rows
SUM_ROW = r"(grand ?|sub-?)?totals?|totale?|sum|summe|gesamt|合 *计|总 *计|小 *计|总和"
MEAN_ROW = r"means?|averages?|avg|overall|ensemble|moyenne|mittelwert|平均[值数]?|均值|全 *国|全省|全市|总体"
STATISTIC_ROW = r"sd|s\.d\.|std\.? ?(dev\.?)?|stdev|standard deviation|%?rsd|cv|var(iance)?|median|min(imum)?"
STATISTIC_ROW += r"|max(imum)?|n|count|标准偏?差|方差|中位数|最[大小]值|变异系数"

# Orientation
AXIS = _words(r"(wave ?(length|number)s?|raman ?shift|chemical shift|m/z|ppm|nm|1/cm|cm\^?[-−]1|2 ?theta|波长|波数).*")
LABEL_ROW = _words(r"labels?|class(es)?|groups?|分组|组别|类别")
VARIABLE = _words(
    r"(variable|feature|parameter|analyte|metabolite|gene|element|indicator)s?( name| id)?|变量|元素|指标"
)
NUMBERED_SAMPLE = _words(r"(sample|specimen|样[品本]) ?[-#]?\w{1,4}")
