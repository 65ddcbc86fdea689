# What a user of the release does. Each release keeps its own copy of this file, so add to it freely.
# It runs beside in/ (the inputs), home/ (models, quantised weights and the cache) and stored/ (what
# the release itself wrote to out/). `call FILE ARGUMENT...` runs voxleak, with its output in out/FILE.

call models.json models --json
call inspect.json inspect genaid --json
call convert.json convert "$FIXTURES/models/e-vpc" --as e-vpc -o converted --json
call converted.tsv embed -m converted in/voices/s1 --no-cache
call selftest.json selftest --isa portable --json
call bench.json bench -m e-vpc --seconds 0.2 --runs 1 --threads 1 --json

for model in e-vpc w-nt genaid asr:1 fbank-stats; do
    call "cached-${model/:/-}.tsv" embed -m $model in/voices
    call "computed-${model/:/-}.tsv" embed -m $model in/voices/s1/1.wav --no-cache --threads 2
done
call int8.tsv embed -m asr:1 in/voices --precision int8 --no-cache
call int16.tsv embed -m e-vpc in/voices --precision int16 --no-cache
call cut.json embed -m asr:1 in/voices/s1 --max-seconds 0.25 --isa portable --json
for format in tsv npz ark; do
    call "embed-$format.json" embed -m asr:1 in/voices -o "out/embeddings.$format" --json
done
call compare.json compare -m e-vpc in/voices/s1 in/voices/s2/1.wav --json
call compare.tsv compare -m e-vpc in/voices/s1/1.wav in/voices/s2/1.wav
call classify.tsv classify -m genaid in/voices
call classify.json classify -m genaid in/voices/s1/1.wav --no-cache --json
call transcribe.txt transcribe -m asr in/voices
call transcribe.json transcribe -m asr in/voices/s1/1.wav --no-cache --json
call cache.json cache --json

call anonymise.json anonymise in/voices -o out/anonymised --key secret --per speaker --json

call trace.json trace -m asr in/voices/s1/1.wav -o out/trace --keep lm_head --json
call diff.json diff stored/trace out/trace --json

audit=(audit --original in/corpus.tsv --level leaky=fixed --replicates 50
    --embeddings original:x=in/original.timbre.tsv --embeddings leaky:x=in/leaky.timbre.tsv)
call audit.terminal "${audit[@]}" -o out/audit --by sex --variations 3 \
    --predictions original:a=in/original.labels --predictions leaky:a=in/leaky.labels \
    --transcripts original:w=in/original.text --transcripts leaky:w=in/leaky.text
cp -r stored/audit again
call missed.json "${audit[@]}" -o again --back-end none --require 'wer<=1%' --json \
    --transcripts leaky:w=in/leaky.text
for format in tsv npz ark; do
    call "import-$format.json" audit --original in/voices -o "imported-$format" --json \
        --embeddings "original:x=stored/embeddings.$format"
done
call audio.json audit --original in/voices --system b2=stored/anonymised -m e-vpc -o audio --no-cache --json

call eval.json eval in/scores --trials stored/audit/trials/speaker.trials --utt2spk in/utt2spk \
    --speakers in/speakers.tsv --by sex --replicates 100 --det out/det.csv --json

call wrong-call.terminal embed --no-such-flag
call failure.terminal embed -m e-vpc in/missing.wav
