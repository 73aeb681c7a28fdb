"""Importing and exporting by command, start-up included, whether memory stays flat, and what pseudonyms miss."""

import re
from collections.abc import Sequence

from benchmarks.parts.harness import TWEEBANK_DEV, Figures, arguments, command, corpus, raw_tweets
from benchmarks.parts.planted_addresses import AMBIGUOUS, SHAPES, outcome, plant
from benchmarks.parts.sample_projects import fresh_team, write_posts, write_trees
from treecreeper.annotator.sources.languages import other_language
from treecreeper.annotator.sources.posts import Post
from treecreeper.annotator.sources.pseudonyms import lookalikes, real_addresses
from treecreeper.ud.conllu import read_file
from treecreeper.ud.text import one_line

_SURELY_A_LINK = re.compile(r"/|^www\.|\.(?:com|org|net)$", re.IGNORECASE)


def as_stored(posts: Sequence[str]) -> list[str]:
    with fresh_team() as (team, folder):
        (folder / "posts.txt").write_text("\n".join(posts), encoding="utf-8")
        command("import", "birds", folder / "posts.txt")
        return [tweet.text for tweet in team.tweets]


def pseudonyms(figures: Figures, every: int) -> None:
    tweets = [" ".join(one_line(tweet).split()) for tweet in raw_tweets()[::every]]
    plain, planted = as_stored(tweets), plant(tweets, SHAPES)
    outcomes = list(map(outcome, planted, as_stored([each.text for each in planted]), plain))
    lost = [word for _, words in outcomes for word in words]
    figures.add(f"addresses of {len(SHAPES)} shapes planted in real tweets", len(outcomes), least=len(tweets))
    figures.add("  of which any part is left", sum(is_left for is_left, _ in outcomes), most=0)
    figures.add("  words lost with them", sum(not word[0].isdigit() for word in lost), most=0)
    figures.add("  numbers lost with them", sum(word[0].isdigit() for word in lost), most=0)
    planted = plant(tweets[: len(tweets) // 20], AMBIGUOUS)
    stored = as_stored([each.text for each in planted])
    left = [
        text for each, text, without in zip(planted, stored, plain, strict=False) if outcome(each, text, without)[0]
    ]
    figures.add(f"addresses of {len(AMBIGUOUS)} shapes that read as words, planted", len(planted))
    figures.add("  left", len(left))
    figures.add("  left, and not listed by the preview", sum(not lookalikes(text) for text in left), most=0)
    figures.add("real tweets that the preview lists", sum(bool(lookalikes(text)) for text in plain))
    found = [address for tweet in tweets for address in real_addresses(tweet)]
    names = {each.text for each in found if each.kind == "url" and not _SURELY_A_LINK.search(each.text)}
    figures.add("bare names replaced in them, some of which may be words", len(names))
    print("  " + " ".join(sorted(names)))


def language_filter(figures: Figures) -> None:
    def dropped(name: str) -> float:
        posts = [Post(1, tree.text) for tree in read_file(corpus(name))]
        return 100 * sum(bool(other_language(post, "en")) for post in posts) / len(posts)

    figures.add("the filter for English drops, of Tweebank dev, %", dropped(TWEEBANK_DEV), most=1)
    figures.add("  of Italian TWITTIRO dev, %", dropped("twittiro/it_twittiro-ud-dev.conllu"))
    figures.add("  of Portuguese DANTEStocks dev, %", dropped("dantestocks/pt_dantestocks-ud-dev.conllu"))


def main() -> None:
    quick = arguments(__doc__).parse_args().quick
    size = 10_000 if quick else 100_000
    figures = Figures()
    with fresh_team() as (_, folder):
        seconds, memory = command("import", "birds", write_posts(folder / "posts.txt", size))
        figures.add(f"import {size:,} raw tweets, s", seconds, most=20)
        figures.add("  peak memory, MB", memory)
        figures.add("import them again, s", command("import", "birds", folder / "posts.txt")[0])
    with fresh_team() as (_, folder):
        seconds, larger = command("import", "birds", write_posts(folder / "posts.txt", 3 * size))
        figures.add(f"import {3 * size:,} raw tweets, s", seconds)
        figures.add("  peak memory, as a multiple of the smaller import's", larger / memory, most=1.25)
        figures.add("draw 2,500 of them, s", command("import", "birds", folder / "posts.txt", "--sample", 2500)[0])
    with fresh_team() as (_, folder):
        figures.add(f"import {size:,} trees, s", command("import", "birds", write_trees(folder / "a.conllu", size))[0])
        figures.add("export them, s", command("export", "birds")[0], most=10)
        figures.add("export them file for file, s", command("export", "birds", "--out", folder / "out")[0], most=10)
        same = (folder / "out" / "a.conllu").read_bytes() == (folder / "a.conllu").read_bytes()
        figures.add("  files that came back byte for byte", same, least=1)
        again = command("export", "birds", "--out", folder / "out")[0]
        figures.add("export them over those files, s", again, most=10)
    pseudonyms(figures, every=40 if quick else 1)
    language_filter(figures)
    figures.exit()


if __name__ == "__main__":
    main()
