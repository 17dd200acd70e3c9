import pytest

from agent.errors import InputError

WORDS = {
    "utf-8": ["東京", "Zürich"],
    "utf-8-sig": ["東京", "Zürich"],
    "utf-16": ["東京", "Zürich"],
    "utf-16-le": ["東京", "Zürich"],
    "utf-16-be": ["東京", "Zürich"],
    "utf-32": ["東京", "Zürich"],
    "cp932": ["髙橋商店", "①りんご"],
    "shift_jis": ["ﾌﾘｺﾐ ﾔﾏﾀﾞ", "ｶｰﾄﾞ"],
    "euc_jp": ["東京都", "大阪の店"],
    "iso2022_jp": ["東京都", "大阪"],
    "gb18030": ["北京市", "销售额"],
    "big5": ["臺北市", "銷售額"],
    "cp949": ["서울특별시", "매출"],
    "cp1252": ["Café", "Müller £5"],
    "latin-1": ["São João", "Informações"],
    "cp1250": ["Łódź", "Świętokrzyskie"],
    "iso8859_9": ["İstanbul", "Muğla şubesi"],
    "cp1251": ["Москва", "Продажи за месяц"],
    "cp1253": ["Αθήνα και Θεσσαλονίκη", "Πωλήσεις του μήνα"],
    "cp1255": ["ירושלים היא העיר הגדולה ביותר", "מכירות החודש של כל הסניפים ברשת"],
    "cp1256": ["القاهرة", "مبيعات الشهر"],
    "cp874": ["กรุงเทพมหานคร", "ยอดขายเดือนนี้"],
}


@pytest.mark.parametrize("encoding", WORDS)
def test_short_files(read, encoding):
    first, second = WORDS[encoding]
    assert read(f"name,qty\r\n{first},1\r\n{second},5\r\n".encode(encoding))["name"] == [first, second]


@pytest.mark.parametrize(("encoding", "word"), [("cp932", "東京"), ("cp1252", "Café"), ("utf-8", "é")])
def test_the_first_non_ascii_byte_comes_late(read, encoding, word):
    text = "name,qty\n" + "plain ascii text,1\n" * 20_000 + f"{word},2\n"
    assert read(text.encode(encoding))["name"][-1] == word


def test_a_damaged_character_is_reported(read):
    result = read("name,qty\n東京都千代田区,1\n大阪市北区,5\n".encode() + b"\xff,2\n")
    assert result["name"][0] == "東京都千代田区"
    assert "1 character could not be read" in result.warnings


def test_the_encoding_can_be_given(read):
    assert read("name,qty\nBär,1\n".encode("cp850"), encoding="cp850")["name"] == ["Bär"]


@pytest.mark.parametrize("encoding", ["klingon", "base64", "idna"])
def test_an_unknown_encoding_is_named(read, encoding):
    with pytest.raises(InputError, match=encoding):
        read("a,b\n1,2\n", encoding=encoding)
