#!/bin/sh
# Rebuilds the built-in model: export/rebuild-default.sh DATA WORK leaves it in WORK/bundle.
# DATA holds the files that docs/model/model-card.md lists. The same command resumes a stopped run.
set -eu
data=${1:?the folder of data files} work=${2:?a folder to work in}

# The first release's model gives the first weights, and teaches δ and sensitivity.
mkdir -p "$work/first"
git -C "$(dirname "$0")/.." archive 5ddffae:ccc_core/model/default | tar -x -C "$work/first"

# Each source's posts in an epoch. A source with none only keeps its held-back posts out.
set --
for source in toxichat=2400 measuring_hate=2300 diasafety=1600 civil_attributes=1200 \
    wikipedia_balanced=1100 wikipedia=900 hatexplain=600 slurs=500 edos=450 reddit_misogyny=400 \
    convabuse=350 identity_templates=300 github=0 fox_news=0 perspective_scores=0; do
    set -- "$@" --corpus "$data/corpus/${source%=*}.jsonl" --rows "$source"
done

ccc-model train "$data/ccc_sample.csv" --out "$work/run" --start-from "$work/first" --epochs 5 \
    --toxicity "$data/civil_comments_sample.csv" --toxicity "$data/civil_comments_toxic.csv" \
    --rows rated=600 --rows toxicity=1600 --rows written=5000 --rows buried=400 \
    --natural wikipedia "$@"
ccc-model export "$work/run" --out "$work/full" --label minilm-l6-thread

# The most texts of each source that the exits learn from. The very toxic sources teach them least.
set --
for source in measuring_hate=5000 hatexplain=3000 slurs=2000 edos=1500 wikipedia=13000 \
    wikipedia_balanced=3500 reddit_misogyny=4000 github=1200 identity_templates=800 \
    civil_attributes=0 fox_news=0 perspective_scores=0 toxichat=6000 diasafety=6000 convabuse=1500; do
    set -- "$@" --corpus "$data/corpus/${source%=*}.jsonl" --rows "$source"
done

ccc-model add-exits "$work/full" "$data/ccc_sample.csv" --work "$work/exits" --out "$work/bundle" \
    --toxicity "$data/civil_comments_sample.csv" --toxicity "$data/civil_comments_toxic.csv" \
    --rows toxic=6000 --natural wikipedia "$@"
