from ..lemma import Lemma

THEOREMS: list[Lemma] = []
