#!/bin/sh
# Rebuilds the multilingual model: export/rebuild-multilingual.sh DATA WORK leaves it in WORK/bundle.
# DATA holds the files that docs/model/multilingual.md lists. The same command resumes a stopped run.
set -eu
data=${1:?the folder of data files} work=${2:?a folder to work in}

# glibc would hand each batch's memory back to the system, and take it again page by page.
export MALLOC_MMAP_MAX_=0 MALLOC_TRIM_THRESHOLD_=16000000000

set --
for source in wikipedia_es_it_tr germeval_de gahd_de told_pt cold_zh beep_ko news_ro \
    measuring_hate edos wikipedia wikipedia_balanced toxichat diasafety identity_templates; do
    set -- "$@" --corpus "$data/corpus/$source.jsonl"
done
# The most posts of each source. The other files of other languages give all of theirs.
for rows in rated=1000 toxicity=2500 toxic=2500 measuring_hate=2500 edos=500 wikipedia=3500 \
    wikipedia_balanced=3500 toxichat=3000 diasafety=1500 identity_templates=1500 told_pt=12000; do
    set -- "$@" --rows "$rows"
done

ccc-model multilingual "$data/ccc_sample.csv" --work "$work" --out "$work/bundle" \
    --toxicity "$data/civil_comments_sample.csv" --toxicity "$data/civil_comments_toxic.csv" \
    --natural wikipedia_es_it_tr "$@"
