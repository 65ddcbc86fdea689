# report.html, its figures and its LaTeX tables.

# corpus SPEAKERS ACCENT...: that many speakers of each accent, with 4 utterances each. The first
# is named like their accent. System `clear` keeps every voice, `noise` none, and `uneven` only
# those of the first accent. All three lose one word in four and are called by the first accent.
corpus() {
    NAMES=$(printf '%s\n' "${@:2}") awk -v each="$1" -v OFS='\t' '
    function uniform() { return (state = state * 48271 % 2147483647) / 2147483647 - 0.5 }
    function embed(file, voice, noise,    d, line) {
        for (d = 0; d < 8; d++)
            line = line OFS voice * centre[d] + noise * uniform()
        print id line >(file ".tsv")
    }
    BEGIN {
        state = 1
        accents = split(ENVIRON["NAMES"], name, "\n")
        print "utt", "speaker", "accent", "text" >"corpus.tsv"
        for (a = 1; a <= accents; a++) for (s = 0; s < each; s++) {
            for (d = 0; d < 8; d++)
                centre[d] = uniform()
            for (u = 0; u < 4; u++) {
                id = "u" a "-" s "-" u
                print id, name[a] (s ? s : ""), name[a], "one two three four" >"corpus.tsv"
                embed("original", 1, 0.01)
                embed("clear", 1, 0.01)
                embed("noise", 0, 1)
                embed("uneven", a == 1, a == 1 ? 0.01 : 1)
                print id, "one two three four" >"original.text"
                print id, "one two three" >"other.text"
                print id, name[a] >"original.labels"
                print id, name[1] >"other.labels"
            }
        }
    }'
}

# audit NAME=SYSTEM...
audit() {
    local arguments=() system kind
    for system in original=original "$@"; do
        kind=$([ "${system##*=}" = original ] && echo original || echo other)
        arguments+=(--embeddings "${system%=*}:net=${system##*=}.tsv"
            --transcripts "${system%=*}:ear=$kind.text" --predictions "${system%=*}:id=$kind.labels")
    done
    voxleak audit -q --original corpus.tsv "${arguments[@]}" --by accent --back-end none \
        --replicates 200 --variations 2 -o out >/dev/null
}

# finding SYSTEM: its opening sentences, as plain text in ./finding
finding() {
    sed -n "\\|<h2>$1</h2>|,\\|</article>|p" out/report.html | sed 's/<[^>]*>//g' | tr '\n' ' ' >finding
}

test_opens_with_the_planted_truth() {
    corpus 10 irish scots
    audit clear=clear noise=noise uneven=uneven
    finding clear
    holds finding 'Speakers can still be recognised.'
    holds finding 'is wrong 0.0% of the time'
    holds finding 'Out of 20 people, this attacker picks the right one for 100.0% of recordings'
    holds finding 'No group is shown to be less protected.'
    holds finding '25.0% of words wrong, against 0.0% in the original'
    holds finding 'right accent for 50.0% of recordings, against 100.0%'
    finding noise
    holds finding 'Verdict: inconclusive. This audit does not show that the speakers are protected. 20 speakers'
    finding uneven
    holds finding 'The least protected group is “accent: irish”, with an EER of 0.0%'
    holds out/report.html 'lower bound on the risk'
    lacks out/report.html '{{'
    lacks out/report.html 'nan'
}

test_has_the_tables_and_figures_of_both_papers() {
    corpus 5 irish scots welsh
    audit a=clear b=uneven
    holds out/tables/speaker-eer.tex 'original & \multicolumn{2}{c}{0.0 {\scriptsize(0.0, '
    holds out/tables/accent-eer.tex 'System & ignorant & lazy-informed \\'
    holds out/tables/accent-recall-id.tex 'System & WAR & irish & scots & welsh \\'
    holds out/tables/wer.tex 'a & ear & pretrained & 240 & 60 & 25.0'
    for figure in det-accent-b-net-ignorant bias-accent-net-a-b wer-accent-a confusion-a-id linkability; do
        holds "out/figures/$figure.svg" '</svg>'
    done
    # The page needs nothing from outside, and links every file.
    same "$(grep -o '\(href\|src\)="[^#][^"]*' out/report.html | cut -d '"' -f 2 | sort)" \
        "$(cd out && printf '%s\n' figures/* tables/* summary.html | sort)"
}

# On the probit axis, an FNR of 0 lies along the frame's bottom edge, from corner to corner.
test_draws_a_curve_where_it_belongs() {
    corpus 5 irish scots
    audit a=clear
    grep -q 'class="curve" d="M52.0 296.0 .* 189.0 296.0 .* 326.0 296.0"' out/figures/det-speaker-a-net.svg
    holds out/figures/det-speaker-a-net.svg 'd="M52.0 46.0 326.0 296.0"'
}

test_gives_no_verdict_on_too_few_speakers() {
    corpus 2 irish scots
    audit a=clear
    finding a
    holds finding 'Verdict: inconclusive.'
    holds finding 'The groups are too small'
    holds out/tables/speaker-eer.tex 'under 5 speakers: no verdict'
}

test_names_stay_text() {
    corpus 5 '<script>' '=1+1' 'a_b&c%' '\input{x}$#~^{{>page.css}}'
    audit 'a_b&c%=clear' 'a-b c=noise'
    for file in out/report.html out/figures/*; do lacks "$file" '<script'; done
    for file in out/report.html out/figures/confusion-original-id.svg; do
        holds "$file" '>&lt;script&gt;<'
        holds "$file" '>=1+1<'
        holds "$file" '>a_b&amp;c%<'
    done
    holds out/tables/accent-recall-id.tex '& \textless{}script\textgreater{} & =1+1 &'
    holds out/tables/accent-recall-id.tex 'a\_b\&c\%'
    holds out/tables/accent-recall-id.tex \
        '\textbackslash{}input\{x\}\$\#\textasciitilde{}\textasciicircum{}\{\{\textgreater{}page.css\}\}'
    # Two systems whose names differ only in punctuation get two files.
    holds out/figures/wer-accent-a-b-c.svg 'a_b&amp;c%, by accent'
    holds out/figures/wer-accent-a-b-c-2.svg 'a-b c, by accent'
}

test_the_command_can_be_pasted_into_a_shell() {
    corpus 5 a b
    audit "it's \$(x) >y=clear"
    local shown
    shown=$(sed -n "s/&#39;/'/g; s/&gt;/>/g; s|^<pre>voxleak \(.*\)</pre>|\1|p" out/report.html)
    same "$(sh -c "printf '%s\n' $shown")" "$(jq -r '.command[]' out/run.json)"
}

test_lists_exclusions() {
    corpus 5 irish scots
    sed -i '/^u1-2-3/d' clear.tsv
    voxleak audit -q --original corpus.tsv --embeddings original:net=original.tsv \
        --embeddings a:net=clear.tsv --skip-bad -o out >/dev/null 2>&1
    holds out/report.html 'Utterances left out as unusable: 1.'
    holds out/report.html '<td class="label">u1-2-3</td>'
    holds out/tables/exclusions.tex 'u1-2-3'
}
