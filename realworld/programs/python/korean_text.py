"""One of konlpy's taggers analyses two sentences."""

import sys

from konlpy import tag

TEXT = "오늘 아침에 친구와 함께 도서관에서 책을 읽었습니다. 내일은 비가 올까요?"

tagger = getattr(tag, sys.argv[1])()
print(tagger.pos(TEXT))
print(tagger.morphs(TEXT))
print(tagger.nouns(TEXT))
